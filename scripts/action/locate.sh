#!/usr/bin/env bash
# Finds a JDK that the runner already has, and names this version of preflight by its sources.
# shellcheck source=scripts/action/common.sh
source "$(dirname "$0")/common.sh"

is_recent_jdk() {
  [[ -x "$1/bin/javac" ]] && grep -Eqs '^JAVA_VERSION="(1[7-9]|[2-9][0-9])' "$1/release"
}

for tool in curl jq; do
  command -v "$tool" >/dev/null || fail "The Action needs $tool on the runner."
done

for home in "${JAVA_HOME_21_X64:-}" "${JAVA_HOME_21_ARM64:-}" "${JAVA_HOME_17_X64:-}" \
  "${JAVA_HOME_17_ARM64:-}" "${JAVA_HOME:-}"; do
  if [[ -n $home ]] && is_recent_jdk "$home"; then
    output java-home "$home"
    break
  fi
done

cd "$GITHUB_ACTION_PATH"
digest=$(find pom.xml rules src/main src/dist -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cksum | sha256)
key="preflight-${digest:0:20}"
output cache-key "$key"
output home "$RUNNER_TEMP/$key"
if [[ -x "$RUNNER_TEMP/$key/bin/preflight" ]]; then output installed true; fi
