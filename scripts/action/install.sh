#!/usr/bin/env bash
# Fills PREFLIGHT_HOME: from the release when the Action is used at a release's tag, else from the
# Action's own sources, so that a workflow pinned to a commit runs that commit.
# shellcheck source=scripts/action/common.sh
source "$(dirname "$0")/common.sh"

work=$(mktemp -d "$RUNNER_TEMP/preflight-install.XXXXXX")
trap 'rm -rf "$work"' EXIT

download() {
  [[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] || return 1
  local url="$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/preflight-${ACTION_REF#v}.tar.gz"
  archive="$work/preflight.tar.gz"
  curl -fsSL --retry 2 -o "$archive" "$url" && curl -fsSL --retry 2 -o "$archive.sha256" "$url.sha256"
}

build() {
  command -v mvn >/dev/null ||
    fail "Building preflight needs Maven. Use the Action at a release's tag, such as v0.1.0, or install Maven."
  cp -R "$GITHUB_ACTION_PATH"/{pom.xml,LICENSE,rules,src} "$work"
  (cd "$work" && mvn --batch-mode --quiet -Dquick -Parchive -Dmaven.test.skip package)
  archive=$(echo "$work"/target/preflight-*.tar.gz)
}

download || build
[[ $(sha256 <"$archive") == "$(cut -d ' ' -f 1 "$archive.sha256")" ]] ||
  fail "The preflight archive does not match its checksum."

mkdir "$work/home"
tar -xzf "$archive" -C "$work/home" --strip-components 1
rm -rf "$PREFLIGHT_HOME"
mv "$work/home" "$PREFLIGHT_HOME"
