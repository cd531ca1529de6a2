"""Pins every package of the development environment to the newest that pixi.toml allows.

pixi's lock file would do that too, but it names the registry that each package came from.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import tomllib

from tools.packaging import project
from tools.packaging.project import CHECKOUT, WHEEL_PLATFORMS

MANIFEST = CHECKOUT / "pixi.toml"
_MARK = "# Written by `nox -s pins`, from here to the end.\n"
_TABLES = {"conda": "dependencies", "pypi": "pypi-dependencies"}


def pinned(platform: str = "linux-64") -> dict[str, str]:
    """The version of each package, from either source."""
    feature = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))["feature"]["pinned"]
    return {
        name: version.removeprefix("==")
        for scope in (feature, feature["target"][platform])
        for table in _TABLES.values()
        for name, version in scope.get(table, {}).items()
    }


def requirement(name: str) -> str:
    return f"{name}=={pinned()[name]}"


def _solve(wishes: str) -> dict[str, list[dict[str, Any]]]:
    """Each platform's packages, as `pixi list` gives them."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "pixi.toml")
        for relative in (".", "ci/conda-pypi-map.json"):
            wishes = wishes.replace(f'= "{relative}"', f"= {json.dumps(str(CHECKOUT / relative))}")
        manifest.write_text(wishes, encoding="utf-8")
        pixi = os.environ.get("PIXI_EXE", "pixi")
        project.run(pixi, "lock", "--quiet", "--manifest-path", manifest)
        listing = [pixi, "list", "--json", "--frozen", "--manifest-path", str(manifest)]
        return {
            platform: json.loads(subprocess.check_output([*listing, "--platform", platform]))
            for platform in WHEEL_PLATFORMS
        }


def render(solved: dict[str, list[dict[str, Any]]]) -> str:
    lines = ["[environments]", 'default = ["pinned"]']
    for kind, table in _TABLES.items():
        pins = {
            f".target.{platform}": {
                (
                    each["name"].replace("_", "-") if kind == "pypi" else each["name"],
                    each["version"],
                )
                for each in packages
                if each["kind"] == kind and each["name"] != "tensorflow_directml"
            }
            for platform, packages in solved.items()
        }
        shared = set.intersection(*pins.values())
        for scope, own in {
            "": shared,
            **{key: each - shared for key, each in pins.items()},
        }.items():
            if own:
                lines += ["", f"[feature.pinned{scope}.{table}]"]
                lines += [f'"{name}" = "=={version}"' for name, version in sorted(own)]
    return "\n".join(lines) + "\n"


def main() -> None:
    argparse.ArgumentParser(prog="nox -s pins --", description=__doc__).parse_args()
    wishes = MANIFEST.read_text(encoding="utf-8").partition(_MARK)[0]
    MANIFEST.write_text(wishes + _MARK + render(_solve(wishes)), encoding="utf-8", newline="\n")
    print("Rewrote pixi.toml")


if __name__ == "__main__":
    project.run_task(main)
