"""The block LSTM and GRU cells."""

import tensorflow as tf

from tests.ops.sample import LONG, Sample, between, samples, values


def small(shape, dtype):
    """Weights and gates that keep every value near 1, and so errors from growing with the steps."""
    return between(-0.5, 0.5, shape, dtype)


def lstm_sample(op, dtype, batch, features, cells, length=4, steps=4, **attributes):
    time = (length,) if op.startswith("Block") else ()
    arguments = {
        "x": values((*time, batch, features), dtype),
        "cs_prev": values((batch, cells), dtype),
        "h_prev": small((batch, cells), dtype),
        "w": small((features + cells, 4 * cells), dtype),
        "b": small((4 * cells,), dtype),
        **{name: small((cells,), dtype) for name in ("wci", "wcf", "wco")},
        **({"seq_len_max": steps} if time else {}),
    }
    summed = 1
    if "Grad" in op:
        names = ("i", "cs", "f", "o", "ci", "co", "cs_grad", "h_grad", *["h"] * len(time))
        arguments.update({name: small((*time, batch, cells), dtype) for name in names})
        summed = batch * length
    sample = Sample(**arguments, **attributes)
    sample.close(terms=4 * cells + features + summed, scale=1 + summed**0.5 / 16, roundings=4)

    def zeros_after_the_end(**given):
        """The CPU leaves most of its outputs unwritten there."""
        outputs = [output.numpy() for output in getattr(tf.raw_ops, op)(**given)]
        for output in outputs[: 1 if "Grad" in op else None]:
            output[steps:] = 0
        return outputs

    return sample.against(zeros_after_the_end) if steps < length else sample


@samples(
    "LSTMBlockCell",
    "BlockLSTM",
    "BlockLSTMV2",
    "LSTMBlockCellGrad",
    "BlockLSTMGrad",
    "BlockLSTMGradV2",
)
def lstm(op, dtype):
    yield lstm_sample(op, dtype, 3, 5, 7, use_peephole=True)
    yield lstm_sample(op, dtype, 2, 4, 8, use_peephole=False)
    if "Grad" not in op:
        bias = {} if op.endswith("V2") else {"forget_bias": -0.5}
        yield lstm_sample(op, dtype, 3, 5, 7, cell_clip=0.4, use_peephole=True, **bias)
    if op.startswith("Block"):
        yield lstm_sample(op, dtype, 3, 5, 7, steps=2, use_peephole=True)
        yield lstm_sample(op, dtype, 3, 5, 7, steps=0, use_peephole=True)
    yield lstm_sample(op, dtype, LONG[2], 1, 1, 1, 1, use_peephole=True)
    mismatched = lstm_sample(op, dtype, 3, 5, 7, use_peephole=False)
    mismatched.arguments["w"] = small((11, 28), dtype)
    yield mismatched.raises()


@samples("GRUBlockCell", "GRUBlockCellGrad")
def gru(op, dtype):
    def sample(batch, features, cells, **changes):
        shapes = {
            "x": (batch, features),
            "h_prev": (batch, cells),
            "w_ru": (features + cells, 2 * cells),
            "w_c": (features + cells, cells),
            "b_ru": (2 * cells,),
            "b_c": (cells,),
            **dict.fromkeys(("r", "u", "c", "d_h") if "Grad" in op else (), (batch, cells)),
        }
        arguments = {name: small(shape, dtype) for name, shape in {**shapes, **changes}.items()}
        return Sample(**arguments).close(terms=features + 2 * cells)

    yield sample(3, 5, 7)
    yield sample(2, 4, 8)
    yield sample(LONG[2], 1, 1)
    yield sample(3, 5, 7, b_c=(6,)).raises()
