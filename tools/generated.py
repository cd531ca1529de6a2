"""Writing generated files."""

from pathlib import Path


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an unchanged file's time alone, so that nothing is compiled again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
