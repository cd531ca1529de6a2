"""The project's tasks: `./pixiw run nox -l` lists them. Arguments after `--` are passed on."""

import sys
from pathlib import Path

import nox

# pixi owns the environment.
nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "test"]

NCNN = "ncnn==1.0.20261020"
XPROF = "xprof==2.24.2"


def python(session: nox.Session, *arguments: str) -> None:
    session.run(sys.executable, *arguments)


def native_sources() -> list[str]:
    patterns = [
        f"{folder}/**/*.{end}"
        for folder in ("plugin", "tests", "ci", "tools", "benchmarks")
        for end in ("c", "cc", "h")
    ]
    return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))


@nox.session
def demo(session: nox.Session) -> None:
    """Train a convolutional network on handwritten digits."""
    python(session, "examples/digits.py", *session.posargs)


@nox.session
def test(session: nox.Session) -> None:
    """Run the tests."""
    python(session, "-m", "pytest", *(session.posargs or ["-n", "2", "--dist", "worksteal"]))


@nox.session
def reliability(session: nox.Session) -> None:
    """Run the long checks: whole sweeps, faults, stress, memory growth and splitting."""
    # Kept apart, as its dependencies could displace TensorFlow's.
    if not Path("build/xprof").exists():
        python(session, "-m", "pip", "install", "--quiet", "--target", "build/xprof", XPROF)
    python(session, "-m", "pytest", "tests/reliability", "--thorough", "-rP", *session.posargs)
    if not session.posargs:
        rest = ["--ignore", "tests/reliability", "--thorough", "-m", "thorough"]
        python(session, "-m", "pytest", *rest, "-n", "2", "--dist", "worksteal")
        fused = [
            f"tests/fusion/test_{name}.py::test_random_graph"
            for name in ("random_graphs", "reductions")
        ]
        python(session, "-m", "pytest", "tests/ops", *fused, "--tiny-budget", "-n", "2")


@nox.session
def harsh(session: nox.Session) -> None:
    """Run the op tests on a driver that does the worst that Vulkan allows."""
    chosen = session.posargs or ["tests/ops", "tests/fusion", "--thorough"]
    python(session, "-m", "pytest", "--harsh", *chosen, "-n", "2", "--dist", "worksteal")


@nox.session
def large(session: nox.Session) -> None:
    """Run the op tests on tensors that span buffers, and train with tensors of over 2 GiB."""
    # Those two files count dispatches and time tiles, which cutting changes.
    chosen = [
        "tests/ops",
        *(f"--ignore=tests/ops/test_{x}.py" for x in ("sparse_cost", "gemm_tiles")),
    ]
    python(session, "-m", "pytest", "--small-buffers", *chosen, "-n", "2", "--dist", "worksteal")
    python(session, "-m", "pytest", "--huge", "-m", "huge", "tests/test_large_tensors.py")


@nox.session
@nox.parametrize("kind", ["address,undefined", "thread"], ids=["address", "thread"])
def sanitize(session: nox.Session, kind: str) -> None:
    """Run the native tests under a sanitizer."""
    folder = f"build/sanitize-{kind.partition(',')[0]}"
    flags = f"-DCMAKE_CXX_FLAGS=-g1 -fsanitize={kind} -fno-sanitize-recover=all"
    session.run("cmake", "-B", folder, "-G", "Ninja", "-DTFDML_NATIVE_TESTS=ON", flags)
    session.run("cmake", "--build", folder, "--target", "native_tests")
    options = {
        "LSAN_OPTIONS": "suppressions=tests/native/leak_suppressions.txt",
        # A suppression cannot name a function of a driver that has been unloaded.
        "VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING": "1",
        "TSAN_OPTIONS": "suppressions=tests/native/thread_suppressions.txt",
    }
    session.run(f"{folder}/tests/native/native_tests", *session.posargs, env=options)


@nox.session
def cross(session: nox.Session) -> None:
    """Compile and link the Windows library, and compile the back end for WSL, quickly."""
    python(session, "-m", "ci.windows", "compile")
    python(session, "-m", "ci.wsl", "--compile")


@nox.session
def pedantic(session: nox.Session) -> None:
    """Check the Windows library's source with clang, libc++ and -pedantic-errors."""
    python(session, "-m", "ci.windows", "pedantic")


@nox.session
def windows(session: nox.Session) -> None:
    """Build the Windows wheel and test it: on Linux, under Wine."""
    python(session, "-m", "ci.windows", "test", *session.posargs)


@nox.session
def wsl(session: nox.Session) -> None:
    """Build the Linux wheel, and test it on a stand-in for WSL 2."""
    python(session, "-m", "ci.wsl", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check the style of all code."""
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("clang-format", "--dry-run", "--Werror", *native_sources(), log=False)


@nox.session(name="format")
def format_code(session: nox.Session) -> None:
    """Put all code in the project's style."""
    session.run("ruff", "check", "--fix-only")
    session.run("ruff", "format")
    session.run("clang-format", "-i", *native_sources(), log=False)


@nox.session
def types(session: nox.Session) -> None:
    """Check the type annotations."""
    session.run("mypy")


@nox.session
def bench(session: nox.Session) -> None:
    """Time the kernels, beside ncnn on the same device."""
    python(session, "-m", "pip", "install", "--quiet", "--no-deps", NCNN)
    python(session, "-m", "benchmarks", *session.posargs)


@nox.session(name="bench-native")
def bench_native(session: nox.Session) -> None:
    """Build and run tfdml-bench, which checks and times the primitives without TensorFlow."""
    folder = "build/bench-native"
    release = ["-DCMAKE_BUILD_TYPE=Release", f"-DPython_EXECUTABLE={sys.executable}"]
    session.run("cmake", "-B", folder, "-G", "Ninja", *release)
    session.run("cmake", "--build", folder, "--target", "tfdml-bench")
    session.run(f"{folder}/benchmarks/native/tfdml-bench", *session.posargs)


@nox.session(name="field-kit")
def field_kit(session: nox.Session) -> None:
    """Make build/field-kit, which puts the plugin beside PyTorch where there is no TensorFlow."""
    python(session, "-m", "benchmarks.field")


@nox.session
def ops(session: nox.Session) -> None:
    """Rewrite docs/ops.md from the op table."""
    python(session, "-m", "tools.op_list")


def client_task(name: str, summary: str, requirements: str = "") -> None:
    def task(session: nox.Session) -> None:
        # Apart from pixi's packages, and without dependencies, which name the CUDA build.
        folder = Path("build", "clients", name).resolve()
        if requirements:
            options = ["--quiet", "--no-deps", "--upgrade", "--target", str(folder)]
            python(session, "-m", "pip", "install", *options, *requirements.split())
        session.env["PYTHONPATH"] = str(folder)
        python(session, "-m", f"tools.clients.{name.replace('-', '_')}", *session.posargs)

    task.__doc__ = summary
    nox.session(name=name)(task)


client_task("applications", "Train each keras.applications family for a step, beside the CPU.")
client_task(
    "recommenders",
    "Train a tensorflow-recommenders model, beside the CPU.",
    "tensorflow-recommenders==0.7.7",
)
client_task(
    "pretrained",
    "Generate, transcribe and fine-tune with keras-hub and transformers, beside the CPU.",
    "keras-hub==0.32.0 keras==3.15.1 tensorflow-text==2.22.0 kagglehub==1.0.3 kagglesdk==0.1.28 "
    "transformers==4.48.3 tokenizers==0.21.4 huggingface-hub==0.36.2 safetensors==0.8.0 "
    "sentencepiece==0.2.3 regex==2026.12.25 tqdm==4.70.2 pyyaml==6.0.5 filelock==4.7.0 "
    "fsspec==2026.9.0",
)
client_task(
    "ai-benchmark",
    "Run the 19 networks of new-ai-benchmark on small inputs, with its upload turned off.",
    "new-ai-benchmark==2.7.0 pillow==13.0.0 psutil==7.2.2 py-cpuinfo==9.0.0 setuptools==80.10.2",
)


def packaging_task(name: str, module: str, summary: str) -> None:
    def task(session: nox.Session) -> None:
        python(session, "-m", f"tools.packaging.{module}", *session.posargs)

    task.__doc__ = summary
    nox.session(name=name)(task)


packaging_task("build", "build", "Build the sdist and this system's wheel, into dist/.")
packaging_task("conda", "channel", "Build and test the conda packages, into dist/channel.")
packaging_task("env", "environment", "Write a pinned environment.yml, and create it if asked.")
packaging_task("compat", "compat", "Train with one wheel beside many versions of TensorFlow.")
packaging_task("pins", "pins", "Renew the versions that pixi.toml fixes.")
packaging_task("table", "generated", "Rewrite all that repeats the compatibility table.")
packaging_task("workflows", "workflows", "Lint the GitHub Actions workflows.")
packaging_task("release", "release", "Build and check every artefact of a version, and tag it.")
packaging_task("publish", "publish", "Upload the release in dist/ to GitHub, as a draft.")
