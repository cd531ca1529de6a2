name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Gives notice of a new release of any package that the tests or the demo fail with.
  newest:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run nox -s pins
      - run: git diff pixi.toml
      - run: pixi run demo
      - run: .ci/run

  # What a user gets today from `pip install`, with the newest TensorFlow, Keras and NumPy.
  bare-install:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run nox -s compat -- wheel-alone

  # Gives notice of a TensorFlow or Keras that the plugin or a shim no longer fits.
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run nox -s compat -- nightly

  # The stand-in is built from Debian's testing release, so nothing else waits for it.
  wsl:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run nox -s wsl
