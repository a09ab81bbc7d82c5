# SPDX-License-Identifier: GPL-3.0-or-later
"""Oracle cases for indexing, data movement, casts and creation."""

from typing import Any

import torch
from cases import Arguments, Generator, add_case


def make_subscript(g: Generator) -> Any:
    """Indexes `g.shape` without repeating an element."""
    pair, whole = torch.tensor([-1, 0]), slice(None)
    return g.pick(
        -1,
        slice(1, None, 2),
        g.mask(),
        g.mask(*g.shape[:2]),
        (Ellipsis, slice(-9, -1)),
        (whole, None, 1),
        (pair, whole, pair),
        (whole, pair[:, None], pair),
        (0, whole, pair),
        (Ellipsis, g.mask(g.shape[2])),
        (whole, [1, 0]),
    )


def make_scatter(g: Generator, **options: Any) -> Arguments:
    axis = g.axis()
    index = torch.rand(g.shape).argsort(axis)[:2, :2]
    return dict(input=g.tensor(), dim=axis, index=index, src=g.tensor(*index.shape), **options)


def make_slice_update(g: Generator, index: torch.Tensor, **options: Any) -> Arguments:
    return dict(input=g.tensor(3, 5, 2), dim=g.pick(1, -2), index=index, source=g.tensor(3, len(index), 2), **options)


def fill_diagonal(input: torch.Tensor, fill_value: float) -> torch.Tensor:
    return input.clone().fill_diagonal_(fill_value)


add_case(
    "getitem " * 3, lambda g: dict(input=g.tensor(), indices=make_subscript(g)), lambda input, indices: input[indices]
)
add_case(
    "setitem " * 3,
    lambda g: dict(input=g.constant(), indices=make_subscript(g), value=g.pick(g.number(), g.constant(1))),
    lambda input, indices, value: input.__setitem__(indices, value),
)
add_case(
    "index_put", lambda g: dict(input=g.tensor(4, 3), indices=[g.indices(4, 9)], values=g.tensor(9, 3), accumulate=True)
)
add_case("index_put", lambda g: dict(input=g.tensor(), indices=[g.mask()], values=g.tensor(1)))
add_case("put", lambda g: dict(input=g.tensor(), index=g.indices(8, 5), source=g.tensor(5), accumulate=True))
add_case("gather", lambda g: dict(input=g.tensor(), dim=g.axis(), index=g.indices(2, 2, 1, 2)))
add_case("scatter scatter_add", make_scatter)
add_case("scatter", lambda g: {**make_scatter(g), "src": g.number()})
add_case("scatter_add", lambda g: dict(input=g.tensor(3, 4), dim=0, index=g.indices(3, 9, 4), src=g.tensor(9, 4)))
add_case("scatter_reduce", lambda g: make_scatter(g, reduce="sum"))
add_case("index_add", lambda g: make_slice_update(g, g.indices(5, 9), alpha=g.pick(1, -0.3)))
add_case("index_copy", lambda g: make_slice_update(g, torch.randperm(5)[:3]))
add_case("index_fill", lambda g: dict(input=g.tensor(), dim=g.axis(), index=g.indices(2, 2) - 1, value=g.number()))
add_case("index_select", lambda g: dict(input=g.tensor(), dim=g.axis(), index=g.indices(2, 5)))
add_case("take", lambda g: dict(input=g.tensor(), index=g.indices(16, 2, 3) - 8))
add_case("take_along_dim", lambda g: dict(input=g.tensor(), indices=g.indices(2, 1, 1, 4), dim=g.pick(None, -1)))
add_case("masked_fill", lambda g: dict(input=g.tensor(), mask=g.mask(*g.shape[1:]), value=g.pick(0.1, -torch.inf)))
add_case("masked_select", lambda g: dict(input=g.broadcast(), mask=g.mask()))
add_case("masked_scatter", lambda g: dict(input=g.tensor(), mask=g.mask(g.shape[2]), source=g.tensor(250)))
add_case("where", lambda g: dict(condition=g.mask(), input=g.tensor(), other=g.operand()))
add_case("where", lambda g: dict(condition=g.mask()))
add_case("nonzero", lambda g: dict(input=g.tied(), as_tuple=g.flag()))
add_case("argwhere", lambda g: dict(input=g.mask()))
add_case("one_hot", lambda g: dict(input=g.indices(5, 2, 3), num_classes=g.pick(-1, 7)))
add_case("embedding", lambda g: dict(input=g.indices(5, 3, 9), weight=g.tensor(5, 4), padding_idx=g.pick(None, 0, -2)))
add_case(
    "embedding_bag",
    lambda g: dict(
        **g.pick(dict(input=g.indices(5, 3, 4)), dict(input=g.indices(5, 9), offsets=torch.tensor([0, 3, 3, 7]))),
        weight=g.tensor(5, 4),
        mode=g.pick("mean", "sum"),
        padding_idx=g.pick(None, 2),
    ),
)
add_case(
    "slice",
    lambda g: dict(input=g.tensor(), dim=g.axis(), start=g.integer(-3, 1), end=g.pick(None, -1, 99), step=2),
    lambda **arguments: torch.ops.aten.slice(*arguments.values()),
)
add_case("slice_scatter", lambda g: dict(input=g.tensor(3, 6), src=g.tensor(3, 2), dim=1, start=1, end=5, step=2))
add_case("select_scatter", lambda g: dict(input=g.tensor(3, 6), src=g.tensor(3), dim=1, index=g.integer(-6, 5)))
add_case("diagonal_scatter", lambda g: dict(input=g.tensor(4, 4), src=g.tensor(3), offset=g.pick(-1, 1)))
add_case("fill_diagonal", lambda g: dict(input=g.tensor(*g.sizes(2)), fill_value=0.1), fill_diagonal)

# Views and permutations
add_case(
    "contiguous clone detach adjoint flipud fliplr flatten squeeze tril triu zeros_like ones_like",
    lambda g: dict(input=g.tensor()),
)
add_case("identity", lambda g: dict(input=g.tensor()), torch.positive)
add_case("t atleast_1d atleast_2d atleast_3d diagflat diag", lambda g: dict(input=g.tensor(*g.sizes(g.integer(1, 2)))))
add_case("reshape", lambda g: dict(input=g.tensor(), shape=g.pick([-1], [g.shape[2], -1], [1, -1, g.shape[0]])))
add_case("reshape_as", lambda g: dict(input=g.tensor(), other=g.constant(*reversed(g.shape))))
add_case("flatten", lambda g: dict(input=g.tensor(), start_dim=g.integer(0, 1), end_dim=g.integer(-2, -1)))
add_case("unflatten", lambda g: dict(input=g.tensor(2, 6), dim=-1, sizes=g.pick([2, 3], [-1, 2])))
add_case("squeeze unsqueeze unbind", lambda g: dict(input=g.tensor(*g.sizes(3, 1, 2)), dim=g.axis()))
add_case("expand", lambda g: dict(input=g.tensor(3, 1), size=[2, g.pick(3, -1), 4]))
add_case("expand_as", lambda g: dict(input=g.broadcast(), other=g.constant()))
add_case(
    "broadcast_tensors",
    lambda g: dict(tensors=[g.broadcast(), g.broadcast()]),
    lambda tensors: torch.broadcast_tensors(*tensors),
)
add_case("select", lambda g: dict(input=g.tensor(), dim=g.axis(), index=g.integer(-2, 1)))
add_case("narrow", lambda g: dict(input=g.tensor(), dim=g.axis(), start=g.pick(0, -2), length=g.integer(0, 2)))
add_case(
    "unfold",
    lambda g: dict(input=g.tensor(), dimension=g.axis(), size=2, step=g.integer(1, 3)),
    lambda **arguments: torch.Tensor.unfold(*arguments.values()),
)
add_case("diagonal diag_embed", lambda g: dict(input=g.tensor(), offset=g.integer(-2, 2), dim1=g.pick(0, -1), dim2=1))
add_case("tril triu", lambda g: dict(input=g.tensor(), diagonal=g.integer(-3, 3)))
add_case("permute", lambda g: dict(input=g.tensor(), dims=g.random.sample([0, 1, -1], 3)))
add_case("transpose", lambda g: dict(input=g.tensor(), dim0=g.axis(), dim1=g.axis()))
add_case("movedim", lambda g: dict(input=g.tensor(), source=[0, -1], destination=g.random.sample([0, 1, 2], 2)))
add_case("flip", lambda g: dict(input=g.tensor(), dims=g.pick([0], [1, -1])))
add_case("roll", lambda g: dict(input=g.tensor(), **g.pick(dict(shifts=5), dict(shifts=[1, -7], dims=[0, 2]))))
add_case("rot90", lambda g: dict(input=g.tensor(), k=g.integer(-5, 5), dims=g.pick([0, 1], [2, 0])))
add_case("pixel_shuffle", lambda g: dict(input=g.tensor(2, 8, 3, 5), upscale_factor=2))
add_case("pixel_unshuffle", lambda g: dict(input=g.tensor(2, 3, 4, 6), downscale_factor=2))
add_case("channel_shuffle", lambda g: dict(input=g.tensor(2, 6, 2, 2), groups=g.integer(2, 3)))

# Joining, splitting, repetition and padding
add_case("cat stack", lambda g: dict(tensors=[g.tensor(), g.tensor(), g.tensor()], dim=g.axis()))
add_case("cat", lambda g: dict(tensors=[g.constant(0), g.tensor(), g.integers()], dim=g.axis()))
add_case(
    "hstack vstack dstack column_stack",
    lambda g: dict(tensors=[g.tensor(*g.shape[: g.shape[0] % 3 + 1]) for _ in "ab"]),
)
add_case("split", lambda g: dict(input=g.tensor(2, 7), split_size_or_sections=g.pick(3, [2, 0, 5]), dim=1))
add_case("chunk", lambda g: dict(input=g.tensor(), chunks=g.integer(1, 4), dim=g.axis()))
add_case("tensor_split", lambda g: dict(input=g.tensor(), indices_or_sections=g.pick(3, [1, 4]), dim=g.axis()))
add_case("hsplit vsplit dsplit", lambda g: dict(input=g.tensor(4, 2, 6), **g.pick({"sections": 2}, {"indices": [1]})))
add_case("repeat", lambda g: dict(input=g.tensor(), repeats=g.sizes(g.integer(3, 4), 1, 3)))
add_case("tile", lambda g: dict(input=g.tensor(), dims=g.sizes(g.integer(1, 4), 1, 3)))
add_case("repeat_interleave", lambda g: dict(input=g.tensor(), repeats=2, dim=g.pick(None, g.axis())))
add_case("repeat_interleave", lambda g: dict(input=g.tensor(), repeats=g.indices(3, g.shape[1]), dim=1))
add_case("pad constant_pad_nd", lambda g: dict(input=g.tensor(), pad=g.sizes(2 * g.integer(1, 3), -1, 2), value=0.1))
add_case(
    "pad",
    lambda g: dict(input=g.tensor(2, 2, 4, 5), pad=g.sizes(4, 0, 3), mode=g.pick("reflect", "replicate")),
)
add_case("pad", lambda g: dict(input=g.constant(2, 2, 4, 5), pad=g.sizes(4, 0, 3), mode="circular"))

# Casts and creation
FLOAT_DTYPES = [torch.float64, torch.float32, torch.bfloat16, torch.float16, torch.float8_e4m3fn, torch.float8_e5m2]
add_case("to " * 2, lambda g: dict(input=g.pick(g.constant(), g.integers()), dtype=g.pick(*FLOAT_DTYPES)))
add_case("to", lambda g: dict(input=g.tensor(), dtype=g.pick(*FLOAT_DTYPES[:4])))
add_case(
    "to_integer",
    lambda g: dict(input=g.pick(g.constant(), g.integers(0, 99).long() * 9), dtype=g.pick(torch.int8, torch.bool)),
    lambda input, dtype: input.to(dtype),
)
add_case("copy", lambda g: dict(input=g.constant(), src=g.broadcast()), lambda input, src: input.clone().copy_(src))
add_case("zero", lambda g: dict(input=g.constant()), lambda input: input.clone().zero_())
add_case("fill", lambda g: dict(input=g.constant(), value=g.number()))
add_case("full_like", lambda g: dict(input=g.pick(g.constant(), g.integers()), fill_value=g.number(0, 9)))
add_case("zeros ones", lambda g: dict(size=g.shape, dtype=g.pick(None, g.dtype, torch.int32)))
add_case("full", lambda g: dict(size=g.shape, fill_value=g.pick(0.1, 3, True), dtype=g.pick(None, g.dtype)))
add_case("scalar_tensor", lambda g: dict(s=g.number(), dtype=g.dtype))
add_case(
    "hann_window hamming_window blackman_window",
    lambda g: dict(window_length=g.integer(1, 9), periodic=g.flag(), dtype=g.dtype),
)
add_case("tril_indices triu_indices", lambda g: dict(row=g.integer(1, 4), col=g.integer(1, 4), offset=g.integer(-2, 2)))
add_case("eye", lambda g: dict(n=3, m=g.integer(1, 5), dtype=g.dtype))
add_case("arange", lambda g: dict(end=g.integer(0, 9)))
add_case("arange", lambda g: dict(start=g.number(), end=9, step=g.number(0.2, 1), dtype=g.dtype))
add_case("linspace logspace", lambda g: dict(start=g.number(), end=g.number(), steps=g.integer(1, 9), dtype=g.dtype))
