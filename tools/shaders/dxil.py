"""Slang to HLSL to DXIL, which DXC validates and signs."""

import importlib.util
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tools.shaders import cache
from tools.shaders.slang import CompileError
from tools.shaders.variant import Variant

# Without line numbers, an edit recompiles only the shaders whose code it changes.
HLSL = ("-target", "hlsl", "-profile", "sm_6_0", "-line-directive-mode", "none")
HLSL_WARNINGS = ("-warnings-disable", "39001")
DXC = ("-T", "cs_6_0", "-E", "main", "-HV", "2021", "-Qstrip_reflect")
STRICT = "-Gis"
_WORKER = Path(__file__).with_name("dxc.py")


@dataclass(frozen=True)
class Source:
    name: str
    hlsl: str
    arguments: tuple[str, ...] = DXC


def compile_to_dxil(variants: Sequence[Variant]) -> list[bytes]:
    texts = cache.compile_variants(variants, HLSL + HLSL_WARNINGS)
    return compile_hlsl(
        [
            Source(variant.name, text.decode(), DXC + _strictness(variant))
            for variant, text in zip(variants, texts)
        ]
    )


def _strictness(variant: Variant) -> tuple[str, ...]:
    # By default DXC and drivers assume that no value is NaN or infinite, and reorder arithmetic.
    # Forbidding that also forbids fused multiply-adds, which a product cannot do without.
    return () if variant.name.startswith("gemm.") else (STRICT,)


def compile_hlsl(sources: Sequence[Source]) -> list[bytes]:
    """Each source's DXIL, compiling those that the cache lacks."""
    slangpy = version("slangpy")  # Its wheel is where DXC comes from.
    paths = [cache.entry("dxc", slangpy, *each.arguments, each.hlsl) for each in sources]
    code = {path: found for path in paths if (found := cache.load(path))}
    missing = {path: each for path, each in zip(paths, sources) if path not in code}
    errors = []
    if missing:
        print(f"Compiling {len(missing)} shaders to DXIL", flush=True)
        for path, result in zip(missing, _run_dxc(list(missing.values()))):
            if isinstance(result, str):
                errors.append(f"{missing[path].name}:\n{result}")
            else:
                code[path] = result
                cache.store(path, result)
    if errors:
        raise CompileError(f"DXC refused {len(errors)} shaders:\n" + "\n".join(errors[:10]))
    return [code[path] for path in paths]


def _run_dxc(sources: Sequence[Source]) -> "list[bytes | str]":
    """Each source's DXIL, or why it has none."""
    with tempfile.TemporaryDirectory(dir=_shared_folder()) as name:
        jobs = [Path(name, f"{index}.json") for index in range(len(sources))]
        for job, source in zip(jobs, sources):
            job.write_text(json.dumps([source.hlsl, source.arguments]))
        _run_worker(Path(name))
        return [_result_of(job) for job in jobs]


def _result_of(job: Path) -> "bytes | str":
    if job.with_suffix(".error").exists():
        return job.with_suffix(".error").read_text(errors="replace")
    if not job.with_suffix(".dxil").exists():
        return "DXC stopped before it reached this shader"
    code = job.with_suffix(".dxil").read_bytes()
    # Windows refuses a container whose digest is blank, though Wine does not.
    return code if any(code[4:20]) else "DXC left the shader unsigned"


if sys.platform == "win32":

    def _shared_folder() -> "Path | None":
        return None

    def _run_worker(folder: Path) -> None:
        spec = importlib.util.find_spec("slangpy")
        assert spec and spec.origin
        library = Path(spec.origin).with_name("dxcompiler.dll")
        subprocess.run([sys.executable, _WORKER, library, folder], check=False)

else:

    def _shared_folder() -> "Path | None":
        from ci.wine import rig

        rig.prepare()
        return rig.RIG

    def _run_worker(folder: Path) -> None:
        from ci.wine import rig

        rig.run_python([rig.windows_path(path) for path in (_WORKER, rig.DXC, folder)], {})
