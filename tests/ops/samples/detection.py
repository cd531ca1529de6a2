"""Non-maximum suppression."""

import numpy as np

from tests.ops.sample import Sample, array, between, samples


def boxes(*shape):
    """Some have their corners the other way round."""
    corners = between(0, 1, (*shape, 2), "float32")
    return np.concatenate([corners, corners + between(-0.1, 0.4, corners.shape, "float32")], -1)


def distinct(*shape):
    return array(
        np.argsort(between(0, 1, (np.prod(shape, dtype=int),), "float64")).reshape(shape)
        / np.prod(shape),
        "float32",
    )


@samples(*(f"NonMaxSuppressionV{version}" for version in "2345"))
def one_class(op, dtype):
    def sample(count, most, overlap=0.3, least=0.2, scores=None, **options):
        given = {"boxes": boxes(count), "scores": distinct(count) if scores is None else scores}
        given |= {"max_output_size": most, "iou_threshold": overlap}
        given |= {"score_threshold": least} if op[-1] > "2" else {}
        return Sample(**given | ({"soft_nms_sigma": 0.0} if op[-1] == "5" else {}) | options)

    yield sample(50, 10)
    yield sample(700, 600, 0.8, -np.inf)
    yield sample(30, 30, scores=array(between(0, 3, (30,), "int32"), dtype))
    yield sample(4, 4, scores=array([np.nan, 1, -np.inf, np.inf], dtype))
    yield sample(0, 3)
    yield sample(5, 0)
    if op[-1] > "3":
        yield sample(9, 12, pad_to_max_output_size=True)
    if op[-1] == "5":
        yield sample(9, 5, soft_nms_sigma=0.5).declined()
    yield sample(5, 2, 1.5).raises()


@samples("CombinedNonMaxSuppression")
def by_class(op, dtype):
    def sample(kinds, of_a_class, total, scores=None, **options):
        return Sample(
            boxes=boxes(2, 40, kinds),
            scores=distinct(2, 40, 3) if scores is None else scores,
            max_output_size_per_class=of_a_class,
            max_total_size=total,
            iou_threshold=0.4,
            score_threshold=0.5,
            **options,
        )

    yield sample(1, 5, 8)
    yield sample(3, 50, 200, clip_boxes=False)
    yield sample(3, 2, 9, pad_per_class=True)
    yield sample(1, 1, 1)
    yield sample(1, 5, 8, np.ones((2, 40, 3), "float32")).declined()
    yield sample(2, 5, 8).raises()
