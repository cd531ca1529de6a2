"""Makes build/field-kit, which checks and times the plugin where there is no TensorFlow."""

import gzip
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
KIT = CHECKOUT / "build/field-kit"
MOST_MEGABYTES = 40


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=CHECKOUT, check=True)


def add_player() -> None:
    """From the folder that the plugin was built in, so that it has the code that is recorded."""
    [folder] = CHECKOUT.glob("build/py3-none-*")
    run("cmake", "--build", folder, "--config", "Release", "--target", "tfdml-play")
    name = "tfdml-play.exe" if sys.platform == "win32" else "tfdml-play"
    (KIT / "bin").mkdir()
    program = next((folder / "benchmarks").rglob(name)).read_bytes()
    (KIT / "bin" / f"{name}.gz").write_bytes(gzip.compress(program, 6))
    if (folder / "compiler").exists():  # Direct3D's, where the player looks for it.
        shutil.copytree(folder / "compiler", KIT / "tensorflow_directml")


def main() -> None:
    shutil.rmtree(KIT, ignore_errors=True)
    shutil.copytree(HERE / "kit", KIT, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "LICENSE", KIT)
    add_player()
    (KIT / "recordings").mkdir()
    record = [sys.executable, "-m", "benchmarks.field.record", KIT / "recordings"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda part: run(*record, part), ("full", "checks", "quick")))
    megabytes = sum(each.stat().st_size for each in KIT.rglob("*") if each.is_file()) / 1e6
    print(f"{KIT} has {megabytes:.1f} MB. Copy it to a machine with a GPU, and run its run.py.")
    if megabytes > MOST_MEGABYTES and sys.platform != "win32":
        sys.exit(f"That is more than the {MOST_MEGABYTES} MB that it should have.")


if __name__ == "__main__":
    main()
