name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - run: mvn --batch-mode verify
      - name: Attach the archive to the release
        run: |
          archive="target/preflight-${GITHUB_REF_NAME#v}.tar.gz"
          if [[ ! -f $archive ]]; then
            echo "::error::The tag is not the version in pom.xml."
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" "$archive" "$archive.sha256" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
