name: Tests and wheels

on:
  workflow_call:

permissions:
  contents: read

env:
  XDG_CACHE_HOME: ${{ github.workspace }}/build/cache

jobs:
  windows:
    runs-on: windows-2022
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - name: On WARP, without DirectML and through its double
        run: pixi run nox -s windows
      - name: On WARP, with Windows' own DirectML
        run: pixi run test tests/ops tests/fusion tests/windows
      - run: pixi run nox -s build
      - uses: actions/upload-artifact@v7
        with:
          name: windows-wheel
          path: dist/*.whl
          if-no-files-found: error
      - uses: actions/upload-artifact@v7
        with:
          name: shaders
          path: build/cache/tensorflow-directml/shaders
          if-no-files-found: error

  linux-tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run test
      - run: pixi run nox -s cross pedantic

  # With Windows' DXIL in its cache, WSL's back end is built without the Wine rig.
  linux-wheel:
    needs: windows
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          name: shaders
          path: build/cache/tensorflow-directml/shaders
      - uses: ./.github/actions/pixi
      - run: pixi run nox -s build -- --wsl
      - uses: actions/upload-artifact@v7
        with:
          name: linux-wheel
          path: dist/*
          if-no-files-found: error
