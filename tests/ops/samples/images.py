"""Resizing, warping and recolouring images."""

import math

import numpy as np

from tests.ops.sample import LONG, Sample, array, between, samples, values, with_specials

RESIZES = ("ResizeNearestNeighbor", "ResizeBilinear", "ResizeBicubic")
ALIGNMENTS = ({"half_pixel_centers": True}, {"align_corners": True}, {})


def typical(dtype):
    return 255 if dtype == "uint8" else 1


def resize_sample(op, dtype, shape, size, change=lambda x: x, **alignment):
    images = change(values(shape, dtype))
    if op == "ResizeNearestNeighbor":
        return Sample(images=images, size=size, **alignment)
    taps = 16 if "Bicubic" in op else 4
    if not op.endswith("Grad"):
        return Sample(images=images, size=size, **alignment).close(terms=taps, scale=typical(dtype))
    resized = (shape[0], *size, shape[3])
    terms = taps * math.ceil(size[0] / shape[1]) * math.ceil(size[1] / shape[2])
    if "Nearest" in op:
        arguments = {"grads": values(resized, dtype), "size": list(shape[1:3])}
    else:
        arguments = {"grads": values(resized, "float32"), "original_image": images}
    return Sample(**arguments, **alignment).close(terms=terms)


@samples(*RESIZES, *(f"{op}Grad" for op in RESIZES))
def resize(op, dtype):
    for alignment in ALIGNMENTS:
        yield resize_sample(op, dtype, (2, 5, 7, 3), [11, 4], **alignment)
        yield resize_sample(op, dtype, (2, 3, 4, 8), [6, 8], **alignment)
        yield resize_sample(op, dtype, (1, 1, 5, 1), [3, 1], **alignment)
    for shape, size in (
        ((2, 3, 5, 2), [3, 5]),
        ((0, 3, 5, 2), [4, 4]),
        ((1, 1, 2, 2), [300, 600]),
        ((1, 1, LONG[2], 1), [2, LONG[0]]),
        ((1, 2, 1, 1), [LONG[1], 1]),
    ):
        yield resize_sample(op, dtype, shape, size, half_pixel_centers=True)
    if op == "ResizeBilinear":
        # One unit too few would show after a cast to uint8.
        yield Sample(images=array(np.full((1, 3, 5, 3), 255), dtype), size=[17, 23])
        for size in ([9, 9], [5, 7]):
            yield resize_sample(op, dtype, (1, 5, 7, 2), size, with_specials)
    if not op.endswith("Grad"):
        yield resize_sample(op, dtype, (1, 3, 3, 1), [0, 2]).raises()
        yield resize_sample(op, dtype, (3, 3, 1), [2, 2]).raises()
        yield resize_sample(
            op, dtype, (1, 3, 3, 1), [2, 2], **ALIGNMENTS[0], **ALIGNMENTS[1]
        ).raises()


@samples("ResizeArea")
def resize_by_area(op, dtype):
    for shape, size, corners in (
        ((2, 11, 7, 3), [4, 9], False),
        ((2, 11, 7, 4), [4, 3], True),
        ((1, 600, 2, 1), [1, 5], False),
        ((1, 1, LONG[2], 1), [1, LONG[0]], False),
    ):
        sample = Sample(images=values(shape, dtype), size=size, align_corners=corners)
        yield sample.close(terms=8, scale=typical(dtype))
    yield Sample(images=values((1, 3, 3, 1), dtype), size=[0, 2]).raises()


@samples("ScaleAndTranslate", "ScaleAndTranslateGrad")
def filtered_resize(op, dtype):
    def sample(shape, size, scale=None, translation=(0, 0), **attributes):
        images = values(shape, dtype)
        if op.endswith("Grad"):
            arguments = {
                "grads": values((shape[0], *size, shape[3]), dtype),
                "original_image": images,
            }
        else:
            arguments = {"images": images, "size": size}
        arguments["scale"] = array(scale or np.divide(size, shape[1:3]), "float32")
        arguments["translation"] = array(translation, "float32")
        return Sample(**arguments, **attributes).close(terms=32, scale=typical(dtype))

    cubics = ("keyscubic", "mitchellcubic")
    for kernel in ("lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", *cubics):
        yield sample((2, 23, 6, 3), [7, 9], kernel_type=kernel)
        yield sample(
            (1, 9, 8, 4), [8, 11], (0.5, 1.7), (2, -1.2), kernel_type=kernel, antialias=False
        )
    yield sample((1, 1, LONG[2], 1), [1, LONG[0]], kernel_type="triangle")
    yield sample((1, 3, 3, 1), [2, 2], (-1, 1)).raises()


# Multiples of a power of two, so that positions are exact and round alike on any device.
TRANSFORMS = array(
    [[0.75, -0.5, 1.25, 0.5, 0.875, -2, 0, 0], [-3, 0.25, 9.5, 0, 4, -17, 0, 0]], "float32"
)


@samples("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def projective_transform(op, dtype):
    def sample(shape, transforms, size, interpolation="BILINEAR", fill_mode="CONSTANT"):
        result = Sample(
            images=values(shape, dtype),
            transforms=array(transforms, "float32"),
            output_shape=size,
            interpolation=interpolation,
            fill_mode=fill_mode,
            **({"fill_value": np.float32(2.5)} if op.endswith("V3") else {}),
        )
        return result.close(terms=4) if interpolation == "BILINEAR" else result

    for fill_mode in ("CONSTANT", "REFLECT", "WRAP", "NEAREST"):
        for interpolation in ("BILINEAR", "NEAREST"):
            yield sample((2, 5, 7, 3), TRANSFORMS, [9, 8], interpolation, fill_mode)
        yield sample((2, 1, 2, 1), TRANSFORMS[:1], [3, 3], "NEAREST", fill_mode)
    # Arbitrary positions, with perspective.
    tilted = between(-0.02, 0.02, (2, 8), "float32") + np.array([0.9, 0.3, -2, -0.3, 0.9, 1, 0, 0])
    for interpolation in ("BILINEAR", "NEAREST"):
        yield sample((2, 15, 17, 2), tilted, [16, 16], interpolation, "REFLECT")
    # The depth is 1, 0.5 and 0 in the three columns.
    yield sample((1, 5, 7, 2), [[1, 0, 0.25, 0, 1, 0.25, -0.5, 0]], [4, 3])
    yield sample((0, 5, 7, 2), TRANSFORMS[:1], [4, 3])
    yield sample((1, 1, LONG[2], 1), [[1, 0, -2.5, 0, 1, 0, 0, 0]], [1, LONG[2]])
    yield sample((3, 5, 7, 2), TRANSFORMS, [4, 3]).raises()
    yield sample((2, 5, 7, 2), TRANSFORMS, [0, 3]).raises()


@samples("CropAndResize", "CropAndResizeGradBoxes", "CropAndResizeGradImage")
def crop_and_resize(op, dtype):
    def sample(shape, boxes, size, images=None, **attributes):
        boxes = array(boxes, "float32")
        arguments = {
            "boxes": boxes,
            "box_ind": array(images or np.arange(len(boxes)) % shape[0], "int32"),
        }
        grads = values((len(boxes), *size, shape[3]), "float32")
        terms, scale = 4, typical(dtype)
        if op.endswith("Image"):
            arguments.update(grads=grads, image_size=list(shape), T=dtype)
            terms *= len(boxes) * math.ceil(size[0] / shape[1]) * math.ceil(size[1] / shape[2])
        elif op.endswith("Boxes"):
            arguments.update(grads=grads, image=values(shape, dtype))
            terms, scale = terms * math.prod(grads.shape[1:]), scale * max(shape[1:3])
        else:
            arguments.update(image=values(shape, dtype), crop_size=size, extrapolation_value=-2.5)
        return Sample(**arguments, **attributes).close(terms=terms, scale=scale)

    shape, whole = (2, 9, 7, 3), [[0, 0, 1, 1]]
    anywhere = between(-0.3, 1.3, (7, 4), "float32")
    yield sample(shape, anywhere, [5, 6])
    yield sample(shape, anywhere, [1, 1])
    if not op.endswith("Boxes"):
        yield sample(shape, anywhere, [5, 6], method="nearest")
    # Whether the last row of such a box is inside the image depends on the last bit of its step.
    to_the_edge = np.concatenate([between(0, 0.9, (99, 2), "float32"), np.ones((99, 2))], 1)
    yield sample((1, 8, 14, 1), to_the_edge, [4, 8])
    yield sample(shape, np.zeros((0, 4)), [2, 2])
    yield sample((1, 2, 3, LONG[2]), whole, [2, 1])
    yield sample(shape, whole, [2, 2], [2]).raises()
    yield sample(shape, whole, [2, 2], [0, 0]).raises()
    if op == "CropAndResize":
        yield sample(shape, [[0, np.nan, 1, 1]], [2, 2]).raises()


@samples("RGBToHSV", "HSVToRGB", "AdjustHue", "AdjustSaturation")
def recolour(op, dtype):
    settings = {
        "AdjustHue": [{"delta": np.float32(delta)} for delta in (0.3, -0.85, 0)],
        "AdjustSaturation": [{"scale": np.float32(scale)} for scale in (0.4, 3, 0)],
    }.get(op, [{}])
    ties = np.stack(np.meshgrid(*[[0, 0.25, 1]] * 3), -1)
    for setting in settings:
        for images in (between(0, 1, (2, 5, 7, 3), dtype), array(ties, dtype)):
            # A hue is up to 6 while it is worked on.
            yield Sample(images=images, **setting).close(terms=2, scale=6)
    for shape in ((0, 2, 3), (1, LONG[2], 3)):
        yield Sample(images=between(0, 1, shape, dtype), **settings[0]).close(terms=2, scale=6)
    if op.startswith("Adjust"):
        yield Sample(images=between(0, 255, (4, 9, 3), dtype), **settings[0]).close(
            terms=12, scale=255
        )
    yield Sample(images=values((2, 2, 4), dtype), **settings[0]).raises()


@samples("AdjustContrast", "AdjustContrastv2")
def contrast(op, dtype):
    settings = {"contrast_factor": np.float32(1.7)}
    if op == "AdjustContrast":
        settings.update(min_value=np.float32(-1), max_value=np.float32(0.8 * typical(dtype)))
    for shape in ((2, 5, 7, 3), (4, 3, 1), (2, 3, 2, 2, 4), (0, 2, 2, 3), (1, 2, LONG[2])):
        yield Sample(images=values(shape, dtype), **settings).close(terms=4, scale=typical(dtype))
    if op == "AdjustContrastv2":
        yield Sample(images=values((2, 3), dtype), **settings).raises()
