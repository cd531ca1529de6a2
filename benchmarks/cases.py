"""Every case."""

from benchmarks import generation, kernels, models, numerics

CASES = kernels.CASES + numerics.CASES + models.CASES + generation.CASES
