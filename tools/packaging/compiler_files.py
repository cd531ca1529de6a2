"""Gathers what the Windows wheel needs to compile its generated kernels, into the given folder."""

import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

from tools.shaders import dxil

NOTICE = """\
dxcompiler.dll is the open-source DirectX Shader Compiler, by Microsoft and the LLVM Team:
https://github.com/microsoft/DirectXShaderCompiler
Copyright (c) Microsoft Corporation, and 2003-2019 University of Illinois at Urbana-Champaign.
It is under the University of Illinois/NCSA licence, the last of LLVM's licences below.

"""


def gather(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(dxil.compiler_library(), folder / "dxcompiler.dll")
    # The wheel that has the compiler lacks the licence's text.
    licence = distribution("libclang").read_text("LICENSE.TXT")
    assert licence
    (folder / "dxcompiler-licence.txt").write_text(NOTICE + licence, encoding="utf-8")


if __name__ == "__main__":
    gather(Path(sys.argv[1]))
