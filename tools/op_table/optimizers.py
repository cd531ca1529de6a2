"""Dense optimizer steps. Each is one formula, which updates the weights `x` and their slots."""

from tools.op_table.rows import DOUBLE, FLOATS, IEEE_FLOATS, SINGLE, Formula, Op, Row

# As on the CPU.
FEWER_TYPES = {"AdaMax": IEEE_FLOATS, "ProximalAdagrad": SINGLE, "ProximalGradientDescent": SINGLE}


def optimizer(name: str, state: str, arguments: str, step: str, valid: str = "") -> list[Row]:
    """`state` and `arguments` name the op's inputs in order. `g` is the gradient.

    `option` is the op's flag, if it has one. A step that is not `valid` changes nothing.
    """
    variables = state.split()
    body = [
        "bool option = integer(0) != 0;",
        f"if ({valid}) {{ {step} }} else {{ fault(); }}" if valid else step,
        *(f"new_{each} = {each};" for each in variables),
    ]
    outputs = [f"new_{each}" for each in variables]
    kernel = "apply_checked_step" if valid else "apply_step"
    kinds = ["Resource"] if name in ("AdamWithAmsgrad", "KerasMomentum") else ["Resource", ""]
    types = FEWER_TYPES.get(name, FLOATS) + DOUBLE
    inputs = variables + arguments.split()
    return [
        Formula(f"Apply{name}", "\n".join(body), inputs, types, outputs),
        *(Op(f"{kind}Apply{name}", kernel, types) for kind in kinds),
    ]


ADAM = """
    V rate = divide(lr * square_root(1 - beta2_power), 1 - beta1_power);
    m += (g - m) * (1 - beta1);
    v += (g * g - v) * (1 - beta2);
"""
ADAM_ARGUMENTS = "beta1_power beta2_power lr beta1 beta2 epsilon g"
SIGNS = """
    m = m * beta + g * (1 - beta);
    V agreement = is_nan(g) || is_nan(m) ? not_a_number() : V(sign(g) * sign(m));
"""
# With the option, `z` is kept multiplied by the learning rate.
FTRL = """
    V before = lr_power == -0.5 ? square_root(n) : power(n, -lr_power);
    n += g * g;
    V after = lr_power == -0.5 ? square_root(n) : power(n, -lr_power);
    V scale = option ? lr : 1, divisor = option ? 1 : lr;
    z += (g + {shrinkage}) * scale - divide(after - before, divisor) * x;
    V curvature = divide(after, divisor) + 2 * l2 * scale;
    x = abs(z) > l1 * scale ? divide(copy_sign(l1 * scale, z) - z, curvature) : 0;
"""
PROXIMAL = """
    x -= g * rate;
    if (l1 > 0) x = copy_sign(maximum(abs(x) - rate * l1, V(0)), x);
    x = divide(x, 1 + l2 * rate);
"""

ROWS: list[Row] = [
    *optimizer("GradientDescent", "x", "lr g", "x -= g * lr;"),
    *optimizer(
        "Momentum",
        "x m",
        "lr g momentum",
        "m = m * momentum + g; x -= option ? g * lr + m * momentum * lr : m * lr;",
    ),
    *optimizer(
        "KerasMomentum",
        "x m",
        "lr g momentum",
        "m = m * momentum - g * lr; x += option ? m * momentum - g * lr : m;",
    ),
    *optimizer(
        "Adagrad", "x n", "lr g", "if (option) n += g * g; x -= g * lr * divide(1, square_root(n));"
    ),
    *optimizer(
        "AdagradV2",
        "x n",
        "lr epsilon g",
        "if (option) n += g * g; x -= divide(g * lr, square_root(n) + epsilon);",
    ),
    *optimizer(
        "Adadelta",
        "x v moved",
        "lr rho epsilon g",
        """
        v = v * rho + g * g * (1 - rho);
        V change = divide(square_root(moved + epsilon), square_root(v + epsilon)) * g;
        x -= change * lr;
        moved = moved * rho + change * change * (1 - rho);
        """,
    ),
    *optimizer(
        "Adam",
        "x m v",
        ADAM_ARGUMENTS,
        ADAM + "x -= divide((option ? g * (1 - beta1) + beta1 * m : m) * rate, "
        "square_root(v) + epsilon);",
    ),
    *optimizer(
        "AdamWithAmsgrad",
        "x m v peak",
        ADAM_ARGUMENTS,
        ADAM + "peak = maximum(peak, v); x -= divide(m * rate, square_root(peak) + epsilon);",
    ),
    *optimizer(
        "AdaMax",
        "x m v",
        "beta1_power lr beta1 beta2 epsilon g",
        """
        m += (g - m) * (1 - beta1);
        v = maximum(beta2 * v, abs(g));
        x -= divide(lr, 1 - beta1_power) * divide(m, v + epsilon);
        """,
    ),
    *optimizer(
        "RMSProp",
        "x v m",
        "lr rho momentum epsilon g",
        """
        v += (g * g - v) * (1 - rho);
        m = m * momentum + divide(g * lr, square_root(v + epsilon));
        x -= m;
        """,
    ),
    *optimizer(
        "CenteredRMSProp",
        "x mean v m",
        "lr rho momentum epsilon g",
        """
        v += (g * g - v) * (1 - rho);
        mean += (g - mean) * (1 - rho);
        m = m * momentum + divide(g * lr, square_root(v - mean * mean + epsilon));
        x -= m;
        """,
    ),
    *optimizer(
        "AddSign",
        "x m",
        "lr alpha decay beta g",
        SIGNS + "x -= lr * (alpha + decay * agreement) * g;",
    ),
    *optimizer(
        "PowerSign",
        "x m",
        "lr log_base decay beta g",
        SIGNS + "x -= lr * exponential(log_base * decay * agreement) * g;",
    ),
    *optimizer("Ftrl", "x n z", "g lr l1 l2 lr_power", FTRL.format(shrinkage="0")),
    *optimizer(
        "FtrlV2",
        "x n z",
        "g lr l1 l2 shrinkage lr_power",
        FTRL.format(shrinkage="2 * shrinkage * x"),
    ),
    *optimizer("ProximalGradientDescent", "x", "rate l1 l2 g", PROXIMAL),
    *optimizer(
        "ProximalAdagrad",
        "x n",
        "lr l1 l2 g",
        "n += g * g; V rate = divide(lr, square_root(n));" + PROXIMAL,
        "lr > 0 && l1 >= 0 && l2 >= 0",
    ),
]
