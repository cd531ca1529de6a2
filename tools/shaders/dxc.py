"""dxc.py DXCOMPILER_DLL FOLDER: compiles every NAME.json in the folder, in one Windows process.

A job holds HLSL and DXC's arguments, and gives NAME.dxil or NAME.error. This file needs only the
standard library, since on Linux it is run by the Windows Python under Wine.
"""

import ctypes
import json
import os
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p, c_wchar_p
from pathlib import Path
from typing import Any

COMPILER_CLASS = uuid.UUID("73e22d93-e6ce-47f3-b5bf-f0664f39c1b0").bytes_le
COMPILER_INTERFACE = uuid.UUID("228b4687-5a6a-4730-900c-9702b2203f54").bytes_le
RESULT_INTERFACE = uuid.UUID("58346cda-dde7-4497-9461-6f87af5e0659").bytes_le
UTF_8 = 65001

# Slots in the tables of DXC's COM interfaces.
RELEASE, COMPILE = 2, 3
GET_STATUS, GET_CODE, GET_ERRORS = 3, 4, 5
BLOB_POINTER, BLOB_SIZE = 3, 4


class Text(ctypes.Structure):
    _fields_ = (("bytes", c_char_p), ("size", c_size_t), ("encoding", c_uint))


def call(instance: c_void_p, slot: int, *arguments: Any, returns: Any = c_int) -> Any:
    method = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0][slot]
    return ctypes.CFUNCTYPE(returns)(method)(instance, *arguments)


def read_blob(result: c_void_p, slot: int) -> bytes:
    blob = c_void_p()
    call(result, slot, byref(blob))
    start = call(blob, BLOB_POINTER, returns=c_void_p)
    content = ctypes.string_at(start, call(blob, BLOB_SIZE, returns=c_size_t))
    call(blob, RELEASE)
    return content


def run_job(library: ctypes.CDLL, job: Path) -> None:
    source, arguments = json.loads(job.read_text())
    encoded = source.encode()
    text = Text(encoded, len(encoded), UTF_8)
    array = (c_wchar_p * len(arguments))(*arguments)
    compiler, result, status = c_void_p(), c_void_p(), c_int()
    library.DxcCreateInstance(COMPILER_CLASS, COMPILER_INTERFACE, byref(compiler))
    call(compiler, COMPILE, byref(text), array, len(array), None, RESULT_INTERFACE, byref(result))
    call(result, GET_STATUS, byref(status))
    if status.value < 0:
        job.with_suffix(".error").write_bytes(read_blob(result, GET_ERRORS))
    else:
        job.with_suffix(".dxil").write_bytes(read_blob(result, GET_CODE))
    call(result, RELEASE)
    call(compiler, RELEASE)


def main(library_file: str, folder: str) -> None:
    library = ctypes.CDLL(library_file)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda job: run_job(library, job), Path(folder).glob("*.json")))


if __name__ == "__main__":
    main(*sys.argv[1:])
