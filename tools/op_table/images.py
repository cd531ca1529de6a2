"""Resizing, warping and recolouring images."""

from tools.op_table.rows import FLOATS, IEEE_FLOATS, SINGLE, Formula, Op, Row, Types
from tools.op_table.traits import Trait

PIXELS: Types = (*FLOATS, "uint8")
CROPPED: Types = (*IEEE_FLOATS, "uint8")

GEOMETRY: list[Row] = [
    Op("ResizeNearestNeighbor", "resize", (*PIXELS, "int64", "float64"), host=["size"]),
    Op("ResizeNearestNeighborGrad", "resize_gradient", FLOATS, host=["size"]),
    Op("ResizeBilinear", "resize", PIXELS, host=["size"]),
    Op("ResizeBilinearGrad", "resize_gradient", FLOATS),
    Op("ResizeBicubic", "resize", PIXELS, host=["size"]),
    Op("ResizeBicubicGrad", "resize_gradient", SINGLE),
    Op("ResizeArea", "resize", PIXELS, host=["size"]),
    Op("ScaleAndTranslate", "resize", PIXELS, host=["size", "scale", "translation"]),
    Op("ScaleAndTranslateGrad", "resize_gradient", SINGLE, host=["scale", "translation"]),
    Op("CropAndResize", "crop_and_resize", CROPPED, host=["crop_size"], traits=Trait.CHECKS_DATA),
    Op("CropAndResizeGradBoxes", "crop_and_resize_box_gradient", CROPPED, traits=Trait.CHECKS_DATA),
    Op(
        "CropAndResizeGradImage",
        "crop_and_resize_image_gradient",
        IEEE_FLOATS,
        host=["image_size"],
        traits=Trait.CHECKS_DATA,
    ),
    Op("ImageProjectiveTransformV2", "projective_transform", PIXELS, "dtype", ["output_shape"]),
    Op(
        "ImageProjectiveTransformV3",
        "projective_transform",
        PIXELS,
        "dtype",
        ["output_shape", "fill_value"],
    ),
]


def recolouring(name: str, types: Types, result: str, spreads: str, *settings: str) -> list[Row]:
    """`result` is a float3, from the float3 `given`.

    A NaN in one of the channels that `spreads` names makes the pixel NaN. The CPU drops others.
    """
    has_nan = " || ".join(f"is_nan({channel})" for channel in spreads)
    body = f"""
        float3 given = float3(x, y, z), changed = {result};
        if ({has_nan}) changed = not_a_number();
        first = changed.x; second = changed.y; third = changed.z;
    """
    inputs, outputs = ("x", "y", "z", *settings), ("first", "second", "third")
    return [
        Op(name, "recolour", types),
        Formula(name, body, inputs, types, outputs),
    ]


COLOUR: list[Row] = [
    *recolouring(
        "RGBToHSV",
        FLOATS,
        "float3(hue_of(given) / 6, saturation_of(given), brightest(given))",
        "xz",
    ),
    *recolouring("HSVToRGB", FLOATS, "colour_of(6 * x, z, y * z)", "xyz"),
    *recolouring(
        "AdjustHue",
        SINGLE,
        """colour_of(6 * frac(hue_of(given) / 6 + delta), brightest(given),
                     brightest(given) - darkest(given))""",
        "xyz",
        "delta",
    ),
    *recolouring(
        "AdjustSaturation",
        SINGLE,
        """colour_of(hue_of(given), brightest(given),
                     brightest(given) * saturate(saturation_of(given) * factor))""",
        "x",
        "factor",
    ),
    Op("AdjustContrast", "adjust_contrast", ("float32", "uint8")),
    Op("AdjustContrastv2", "adjust_contrast", SINGLE),
    Formula("AdjustContrast", "(x - mean) * factor + mean", ("x", "mean", "factor"), SINGLE),
]

ROWS = GEOMETRY + COLOUR
