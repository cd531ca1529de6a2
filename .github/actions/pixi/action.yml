name: Set up pixi
description: Installs pixi and the development environment, which builds the plugin.

runs:
  using: composite
  steps:
    - uses: prefix-dev/setup-pixi@v0.9.0
      with:
        pixi-version: v0.69.0
        # Both need a lock file, and this project pins its versions in pixi.toml instead.
        locked: false
        cache: false
