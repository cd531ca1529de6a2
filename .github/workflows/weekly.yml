name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Gives notice of a TensorFlow or Keras that the plugin or a shim no longer fits.
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/pixi
      - run: pixi run nox -s compat -- nightly
