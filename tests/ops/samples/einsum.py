"""Einsum."""

import numpy as np

from tests.ops.sample import LONG, Sample, samples, values, with_specials


def einsum_sample(equation, dtype, *shapes, change=lambda x: x):
    inputs = [change(values(shape, dtype)) for shape in shapes]
    terms, output = equation.split("->")
    sizes = {}
    for term, shape in zip(terms.split(","), shapes, strict=True):
        head, _, tail = term.partition("...")
        sizes.update(zip(head, shape, strict=False))
        sizes.update(zip(tail[::-1], shape[::-1], strict=False))
    summed = [letter for letter in sizes if letter not in output]
    count = np.prod([sizes[letter] for letter in summed])
    sample = Sample(inputs=inputs, equation=equation)
    if len(inputs) == 2 and any(not all(s in term for term in terms.split(",")) for s in summed):
        # An operand is summed first, so the terms of the product are such sums, and are stored.
        return sample.close(terms=8 * np.sqrt(count), scale=4 * np.sqrt(count), roundings=3)
    return sample.close(terms=count)


@samples("Einsum", gemm=True)
def einsum(op, dtype):
    for equation, *shapes in (
        # Attention, and the gradients of a projection.
        ("aecd,abcd->acbe", (2, 5, 3, 8), (2, 7, 3, 8)),
        ("acbe,aecd->abcd", (2, 3, 7, 5), (2, 5, 3, 8)),
        ("abc,cde->abde", (2, 9, 7), (7, 3, 4)),
        ("abde,abc->cde", (2, 9, 3, 4), (2, 9, 7)),
        ("abde,cde->abc", (2, 9, 3, 4), (7, 3, 4)),
        ("ij,jk->ki", (9, 5), (5, 7)),
        # Columns that are not one axis: in the operand, in the result, and wide ones.
        ("ij,kjl->ikl", (9, 5), (3, 5, 7)),
        ("ij,jkl->kil", (9, 5), (5, 3, 7)),
        ("ij,kjl->kil", (9, 5), (3, 5, 67)),
        # More axes of rows, and of depth, than a product takes.
        ("abcdez,zy->edcbay", (2, 3, 2, 3, 2, 3), (3, 5)),
        ("iabcde,edcbaj->ij", (5, 2, 3, 2, 3, 2), (2, 3, 2, 3, 2, 5)),
        ("...ij,...jk->...ik", (2, 1, 5, 3), (4, 3, 7)),
        ("i...j,j...->...i", (5, 2, 1, 3), (3, 1, 9)),
        ("ij,jk->...ik", (5, 3), (3, 7)),
        ("iij,jkk->ik", (5, 5, 3), (3, 7, 7)),
        ("ij,jk->ikik", (5, 3), (3, 4)),
        ("iab,bjc->ij", (5, 2, 3), (3, 7, 4)),
        ("bi,bi->b", (5, 33), (5, 33)),
        ("bi,bij->jbb", (5, 3), (5, 3, 2)),
        ("i,j->ij", (5,), (7,)),
        (",->", (), ()),
        ("ijk->kij", (2, 3, 5)),
        ("ijk->ki", (2, 3, 5)),
        ("ii->", (7, 7)),
        ("i->ii", (5,)),
        ("...ii->...i", (2, 5, 5)),
        ("ij,jk->ik", (5, 0), (0, 7)),
        ("ij,jk->ik", (0, 3), (3, 7)),
        ("ij,jk->ik", (LONG[2], 2), (2, 2)),
        ("i,i->", LONG[:1], LONG[:1]),
    ):
        yield einsum_sample(equation, dtype, *shapes)
    yield einsum_sample("ij,kj->ik", dtype, (9, 5), (7, 5), change=with_specials)
    for equation, *shapes in (
        ("ij,jk->ik", (5, 3), (1, 7)),
        ("ij,jk->ik", (5, 3, 2), (3, 7)),
        ("ii->i", (2, 3)),
        ("...i,...i->i", (2, 3), (2, 3)),
        ("...i,...i->...", (2, 3), (4, 3)),
    ):
        yield einsum_sample(equation, dtype, *shapes).raises()
