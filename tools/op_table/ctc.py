"""Connectionist temporal classification. plugin/primitives/sequences/ctc.cc has the method."""

from tools.op_table.rows import SINGLE, Formula, Op, Row

LABELS = ["labels_indices", "labels_values", "sequence_length"]

ROWS: list[Row] = [
    Op("CTCLoss", "ctc_loss", SINGLE, host=LABELS),
    Op("CTCLossV2", "ctc_loss", host=LABELS),
    Formula(
        "CTCStep",
        "own + (integer(0) == first_step ? start"
        " : log_add(log_add(same + stay, near), far + skip))",
        ("own", "same", "near", "far", "start", "stay", "skip", "first_step:int32"),
        SINGLE,
    ),
    Formula(
        "CTCTotal",
        "length == 0 ? 0 : -log_add(blank, label)",
        ("blank", "label", "length:int32"),
        SINGLE,
    ),
    # The share of all paths that are in this state at this step.
    Formula(
        "CTCShare",
        "from_start == -infinity() || from_end == -infinity() || loss == infinity() ? 0"
        " : exponential((from_start - own) + from_end + loss)",
        ("from_start", "from_end", "own", "loss"),
        SINGLE,
    ),
    Formula(
        "CTCGradient",
        "time < length ? exponential(log_chance) - share : 0",
        ("log_chance", "share", "time:int32", "length:int32"),
        SINGLE,
    ),
]
