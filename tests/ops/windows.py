"""The geometry that convolutions and pooling share."""

from dataclasses import dataclass
from typing import Union

import numpy as np


@dataclass
class Window:
    image: tuple[int, ...]
    size: tuple[int, ...]
    strides: tuple[int, ...] = ()
    padding: Union[str, tuple[tuple[int, int], ...]] = "SAME"
    dilations: tuple[int, ...] = ()
    channels_first: bool = False
    batch: int = 2
    channels: int = 3

    def __post_init__(self):
        self.strides = self.strides or (1,) * self.rank
        self.dilations = self.dilations or (1,) * self.rank

    @property
    def rank(self):
        return len(self.image)

    @property
    def extent(self):
        return [(size - 1) * step + 1 for size, step in zip(self.size, self.dilations, strict=True)]

    @property
    def output(self):
        room = np.array(self.image) - (1 if self.padding == "SAME" else np.array(self.extent))
        if not isinstance(self.padding, str):
            room += np.sum(self.padding, axis=1)
        return np.maximum(room // self.strides + 1, 0).tolist()

    def arrange(self, batch, spatial, channels):
        return [batch, channels, *spatial] if self.channels_first else [batch, *spatial, channels]

    @property
    def input_shape(self):
        return self.arrange(self.batch, self.image, self.channels)

    def output_shape(self, channels):
        return self.arrange(self.batch, self.output, channels)

    def attributes(self):
        layout = "".join(self.arrange("N", "DHW"[-self.rank :], "C"))
        common = {"strides": self.arrange(1, self.strides, 1), "data_format": layout}
        if isinstance(self.padding, str):
            return {**common, "padding": self.padding}
        pads = np.ravel(self.arrange((0, 0), self.padding, (0, 0))).tolist()
        return {**common, "padding": "EXPLICIT", "explicit_paddings": pads}

    def to_channels_last(self, x):
        return np.moveaxis(np.asarray(x), 1, -1) if self.channels_first else np.asarray(x)

    def from_channels_last(self, x):
        return np.moveaxis(np.asarray(x), -1, 1) if self.channels_first else np.asarray(x)
