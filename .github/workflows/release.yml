name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  windows-wheel:
    runs-on: windows-2022
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run test
      - run: pixi run nox -s build
      - uses: actions/upload-artifact@v4
        with:
          name: windows-wheel
          path: dist/*.whl
          if-no-files-found: error

  release:
    needs: windows-wheel
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The notes list the commits since the previous tag.
          persist-credentials: false
      - uses: ./.github/actions/pixi
      - uses: actions/download-artifact@v5
        with:
          name: windows-wheel
          path: build/windows-wheel
      - run: pixi run test
      - run: >-
          pixi run nox -s release -- "${GITHUB_REF_NAME#v}" --from-tag
          --windows-wheel build/windows-wheel/*.whl
      - run: pixi run nox -s publish -- "${GITHUB_REF_NAME#v}"
        env:
          GH_TOKEN: ${{ github.token }}
