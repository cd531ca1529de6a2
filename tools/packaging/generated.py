"""Rewrites the files, and parts of files, that repeat the tables of versions and of shims."""

import argparse
import re
from pathlib import Path

from tensorflow_directml.compat import shims, table

from tools.packaging import compat, project
from tools.packaging.project import CHECKOUT, TaskError
from tools.packaging.targets import named_pins

_NOTE = "Written by `nox -s table` from python/tensorflow_directml/compat/table.py."
_COLUMNS = {"`tensorflow-cpu`": table.PIP, "`tensorflow`": table.CUDA, "conda-forge": table.CONDA}


def expected_files() -> dict[Path, str]:
    recipe = CHECKOUT / "recipes/tensorflow-directml"
    return {
        recipe / "linux-64.yaml": _linux_variants(),
        recipe / "win-64.yaml": _windows_variants(),
        **_edited(
            "pyproject.toml", r"^requires-python = .*?^dependencies = [^\n]*\n", _requirements()
        ),
        **_edited("docs/install.md", r"^\| TensorFlow \| Python .*?\n(?=\n)", markdown_table()),
        **_edited("docs/install.md", r"^\| In \| Change \|.*?\n(?=\n)", _shim_table()),
        **_edited(".github/workflows/release.yml", r"^ +# Written by .*?\n(?= +runs-on)", _jobs()),
    }


def _edited(name: str, pattern: str, replacement: str) -> dict[Path, str]:
    path = CHECKOUT / name
    old = path.read_text(encoding="utf-8")
    new, count = re.subn(pattern, lambda _: replacement, old, flags=re.MULTILINE | re.DOTALL)
    if count != 1:
        raise TaskError(f"{name} should have one part that matches {pattern}, but has {count}")
    return {path: new}


def _requirements() -> str:
    return (
        f'requires-python = ">={table.RELEASES[0].python.lowest}"\n'
        f"# {_NOTE}\n"
        f'dependencies = ["{table.REQUIREMENT}", "{table.NUMPY_REQUIREMENT}"]\n'
    )


def _jobs() -> str:
    """The matrix of the release workflow. What has run under Wine, it runs on Windows itself."""
    linux = [*named_pins(), *compat.FRESH_INSTALLS]
    windows = [f"{table.PIP}-{version.rpartition('.')[0]}" for version in table.WINDOWS]
    lines = [f"# {_NOTE}", "include:"]
    for system, names in (("ubuntu-24.04", linux), ("windows-2022", windows)):
        lines += [f"  - {{ os: {system}, name: {name} }}" for name in names]
    return "".join(f"{'':8}{line}\n" for line in lines)


def _linux_variants() -> str:
    rows = []
    for minor, pins in table.newest_pins(table.CONDA).items():
        release = table.release_of(minor)
        assert release
        rows.append((minor, pins.keras.rpartition(".")[0], str(release.python), str(release.numpy)))
    keys = ("tensorflow", "keras", "python_versions", "numpy_versions")
    zipped = "zip_keys:\n  -\n" + "".join(f"    - {key}\n" for key in keys)
    return _variants("linux-64", dict(zip(keys, zip(*rows, strict=True), strict=True))) + zipped


def _windows_variants() -> str:
    pythons = table.Span(table.RELEASES[0].python.lowest, table.RELEASES[-1].python.below)
    numpys = table.NUMPY_REQUIREMENT.removeprefix("numpy")
    return _variants("win-64", {"python_versions": (str(pythons),), "numpy_versions": (numpys,)})


def _variants(platform: str, columns: dict[str, tuple[str, ...]]) -> str:
    lines = [f"# {_NOTE}"]
    for key, values in {"target_platform": (platform,), **columns}.items():
        lines += [f"{key}:", *(f'  - "{value}"' for value in values)]
    return "\n".join(lines) + "\n"


def markdown_table() -> str:
    run = {
        title: [pins.tensorflow for pins in table.PINS if pins.source == source]
        for title, source in _COLUMNS.items()
    }
    run["Windows' `tensorflow-cpu`, under Wine"] = list(table.WINDOWS)
    rows: list[tuple[str, ...]] = [("TensorFlow", "Python", "Keras", "tf-keras", "NumPy", *run)]
    rows.append(("---",) * len(rows[0]))
    for release in reversed(table.RELEASES):
        spans = (release.python, release.keras, release.tf_keras, release.numpy)
        patches = (
            ", ".join(version for version in column if table.release_of(version) is release)
            for column in run.values()
        )
        rows.append((release.tensorflow, *map(_in_words, spans), *patches))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _shim_table() -> str:
    groups = {"TensorFlow": shims.TENSORFLOW, "Keras 3": shims.KERAS_3, "Keras 2": shims.KERAS_2}
    rows = [("In", "Change"), ("---", "---")]
    for package, group in groups.items():
        rows += [(f"{package} {_in_words(shim.versions)}".strip(), shim.change) for shim in group]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _in_words(span: table.Span | None) -> str:
    if span is None:
        return ""
    if span.below is None:
        return f"≥ {span.lowest}"
    if table.numbers(span.below)[0] != table.numbers(span.lowest)[0]:
        return f"≥ {span.lowest}, < {span.below}"
    major, minor = table.numbers(span.below)
    last = f"{major}.{minor - 1}"
    return last if last == span.lowest else f"{span.lowest}–{last}"


def main() -> None:
    argparse.ArgumentParser(prog="nox -s table --", description=__doc__).parse_args()
    for path, text in expected_files().items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8", newline="\n")
            print("Rewrote", path.relative_to(CHECKOUT))


if __name__ == "__main__":
    project.run_task(main)
