# SPDX-License-Identifier: GPL-3.0-or-later
"""Oracle cases for element-wise functions, reductions and selection."""

import math

import torch
import torch.nn.functional as F
from cases import Arguments, Generator, add_case, add_definition

# Functions of one tensor
add_case(
    "abs neg sign sgn floor ceil trunc frac round square exp expm1 exp2 sin cos tan sinh cosh tanh atan "
    "asinh erf erfc sinc deg2rad rad2deg relu relu6 sigmoid logsigmoid silu mish hardswish selu softsign "
    "tanhshrink gelu elu celu softplus leaky_relu hardtanh hardshrink softshrink rrelu",
    lambda g: dict(input=g.tensor()),
)
# PyTorch's float64 gradient of hardsigmoid uses a float32 constant.
add_case("hardsigmoid", lambda g: dict(input=g.constant() if g.dtype == torch.float64 else g.tensor()))
add_case("abs sign relu sinc silu elu leaky_relu hardtanh round", lambda g: dict(input=g.tied()))
add_case("sqrt rsqrt log log2 log10 log1p lgamma", lambda g: dict(input=g.uniform(0.01, 1.2)))
add_case("lgamma digamma", lambda g: dict(input=g.pick(g.uniform(0.5, 3), g.uniform(3, 40), g.uniform(-0.8, -0.6))))
add_case("asin acos atanh erfinv", lambda g: dict(input=g.uniform(-0.99, 0.99)))
add_case("reciprocal acosh", lambda g: dict(input=g.uniform(1.05, 9)))
add_case("abs neg square sqrt exp sign bitwise_not logical_not", lambda g: dict(input=g.integers(0, 10)))
add_case("bitwise_not", lambda g: dict(input=g.pick(g.mask(), g.integers())))
add_case(
    "isnan isinf isfinite isposinf isneginf isreal signbit logical_not nan_to_num relu exp tanh sigmoid abs",
    lambda g: dict(input=g.special()),
)
add_case("nan_to_num", lambda g: dict(input=g.special().requires_grad_(), nan=0.1, posinf=g.number(), neginf=-3.0))
add_case("round", lambda g: dict(input=g.tensor(), decimals=g.integer(-1, 2)))
add_case("logit", lambda g: dict(input=g.uniform(0.05, 0.95), eps=g.pick(None, 0.125)))
add_case("gelu", lambda g: dict(input=g.tensor(), approximate="tanh"))
add_case("gelu_tanh", lambda g: dict(input=g.tensor()), lambda input: F.gelu(input, approximate="tanh"))
add_case("elu celu", lambda g: dict(input=g.tensor(), alpha=g.pick(0.5, 2.0)))
add_case("softplus", lambda g: dict(input=g.tensor(), beta=g.pick(0.5, 2.0), threshold=g.pick(2, 20)))
add_case("leaky_relu", lambda g: dict(input=g.tensor(), negative_slope=g.number()))
add_case("hardtanh", lambda g: dict(input=g.tensor(), min_val=-0.75, max_val=1.5))
add_case("threshold", lambda g: dict(input=g.tensor(), threshold=g.number(), value=g.number()))
add_case("hardshrink softshrink", lambda g: dict(input=g.tensor(), lambd=g.number(0, 1)))
add_case("prelu", lambda g: dict(input=g.tensor(), weight=g.tensor(g.pick(1, g.shape[1]))))
add_case("glu", lambda g: dict(input=g.tensor(2, 4, 6), dim=g.axis()))
add_case("softmax log_softmax softmin", lambda g: dict(input=g.tensor(), dim=g.pick(None, g.axis(), g.axis())))
add_case("softmax log_softmax", lambda g: dict(input=g.tensor(), dim=-1, dtype=torch.float64))
add_case(
    "softmax_backward_data",
    lambda g: dict(grad_output=g.constant(), output=g.constant().softmax(-1), dim=-1, input_dtype=g.dtype),
    lambda **arguments: torch._softmax_backward_data(*arguments.values()),
)

# Functions of several operands
add_case("add sub mul div eq ne lt le gt ge", lambda g: dict(input=g.tensor(), other=g.operand()))
add_case("add sub", lambda g: dict(input=g.broadcast(), other=g.operand(), alpha=g.number()))
add_case("div", lambda g: dict(input=g.number(), other=g.tensor()), lambda input, other: input / other)
add_case("sub", lambda g: dict(input=g.number(), other=g.tensor()), lambda input, other: input - other)
add_case("div", lambda g: dict(input=g.constant(), other=g.operand(), rounding_mode=g.pick("floor", "trunc")))
add_case("div", lambda g: dict(input=g.integers(), other=g.integers(1, 9), rounding_mode=g.pick("floor", "trunc")))
add_case("remainder fmod", lambda g: dict(input=g.tensor(), other=g.pick(g.uniform(0.5, 2), -0.3, 2)))
add_case("floor_divide", lambda g: dict(input=g.constant(), other=g.pick(g.constant(), -0.3, 2)))
add_case(
    "add sub mul div remainder fmod floor_divide gcd lcm bitwise_and bitwise_or bitwise_xor maximum minimum lt eq",
    lambda g: dict(input=g.integers(-11, 11), other=g.integers(1, 11)),
)
add_case("add sub mul", lambda g: dict(input=g.integers(), other=g.pick(g.integers(0, 100), 3, 0.1)))
add_case(
    "add mul bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor",
    lambda g: dict(input=g.mask(), other=g.mask()),
)
add_case("bitwise_left_shift bitwise_right_shift", lambda g: dict(input=g.integers(), other=g.integers(0, 7)))
add_case("atan2 hypot logaddexp logaddexp2 copysign", lambda g: dict(input=g.tensor(), other=g.broadcast()))
add_case("maximum minimum fmax fmin max min eq le logical_xor", lambda g: dict(input=g.tied(), other=g.tied()))
add_case("maximum minimum fmax fmin ne ge add mul", lambda g: dict(input=g.special(), other=g.special()))
add_case("xlogy", lambda g: dict(input=g.tied(), other=g.uniform(0.1, 3)))
add_case("ldexp", lambda g: dict(input=g.constant(), other=g.integers(-4, 4)))
add_case("heaviside", lambda g: dict(input=g.tied().detach(), values=g.constant()))
add_case("pow float_power", lambda g: dict(input=g.uniform(0.2, 3), exponent=g.pick(g.broadcast(), 2, -0.5, 1.3, 0)))
add_case("pow", lambda g: dict(input=g.pick(g.tensor(), g.integers(-5, 5)), exponent=g.integer(1, 3)))
add_case("pow", lambda g: dict(input=g.number(0.5, 9), exponent=g.tensor()))
add_case(
    "addcmul addcdiv",
    lambda g: dict(input=g.tensor(), tensor1=g.broadcast(), tensor2=g.uniform(0.3, 2), value=g.number()),
)
add_case("lerp", lambda g: dict(input=g.tensor(), end=g.broadcast(), weight=g.pick(g.tensor(), g.number(0, 1))))
add_case("clamp", lambda g: dict(input=g.tied(), min=g.pick(None, -1, -0.3), max=g.pick(1, 0.7)))
add_case("clamp", lambda g: dict(input=g.tensor(), min=g.uniform(-1, -0.1), max=g.uniform(0.1, 1)))
add_case("clamp_min", lambda g: dict(input=g.special(), min=g.number()))
add_case("clamp_max", lambda g: dict(input=g.pick(g.tensor(), g.integers()), max=g.number()))
add_case(
    "isclose allclose",
    lambda g: dict(input=g.special(), other=g.special(), rtol=0.5, atol=g.pick(0.25, 99), equal_nan=g.flag()),
)
add_case("equal", lambda g: dict(input=g.pick(g.mask(1), g.mask(2)), other=g.mask(1)))
add_case("is_nonzero", lambda g: dict(input=g.mask(1, 1)))
add_definition(
    "add_relu", lambda g: dict(input=g.tensor(), other=g.tensor()), lambda input, other: F.relu(input + other)
)

# The `_foreach_` forms
add_case("sqrt neg exp", lambda g: dict(input=[g.uniform(1, 2), g.uniform(1, 2, 3)]), is_foreach=True)
add_case(
    "add mul div",
    lambda g: dict(input=[g.tensor(), g.tensor(3)], other=g.pick([g.tensor(), g.tensor(3)], [0.3, 2.0], 0.7)),
    is_foreach=True,
)
add_case(
    "addcmul addcdiv",
    lambda g: dict(
        **{name: [g.constant(), g.constant(3)] for name in ("input", "tensor1", "tensor2")},
        value=g.pick(0.1, [0.1, -2.0], torch.tensor([0.5, 3.0])),
    ),
    is_foreach=True,
)
add_case("lerp", lambda g: dict(input=[g.tensor()], end=[g.tensor()], weight=0.1), is_foreach=True)
add_case("norm", lambda g: dict(input=[g.tensor(), g.tensor(3)], p=g.pick(1, 2, math.inf)), is_foreach=True)


def make_reduction(g: Generator, values: torch.Tensor) -> Arguments:
    return dict(input=values, dim=g.pick(g.axis(), [0, -1], [1, 2]), keepdim=g.flag())


def make_axis_reduction(g: Generator, values: torch.Tensor) -> Arguments:
    return dict(input=values, dim=g.axis(), keepdim=g.flag())


# Reductions
add_case("sum mean nansum nanmean logsumexp var std var_mean std_mean", lambda g: make_reduction(g, g.tensor()))
add_case("amax amin", lambda g: make_reduction(g, g.pick(g.tied(), g.special())))
add_case("nansum nanmean logsumexp", lambda g: make_reduction(g, g.special()))
add_case("sum any all", lambda g: make_reduction(g, g.pick(g.mask(), g.integers(-1, 2))))
add_case("sum mean var std max min median nanmedian argmax argmin any all norm", lambda g: dict(input=g.tied()))
add_case("sum", lambda g: dict(input=g.pick(g.tensor(), g.integers()), dtype=torch.float64))
add_case("count_nonzero", lambda g: dict(input=g.tied(), dim=g.pick(None, g.axis())))
add_case("prod", lambda g: make_axis_reduction(g, g.pick(g.tensor(), g.tied(), g.integers(-3, 3))))
add_case("aminmax", lambda g: make_axis_reduction(g, g.constant()))
add_case("var std", lambda g: dict(input=g.tensor(), dim=g.axis(), correction=g.pick(0, 1)))
add_case("var std", lambda g: dict(input=g.tensor(), dim=g.axis(), unbiased=g.flag()))
add_case("cumsum cumprod", lambda g: dict(input=g.pick(g.tensor(), g.tied(), g.integers(-3, 3)), dim=g.axis()))
add_case("logcumsumexp", lambda g: dict(input=g.tensor(), dim=g.axis()))
add_case("diff", lambda g: dict(input=g.tensor(), n=g.integer(1, 2), dim=g.axis(), prepend=g.pick(None, g.tensor())))
add_case("diff", lambda g: dict(input=g.pick(g.mask(), g.integers()), dim=g.axis()))
add_case("trace", lambda g: dict(input=g.tensor(*g.sizes(2))))
add_case("sum_to_size", lambda g: dict(input=g.tensor(), size=list(g.broadcast().shape)))
add_case("norm", lambda g: dict(**make_reduction(g, g.tensor()), p=g.pick(1, 2, 3, "fro", math.inf)))
add_case("linalg_vector_norm", lambda g: dict(**make_reduction(g, g.tied()), ord=g.pick(0, 1, 2, 1.5, math.inf)))
add_case("linalg_norm", lambda g: dict(**make_reduction(g, g.tensor()), ord=g.pick(None, 1, -1, math.inf)))
add_case("linalg_matrix_norm", lambda g: dict(input=g.tensor(), ord=g.pick("fro", 1, -math.inf), keepdim=g.flag()))
add_case("frobenius_norm", lambda g: make_reduction(g, g.tensor()))
add_case("dist", lambda g: dict(input=g.tensor(), other=g.broadcast(), p=g.pick(1, 2, 3)))
add_case("pairwise_distance", lambda g: dict(x1=g.tensor(), x2=g.tensor(), p=g.pick(2.0, 3.0), keepdim=g.flag()))
add_case("cdist", lambda g: dict(x1=g.constant(2, g.pick(3, 30), 4), x2=g.constant(5, 4), p=g.pick(1.0, 2.0, 2.0)))
add_case("norm_except_dim", lambda g: dict(v=g.tensor(), pow=2, dim=g.integer(-1, 2)))
add_case(
    "trapz cumulative_trapezoid",
    lambda g: dict(y=g.constant(), **g.pick({"x": g.constant()}, {"dx": 0.3}), dim=g.axis()),
)
add_case("cov", lambda g: dict(input=g.tensor(*g.sizes(g.integer(1, 2))), correction=g.integer(0, 1)))
add_case("corrcoef", lambda g: dict(input=g.constant(3, 9)))
add_case("pdist", lambda g: dict(input=g.tensor(*g.sizes(2)), p=g.pick(1.0, 2.0, 3.0)))

# Selection
add_case("max min argmax argmin median nanmedian", lambda g: make_axis_reduction(g, g.pick(g.tied(), g.special())))
add_case("kthvalue", lambda g: dict(**make_axis_reduction(g, g.tied()), k=g.integer(1, 2)))
add_case(
    "sort argsort",
    lambda g: dict(input=g.pick(g.tied(3, 40, 2), g.special()), dim=g.axis(), descending=g.flag(), stable=g.flag()),
)
add_case("topk", lambda g: dict(input=g.tied(9, 40), k=g.integer(0, 9), dim=-1, largest=g.flag(), sorted=g.flag()))
add_case("topk", lambda g: dict(input=g.special(), k=2, dim=g.axis()))
add_case("cummax cummin", lambda g: dict(input=g.pick(g.tied(), g.special()), dim=g.axis()))
add_case("msort", lambda g: dict(input=g.constant()))
add_case(
    "quantile",
    lambda g: dict(
        input=torch.randn(g.shape, dtype=torch.promote_types(g.dtype, torch.float32), requires_grad=True),
        q=g.number(0, 1),
        dim=g.pick(None, g.axis()),
        keepdim=g.flag(),
    ),
)
add_case(
    "searchsorted",
    lambda g: dict(sorted_sequence=g.tied().detach().sort().values, values=g.tied().detach(), right=g.flag()),
    lambda sorted_sequence, values, right: torch.searchsorted(sorted_sequence, values, right=right),
)
add_case("bucketize", lambda g: dict(input=g.tied(), boundaries=g.tied(5).detach().sort().values, right=g.flag()))
add_case("bincount", lambda g: dict(input=g.indices(6, 20), weights=g.pick(None, g.constant(20)), minlength=8))
add_case("histc", lambda g: dict(input=g.tied().detach(), bins=g.pick(4, 8), min=-2, max=2))
add_case("isin", lambda g: dict(elements=g.integers(0, 9), test_elements=g.indices(9, 3), invert=g.flag()))
add_case(
    "unique unique_consecutive",
    lambda g: dict(input=g.integers(0, 4), return_inverse=g.flag(), return_counts=g.flag()),
)
