"""Einsum equations and resizings that nobody thought to list, the same on every run."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes

from tests.ops.harness import check
from tests.ops.sample import reseed
from tests.ops.samples.einsum import einsum_sample
from tests.ops.samples.images import ALIGNMENTS, RESIZES, resize_sample
from tests.ops.test_properties import FLOATS, pairs, seeded

pytestmark = pytest.mark.usefixtures("strict_placement")


@st.composite
def equations(draw, operands):
    """An equation and its operands' shapes. Letters may repeat, and an ellipsis stand anywhere."""
    sizes = {letter: draw(st.sampled_from([5, 2, 3, 1, 8])) for letter in "abcde"}
    unnamed = draw(
        shapes.mutually_broadcastable_shapes(num_shapes=operands, max_dims=2, max_side=3)
    )

    def term(letters, axes):
        cut = draw(st.integers(0, len(letters)))
        shape = [sizes[letter] for letter in letters]
        text = letters[:cut] + ("..." if axes or draw(st.booleans()) else "") + letters[cut:]
        return text, (*shape[:cut], *axes, *shape[cut:])

    words = [draw(st.text("abcde", min_size=operands - 1, max_size=4)) for _ in range(operands)]
    terms, sides = zip(*map(term, words, unnamed.input_shapes), strict=True)
    used = draw(st.permutations(sorted(set("".join(words)))))
    kept = "".join(used[draw(st.integers(0, 2)) :])
    kept += kept[:1] * draw(st.sampled_from([0, 0, 0, 1]))
    return f"{','.join(terms)}->{term(kept, unnamed.result_shape)[0]}", sides


@pytest.mark.parametrize("operands", [1, 2])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@seeded
@given(st.data())
def test_einsum(operands, dtype, data):
    reseed(0)
    equation, sides = data.draw(equations(operands))
    check("Einsum", einsum_sample(equation, dtype, *sides))


@pytest.mark.parametrize("op", RESIZES)
@seeded
@given(pairs(1, 24), pairs(1, 48), st.integers(1, 4), st.sampled_from(ALIGNMENTS), FLOATS)
def test_resizing(op, image, size, channels, alignment, dtype):
    reseed(0)
    shape = (2, *image, channels)
    check(op, resize_sample(op, dtype, shape, list(size), **alignment))
    dtype = "float32" if op == "ResizeBicubic" else dtype
    check(f"{op}Grad", resize_sample(f"{op}Grad", dtype, shape, list(size), **alignment))
