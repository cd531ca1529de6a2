"""The block LSTM and GRU cells, and the plugin's own ops for whole layers."""

from tools.op_table.rows import FLOATS, IEEE_FLOATS, SINGLE, Formula, Op, Row

LSTM: list[Row] = [
    Op("LSTMBlockCell", "lstm", IEEE_FLOATS),
    Op("LSTMBlockCellGrad", "lstm_gradient", IEEE_FLOATS),
    Op("BlockLSTM", "lstm", IEEE_FLOATS, host=["seq_len_max"]),
    Op("BlockLSTMV2", "lstm", IEEE_FLOATS, host=["seq_len_max"]),
    Op("BlockLSTMGrad", "lstm_gradient", IEEE_FLOATS, host=["seq_len_max"]),
    Op("BlockLSTMGradV2", "lstm_gradient", IEEE_FLOATS, host=["seq_len_max"]),
    Formula(
        "LSTMCell",
        """
        float forget_bias = scalar(0), limit = scalar(1);
        bool peeps = integer(2) != 0;
        i = sigmoid(i_sum + (peeps ? previous * wci : 0));
        f = sigmoid(f_sum + forget_bias + (peeps ? previous * wcf : 0));
        ci = hyperbolic_tangent(c_sum);
        cs = i * ci + f * previous;
        if (limit > 0) cs = maximum(minimum(cs, limit), -limit);
        o = sigmoid(o_sum + (peeps ? cs * wco : 0));
        co = hyperbolic_tangent(cs);
        h = o * co;
        """,
        ("i_sum", "c_sum", "f_sum", "o_sum", "previous", "wci", "wcf", "wco"),
        IEEE_FLOATS,
        ("i", "cs", "f", "o", "ci", "co", "h"),
    ),
    Formula(
        "LSTMOutputGrad",
        """
        d_h += carried_h;
        d_o = d_h * co * o * (1 - o);
        d_state = d_cs + carried_cs + d_h * o * (1 - co * co) + (integer(0) != 0 ? d_o * wco : 0);
        """,
        ("o", "co", "d_h", "carried_h", "d_cs", "carried_cs", "wco"),
        IEEE_FLOATS,
        ("d_o", "d_state"),
    ),
    Formula(
        "LSTMStateGrad",
        """
        d_i = d_state * ci * i * (1 - i);
        d_c = d_state * i * (1 - ci * ci);
        d_f = d_state * previous * f * (1 - f);
        d_previous = d_state * f + (integer(0) != 0 ? d_i * wci + d_f * wcf : 0);
        """,
        ("d_state", "i", "f", "ci", "previous", "wci", "wcf"),
        IEEE_FLOATS,
        ("d_i", "d_c", "d_f", "d_previous"),
    ),
]

GRU: list[Row] = [
    Op("GRUBlockCell", "gru_cell", SINGLE),
    Op("GRUBlockCellGrad", "gru_cell_gradient", SINGLE),
    Formula(
        "GRUGates",
        "r = sigmoid(r_sum + r_bias); u = sigmoid(u_sum + u_bias); recalled = r * previous;",
        ("r_sum", "r_bias", "u_sum", "u_bias", "previous"),
        SINGLE,
        ("r", "u", "recalled"),
    ),
    Formula(
        "GRUOutput",
        "c = hyperbolic_tangent(c_sum + c_bias); h = c + u * (previous - c);",
        ("c_sum", "c_bias", "u", "previous"),
        SINGLE,
        ("c", "h"),
    ),
    Formula(
        "GRUOutputGrad",
        "d_c = d_h * (1 - u) * (1 - c * c); d_u = d_h * (previous - c) * u * (1 - u);",
        ("d_h", "u", "c", "previous"),
        SINGLE,
        ("d_c", "d_u"),
    ),
    Formula(
        "GRUResetGrad",
        "d_r = d_recalled * previous * r * (1 - r); d_previous = d_recalled * r + d_h * u;",
        ("d_recalled", "r", "previous", "d_h", "u"),
        SINGLE,
        ("d_r", "d_previous"),
    ),
]

LAYERS: list[Row] = [
    Op("_DmlRecurrent", "recurrent_layer", FLOATS),
    Op("_DmlRecurrentInference", "recurrent_inference", FLOATS),
    Op("_DmlRecurrentGrad", "recurrent_layer_gradient", FLOATS),
]

ROWS = LSTM + GRU + LAYERS
