"""Drives the Slang compiler library in the slangpy wheel, which has no command-line compiler."""

import ctypes
import importlib.util
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from tools.shaders.variant import MODULE_FOLDER, PLUGIN_FOLDER

# Slots in the tables of Slang's COM interfaces.
RELEASE, BLOB_POINTER, BLOB_SIZE = 2, 3, 4
ENTRY_POINT_CODE, LINK, FIND_ENTRY_POINT = 6, 10, 17

module_numbers = count()


class CompileError(Exception):
    pass


@cache
def compiler() -> tuple[ctypes.CDLL, c_void_p]:
    """The library and its global session, which takes half a second to make."""
    spec = importlib.util.find_spec("slangpy")
    if spec is None or spec.origin is None:
        raise CompileError("the shaders need the slangpy package to compile")
    folder = Path(spec.origin).parent
    library = ctypes.CDLL(
        str([*folder.glob("libslang-compiler.so*"), folder / "slang-compiler.dll"][0])
    )
    for name in ("spCreateSession", "spCreateCompileRequest", "slang_loadModuleFromSource"):
        getattr(library, name).restype = c_void_p
    return library, c_void_p(library.spCreateSession(None))


@cache
def session(flags: tuple[str, ...]) -> c_void_p:
    """A session for one target. It keeps the imported modules, which cost most of a compilation."""
    library, global_session = compiler()
    request = c_void_p(library.spCreateCompileRequest(global_session))
    folders = ("-I", str(MODULE_FOLDER), "-I", str(PLUGIN_FOLDER))
    arguments = [flag.encode() for flag in (*flags, *folders)]
    array = (c_char_p * len(arguments))(*arguments)
    result = c_void_p()
    if (
        library.spProcessCommandLineArguments(request, array, len(arguments)) < 0
        or library.spCompileRequest_getSession(request, byref(result)) < 0
    ):
        raise CompileError(f"Slang does not accept {' '.join(flags)}")
    return result


def call(instance: c_void_p, slot: int, result: Any, *arguments: Any) -> Any:
    method = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0][slot]
    return ctypes.CFUNCTYPE(result)(method)(instance, *arguments)


def take_bytes(blob: c_void_p) -> bytes:
    if not blob:
        return b""
    content = ctypes.string_at(call(blob, BLOB_POINTER, c_void_p), call(blob, BLOB_SIZE, c_size_t))
    call(blob, RELEASE, c_int)
    blob.value = None
    return content


def compile_source(name: str, source: str, flags: tuple[str, ...]) -> bytes:
    """The code of the compute shader `main`, for the target that `flags` name."""
    notes, entry_point, program, code = c_void_p(), c_void_p(), c_void_p(), c_void_p()

    def check(product: c_void_p) -> None:
        diagnostics = take_bytes(notes).decode()
        if not product or "warning" in diagnostics:
            raise CompileError(f"{name}:\n{diagnostics or 'no compute shader called main'}")

    text, unique = source.encode(), f"shader{next(module_numbers)}".encode()
    module = c_void_p(
        compiler()[0].slang_loadModuleFromSource(
            session(flags), unique, unique, text, c_size_t(len(text)), byref(notes)
        )
    )
    check(module)
    call(module, FIND_ENTRY_POINT, c_int, b"main", byref(entry_point))
    check(entry_point)
    call(entry_point, LINK, c_int, byref(program), byref(notes))
    check(program)
    call(program, ENTRY_POINT_CODE, c_int, c_int64(0), c_int64(0), byref(code), byref(notes))
    check(code)
    call(program, RELEASE, c_int)
    call(entry_point, RELEASE, c_int)
    return take_bytes(code)
