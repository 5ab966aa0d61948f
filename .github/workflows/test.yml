name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        java: ["17", "21"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - run: mvn --batch-mode verify
      - if: matrix.java == '17'
        uses: actions/upload-artifact@v7
        with:
          name: archive
          path: target/preflight-*.tar.gz

  archive:
    needs: test
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
          java-package: jre
      - uses: actions/download-artifact@v7
        with:
          name: archive
      - shell: bash
        run: tar -xzf preflight-*.tar.gz --strip-components 1
      - if: runner.os != 'Windows'
        run: bin/preflight demo/plan.json --source demo/tf --state demo/state/cluster.json --fail-on never
      - if: runner.os == 'Windows'
        shell: cmd
        run: bin\preflight.cmd demo\plan.json --source demo\tf --state demo\state\cluster.json --fail-on never

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: preflight
        uses: ./
        with:
          plan: fixtures/demo/plan.json
          source: fixtures/demo/tf
          state: |
            fixtures/demo/state/cluster.json
            fixtures/demo/state/subnets.json
          fail-on: never
          comment: never
      - run: test "$VERDICT" = block && test -s "$HTML"
        env:
          VERDICT: ${{ steps.preflight.outputs.verdict }}
          HTML: ${{ steps.preflight.outputs.html }}
