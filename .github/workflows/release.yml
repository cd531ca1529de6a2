name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  wheels:
    uses: ./.github/workflows/wheels.yml

  # A job for each, as a runner's disk holds only a few TensorFlows.
  compat:
    needs: wheels
    strategy:
      fail-fast: false
      matrix:
        # Written by `nox -s table` from python/tensorflow_directml/compat/table.py.
        include:
          - { os: ubuntu-24.04, name: pip-2.10 }
          - { os: ubuntu-24.04, name: pip-2.11 }
          - { os: ubuntu-24.04, name: pip-2.12 }
          - { os: ubuntu-24.04, name: pip-2.13 }
          - { os: ubuntu-24.04, name: pip-2.14 }
          - { os: ubuntu-24.04, name: pip-2.15 }
          - { os: ubuntu-24.04, name: pip-2.16 }
          - { os: ubuntu-24.04, name: pip-2.17 }
          - { os: ubuntu-24.04, name: pip-2.18 }
          - { os: ubuntu-24.04, name: pip-2.19.0 }
          - { os: ubuntu-24.04, name: pip-2.19 }
          - { os: ubuntu-24.04, name: pip-2.20 }
          - { os: ubuntu-24.04, name: pip-2.21 }
          - { os: ubuntu-24.04, name: pip-2.22 }
          - { os: ubuntu-24.04, name: cuda-2.18.0 }
          - { os: ubuntu-24.04, name: cuda-2.18 }
          - { os: ubuntu-24.04, name: cuda-2.19.0 }
          - { os: ubuntu-24.04, name: cuda-2.19 }
          - { os: ubuntu-24.04, name: cuda-2.20 }
          - { os: ubuntu-24.04, name: cuda-2.21 }
          - { os: ubuntu-24.04, name: cuda-2.22.0 }
          - { os: ubuntu-24.04, name: cuda-2.22 }
          - { os: ubuntu-24.04, name: conda-2.17 }
          - { os: ubuntu-24.04, name: conda-2.18 }
          - { os: ubuntu-24.04, name: conda-2.19 }
          - { os: ubuntu-24.04, name: wheel-alone }
          - { os: ubuntu-24.04, name: wheel-then-keras-hub }
          - { os: ubuntu-24.04, name: keras-hub-then-wheel }
          - { os: windows-2022, name: pip-2.20 }
          - { os: windows-2022, name: pip-2.21 }
          - { os: windows-2022, name: pip-2.22 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-wheel"
          merge-multiple: true
          path: dist
      - run: pixi run nox -s compat -- --reuse-wheels ${{ matrix.name }}

  release:
    needs: compat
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
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-wheel"
          merge-multiple: true
          path: build/tested
      - run: pixi run nox -s release -- "${GITHUB_REF_NAME#v}" --from-tag --wheels build/tested
      - run: pixi run nox -s publish -- "${GITHUB_REF_NAME#v}"
        env:
          GH_TOKEN: ${{ github.token }}
