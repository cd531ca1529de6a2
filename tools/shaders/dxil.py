"""Slang to HLSL to DXIL, which DXC validates and signs."""

import importlib.util
import json
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tools.shaders import cache
from tools.shaders.slang import CompileError
from tools.shaders.targets import Hlsl, shader_model
from tools.shaders.variant import Variant

DXC = ("-E", "main", "-HV", "2021", "-Qstrip_reflect")
STRICT = "-Gis"
# From DXC's DxilConstants.h and DxilPipelineStateValidation.h.
_WAVES, _INT64, _16_BIT = 0x4000, 0x8000, 0x40000
# Doubles, and their division and conversions. Direct3D 12 reports the two as one.
_DOUBLES = 0x1 | 0x20
# More than eight tensors. Only binding tier 1 at feature level 11.0 lacks it, which is Fermi.
_64_UAVS = 0x8
_CONSTANT_BUFFER, _RAW_UAV = 2, 7
_WORKER = Path(__file__).with_name("dxc.py")


@dataclass(frozen=True)
class Source:
    name: str
    hlsl: str
    arguments: tuple[str, ...] = ("-T", "cs_6_0", *DXC)


def compile_to_dxil(variants: Sequence[Variant]) -> list[bytes]:
    """Empty for a template, and for a variant that has no HLSL."""
    portable = [variant for variant in variants if variant.has_hlsl and not variant.holes]
    texts = cache.compile_variants(portable, Hlsl())
    sources = [
        Source(variant.name, text.decode(), arguments_for(variant))
        for variant, text in zip(portable, texts)
    ]
    code = dict(zip(portable, compile_hlsl(sources)))
    return [code.get(variant, b"") for variant in variants]


def check_container(variant: Variant, code: bytes, tensors: int) -> None:
    """Refuses DXIL that asks for more than the plugin makes sure of. Wine would run it."""
    [count] = struct.unpack_from("<I", code, 28)
    starts = struct.unpack_from(f"<{count}I", code, 32)
    parts = {code[start : start + 4]: start + 8 for start in starts}

    [features] = struct.unpack_from("<Q", code, parts[b"SFI0"])
    optional = _WAVES * variant.needs.subgroups | _16_BIT * variant.needs.sixteen_bit
    allowed = _INT64 | _64_UAVS | optional | _DOUBLES * variant.needs.float64
    if extra := features & ~allowed:
        raise CompileError(f"{variant.name} needs the features {extra:#x}, beyond {variant.needs}")

    table = parts[b"PSV0"] + 4 + struct.unpack_from("<I", code, parts[b"PSV0"])[0]
    resources, row_bytes = struct.unpack_from("<II", code, table)
    for row in range(resources):
        kind, space, _, last = struct.unpack_from("<4I", code, table + 8 + row * row_bytes)
        if space != 0 or last >= {_CONSTANT_BUFFER: 2, _RAW_UAV: tensors}.get(kind, 0):
            raise CompileError(f"{variant.name} uses a register that its root signature lacks")


def arguments_for(variant: Variant) -> tuple[str, ...]:
    types = ("-enable-16bit-types",) if variant.needs.sixteen_bit else ()
    return ("-T", f"cs_{shader_model(variant)}", *DXC, *types, *_strictness(variant))


def _strictness(variant: Variant) -> tuple[str, ...]:
    # By default DXC and drivers assume that no value is NaN or infinite, and reorder arithmetic.
    # Forbidding that also forbids fused multiply-adds.
    return () if variant.may_contract else (STRICT,)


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

    def compiler_library() -> Path:
        spec = importlib.util.find_spec("slangpy")
        assert spec and spec.origin
        return Path(spec.origin).with_name("dxcompiler.dll")

    def _run_worker(folder: Path) -> None:
        subprocess.run([sys.executable, _WORKER, compiler_library(), folder], check=False)

else:

    def _shared_folder() -> "Path | None":
        from tools.wine import rig

        rig.prepare()
        return rig.RIG

    def compiler_library() -> Path:
        from tools.wine import rig

        rig.prepare()
        return rig.DXC

    def _run_worker(folder: Path) -> None:
        from tools.wine import rig

        rig.run_python([rig.windows_path(path) for path in (_WORKER, rig.DXC, folder)], {})
