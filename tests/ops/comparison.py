"""When a result counts as the CPU's."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
import tensorflow as tf

HALVES = ("float16", "bfloat16")
"""The floats that shaders store in 16 bits, and do arithmetic on in float32."""


@dataclass(frozen=True)
class Tolerance:
    """The error that float32 arithmetic explains, or float64's for a float64 result.

    NaNs and infinities must match in any case.
    """

    ulps: float
    """Relative error, in epsilons: a few for a formula, none for a selection."""
    terms: float
    """How many terms are summed into an output, in any order, or cancel in it.

    The k-th partial sum of terms of either sign is about sqrt(k) of them and is rounded by up to
    half an epsilon. Over n terms that adds up to 0.2 n epsilons (one deviation) on each device,
    so 2 n is seven deviations of their difference. A lost term is 60 times that even at n = 65,537.
    """
    scale: float
    """The size of a typical term."""
    roundings: int
    """How often a 16-bit value is stored on its way: once, unless the op is a composition."""

    def allowed(self, want, dtype):
        size, limits = np.abs(want), np.finfo(dtype if dtype == np.float64 else np.float32)
        # Either device may flush what is below the smallest normal number.
        error = float(limits.eps) * (self.ulps * size + 2 * self.terms * self.scale) + limits.tiny
        if dtype.name in HALVES:
            half = ml_dtypes.finfo(dtype)
            # A whole epsilon each time, as Direct3D may round towards zero.
            error += float(half.eps) * (self.roundings * size + (self.roundings - 1) * self.scale)
            error += float(half.smallest_subnormal)
        return error


def assert_matches(got, want, tolerance, label):
    got, want = np.asarray(got), np.asarray(want)
    widened = tolerance is not None and got.dtype.name in HALVES and want.dtype == np.float32
    if got.shape != want.shape or (got.dtype != want.dtype and not widened):
        raise AssertionError(f"{label} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}")
    if got.dtype != object and got.tobytes() == want.tobytes():
        return
    with np.errstate(all="ignore"):
        wrong = ~_agreement(got, want, tolerance)
    if wrong.any():
        places = [tuple(map(int, place)) for place in np.argwhere(wrong)[:4]]
        shown = "; ".join(f"{list(at)} is {got[at]!s}, not {want[at]!s}" for at in places)
        raise AssertionError(f"{label} differs in {wrong.sum()} of {wrong.size}: {shown}")


def _agreement(got, want, tolerance):
    if got.dtype.kind == "c":
        same = _agreement(got.real, want.real, None) & _agreement(got.imag, want.imag, None)
        if tolerance is None:
            return same
        # The error of each part goes with the size of the whole.
        allowed = tolerance.allowed(want.astype(np.complex128), got.dtype)
        return same | (np.isfinite(want) & (np.abs(got - want) <= allowed))
    if got.dtype == object or not tf.as_dtype(got.dtype).is_floating:
        return np.asarray(got == want)
    dtype, rounded = got.dtype, want.astype(got.dtype).astype(np.float64)
    got, want = got.astype(np.float64), want.astype(np.float64)
    both_nan = np.isnan(got) & np.isnan(want)
    if tolerance is None:
        return both_nan | ((got == want) & (np.signbit(got) == np.signbit(want)))
    near = np.isfinite(want) & (np.abs(got - want) <= tolerance.allowed(want, dtype))
    return both_nan | (got == rounded) | near
