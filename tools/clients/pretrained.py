"""Generates text and transcribes sound with models from the Hugging Face hub, and fine-tunes one.

Each job runs twice, in new processes: with the GPU hidden, and with it.
"""

import json
import os
import subprocess
import sys

import numpy as np

from tools.clients.pretrained_jobs import JOBS
from tools.clients.runner import run_each

Outcome = dict[str, list[float] | float]

MOST_WAITS_A_TOKEN = 2
# Run eagerly, T5 itself asks for more values of the GPU's: its buckets, and its cache's length.
WAITS_MORE = "transformers-t5"


def outcome(name: str, **variables: str) -> Outcome:
    command = [sys.executable, "-m", "tools.clients.pretrained_jobs", name]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"it ended with status {done.returncode}:\n{done.stderr[-3000:]}")
    return dict(json.loads(done.stdout.splitlines()[-1]))


def compare_quantised(cpu: Outcome, gpu: Outcome) -> str:
    """A last bit can round an activation the other way, and later layers then round many.

    So two devices agree only to within the noise of quantising, and their tokens can differ.
    """

    def distance(a: list[float] | float, b: list[float] | float) -> float:
        return float(np.linalg.norm(np.subtract(a, b)) / np.linalg.norm(b))

    np.testing.assert_allclose(gpu["float32"], cpu["float32"], atol=1e-2)
    apart, noise = distance(gpu["int8"], cpu["int8"]), distance(cpu["int8"], cpu["float32"])
    remark = f"logits {apart:.1e} from the CPU's, which are {noise:.1e} from float32's"
    # Two independent draws of that noise would lie this far apart.
    if not apart < np.sqrt(2) * noise:
        raise RuntimeError(remark)
    return remark


def check(name: str) -> str:
    cpu, gpu = outcome(name, DML_VISIBLE_DEVICES="-1"), outcome(name)
    if not gpu["dispatches"]:
        raise RuntimeError("nothing ran on the GPU")
    if gpu.get("fallbacks"):
        raise RuntimeError(f"ran on the host: {gpu['fallbacks']}")
    if "int8" in gpu:
        return compare_quantised(cpu, gpu)
    if "losses" in gpu:
        np.testing.assert_allclose(gpu["losses"], cpu["losses"], rtol=1e-3)
        return f"losses {np.round(gpu['losses'], 4)}"
    np.testing.assert_array_equal(gpu["tokens"], cpu["tokens"])
    if "scores" in gpu:
        np.testing.assert_allclose(gpu["scores"], cpu["scores"], rtol=1e-3)
        return f"tokens {gpu['tokens']}"
    remark = (
        f"{gpu['tokens_a_second']:.1f} tokens/s ({cpu['tokens_a_second']:.1f} on the CPU), "
        f"{gpu['readbacks_a_token']:.1f} readbacks a token"
    )
    if name != WAITS_MORE and np.max(gpu["readbacks_a_token"]) > MOST_WAITS_A_TOKEN:
        raise RuntimeError(remark)
    return remark


if __name__ == "__main__":
    run_each(JOBS, check, __doc__)
