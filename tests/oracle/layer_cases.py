# SPDX-License-Identifier: GPL-3.0-or-later
"""Oracle cases for products, convolution, pooling, normalization, attention, losses and optimizers."""

from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from cases import Arguments, Generator, add_case, add_definition


def make_operands(g: Generator, **patterns: str) -> Arguments:
    """A tensor for each name, with one axis for each letter of its pattern. Equal letters get equal sizes."""
    sizes = {"1": 1, **{letter: g.integer(2, 7) for letter in "abcdeijklmn"}}
    return {name: g.tensor(*[sizes[letter] for letter in pattern]) for name, pattern in patterns.items()}


def make_scaled_product(g: Generator, **patterns: str) -> Arguments:
    return dict(**make_operands(g, **patterns), beta=g.pick(0, 1, 0.3), alpha=g.pick(1, -1.7))


def make_einsum(g: Generator) -> Arguments:
    equation, *patterns = g.pick(
        ("bij,bjk->bik", "bij", "bjk"),
        ("...ij, ...kj -> ...ki", "abij", "bkj"),
        ("ij,jk", "ij", "jk"),
        ("ii", "ii"),
        ("iij->ji", "iij"),
        ("ij,jk,kl->li", "ij", "jk", "kl"),
        ("i,j->ij", "i", "j"),
        ("ij,ji->ij", "ij", "ji"),
        ("jbi->b", "jbi"),
        ("bij->jbi", "bij"),
        ("abij,ij->b", "abij", "1j"),
        ("b...,b...->...", "bij", "bij"),
    )
    operands = make_operands(g, **{str(index): pattern for index, pattern in enumerate(patterns)})
    return dict(equation=equation, operands=list(operands.values()))


add_case("linear", lambda g: make_operands(g, input=g.pick("k", "ik", "bik", "abik"), weight="jk", bias="j"))
add_case("linear", lambda g: make_operands(g, input=g.pick("k", "ik", "bik"), weight="jk"))
add_case(
    "transposed_linear",
    lambda g: make_operands(g, input="bik", weight="kj", bias="j"),
    lambda input, weight, bias: F.linear(input, weight.t(), bias),
)
add_case(
    "matmul", lambda g: make_operands(g, input=g.pick("k", "ik", "bik", "a1ik"), other=g.pick("k", "kj", "bkj", "1kj"))
)
add_case("mm", lambda g: make_operands(g, input="ik", mat2="kj"))
add_case("bmm", lambda g: make_operands(g, input="bik", mat2="bkj"))
add_case("mv", lambda g: make_operands(g, input="ik", vec="k"))
add_case("dot", lambda g: make_operands(g, input="k", tensor="k"))
add_case("vdot", lambda g: make_operands(g, input="k", other="k"))
add_case("outer", lambda g: make_operands(g, input="i", vec2="j"))
add_case("inner kron", lambda g: make_operands(g, input=g.pick("k", "aik"), other=g.pick("k", "jk")))
add_case("addmm", lambda g: make_scaled_product(g, input=g.pick("j", "ij"), mat1="ik", mat2="kj"))
add_case("addmv", lambda g: make_scaled_product(g, input="i", mat="ik", vec="k"))
add_case("addr", lambda g: make_scaled_product(g, input="ij", vec1="i", vec2="j"))
add_case("baddbmm addbmm", lambda g: make_scaled_product(g, input="ij", batch1="bik", batch2="bkj"))
add_case("linalg_vecdot", lambda g: dict(x=g.tensor(), y=g.tensor(), dim=g.axis()))
add_case("tensordot", lambda g: dict(**make_operands(g, input="aij", other="ijb"), dims=g.pick(2, [[2, 1], [1, 0]])))
add_case("cross", lambda g: dict(input=g.tensor(4, 3, 2), other=g.tensor(4, 3, 2), dim=g.pick(None, 1)))
add_case("bilinear", lambda g: make_operands(g, input1="abi", input2="abj", weight="kij", **g.pick({}, {"bias": "k"})))
add_case("einsum " * 3, make_einsum)
add_case("linalg_multi_dot", lambda g: dict(tensors=list(make_operands(g, a="ij", b="jk", c="kl").values())))
add_case("mm", lambda g: dict(input=g.tensor(g.integer(1, 20), 300), mat2=g.tensor(300, g.integer(1, 150))))


def make_convolution(rank: int, is_transposed: bool, g: Generator) -> Arguments:
    groups, input_count, output_count = g.sizes(3, 1, 3)
    channels = (groups * input_count, output_count) if is_transposed else (groups * output_count, input_count)
    arguments = dict(
        input=g.tensor(*g.pick([], [2], [3]), groups * input_count, *g.sizes(rank, 5, 7)),
        weight=g.tensor(*channels, *g.sizes(rank, 1, 3)),
        bias=g.pick(None, g.tensor(groups * output_count)),
        stride=g.sizes(rank, 1, 3),
        padding=g.pick(g.integer(0, 2), g.sizes(rank, 0, 2)),
        dilation=g.sizes(rank, 1, 2),
        groups=groups,
    )
    if is_transposed:
        return {**arguments, "stride": 2, "output_padding": g.sizes(rank, 0, 1)}
    return g.pick(arguments, arguments, {**arguments, "stride": 1, "padding": "valid"})


def make_pooling(rank: int, g: Generator, **options: Any) -> Arguments:
    return dict(
        input=g.tied(2, 2, *g.sizes(rank, 5, 8)),
        kernel_size=g.sizes(rank, 2, 3),
        stride=g.pick(g.sizes(rank, 1, 3), [2] * rank),
        ceil_mode=g.flag(),
        **options,
    )


def make_average_pooling(rank: int, g: Generator) -> Arguments:
    divisor = {"divisor_override": g.pick(None, 5)} if rank > 1 else {}
    return make_pooling(rank, g, padding=g.integer(0, 1), count_include_pad=g.flag(), **divisor)


def make_max_pooling(rank: int, g: Generator) -> Arguments:
    return make_pooling(rank, g, padding=g.integer(0, 1), dilation=g.integer(1, 2), return_indices=g.flag())


def make_power_pooling(rank: int, g: Generator) -> Arguments:
    return {
        **make_pooling(rank, g, norm_type=g.pick(2, 1.5)),
        "input": g.uniform(0.1, 2, 2, 2, *[6] * rank),
        "kernel_size": 3,
    }


def make_adaptive_pooling(rank: int, g: Generator) -> Arguments:
    return dict(input=g.tied(2, 2, *g.sizes(rank, 3, 8)), output_size=g.pick(1, 3, g.sizes(rank, 1, 9)))


def make_unpooling(rank: int, g: Generator) -> Arguments:
    values, indices = getattr(F, f"max_pool{rank}d")(g.constant(2, 2, *[6] * rank), 2, return_indices=True)
    return dict(input=values.requires_grad_(), indices=indices, kernel_size=2)


for axis_count in (1, 2, 3):
    add_case(f"conv{axis_count}d", partial(make_convolution, axis_count, False))
    add_case(f"conv_transpose{axis_count}d", partial(make_convolution, axis_count, True))
    add_case(f"avg_pool{axis_count}d", partial(make_average_pooling, axis_count))
    add_case(f"max_pool{axis_count}d", partial(make_max_pooling, axis_count))
    add_case(f"lp_pool{axis_count}d", partial(make_power_pooling, axis_count))
    add_case(f"max_unpool{axis_count}d", partial(make_unpooling, axis_count))
    add_case(f"adaptive_avg_pool{axis_count}d", partial(make_adaptive_pooling, axis_count))
    add_case(f"adaptive_max_pool{axis_count}d", partial(make_adaptive_pooling, axis_count))
add_case("conv2d", lambda g: dict(input=g.tensor(2, 3, 6, 7), weight=g.tensor(2, 3, *g.sizes(2, 1, 4)), padding="same"))
add_case(
    "convolution",
    lambda g: dict(
        **make_operands(g, input="bcij", weight="cc11", bias="c"),
        stride=[2, 1],
        padding=[0, 0],
        dilation=[1, 1],
        transposed=g.flag(),
        output_padding=[0, 0],
        groups=1,
    ),
)
add_definition("npu_conv2d npu_convolution", partial(make_convolution, 2, False), F.conv2d)
add_definition("npu_conv3d", partial(make_convolution, 3, False), F.conv3d)
add_definition("npu_conv_transpose2d npu_convolution_transpose", partial(make_convolution, 2, True), F.conv_transpose2d)
add_case(
    "im2col",
    lambda g: dict(input=g.tensor(2, 3, 6, 7), kernel_size=g.sizes(2, 1, 3), dilation=2, padding=1, stride=[1, 2]),
    F.unfold,
)
add_case("fold", lambda g: dict(input=g.tensor(2, 12, 18), output_size=[4, 5], kernel_size=2, padding=1, stride=[2, 1]))


def make_interpolation(g: Generator) -> Arguments:
    mode = g.pick("nearest", "nearest-exact", "area", "linear", "bilinear", "bicubic", "trilinear")
    rank = {"linear": 1, "bilinear": 2, "bicubic": 2, "trilinear": 3}.get(mode) or g.integer(1, 3)
    arguments: Arguments = dict(input=g.tensor(2, 2, *g.sizes(rank, 4, 7)), mode=mode)
    arguments |= g.pick({"size": g.sizes(rank, 1, 11)}, {"scale_factor": g.pick(0.5, 1.5, 2.0, 3)})
    if "linear" in mode or mode == "bicubic":
        arguments |= dict(align_corners=g.flag())
    return arguments


add_case("interpolate " * 4, make_interpolation)
add_case(
    "interpolate",
    lambda g: dict(
        input=g.tensor(2, 2, 9, 7), size=g.sizes(2, 2, 12), mode=g.pick("bilinear", "bicubic"), antialias=True
    ),
)
add_case("upsample_nearest upsample_bilinear", lambda g: dict(input=g.tensor(2, 2, 3, 4), size=g.sizes(2, 2, 9)))
add_definition(
    "grid_sample",
    lambda g: dict(
        **g.pick(
            dict(input=g.tensor(2, 3, 4, 5), grid=g.tensor(2, 3, 4, 2)),
            dict(input=g.tensor(2, 2, 3, 4, 5), grid=g.tensor(2, 2, 3, 2, 3)),
        ),
        mode=g.pick("bilinear", "bilinear", "nearest"),
        padding_mode=g.pick("zeros", "border", "reflection"),
        align_corners=g.flag(),
    ),
    F.grid_sample,
)
add_case("affine_grid", lambda g: dict(theta=g.tensor(2, 2, 3), size=[2, 1, *g.sizes(2)], align_corners=g.flag()))


def make_affine(g: Generator, *shape: int) -> Arguments:
    return dict(weight=g.pick(None, g.tensor(*shape)), bias=g.pick(None, g.tensor(*shape)))


def make_layer_norm(g: Generator) -> Arguments:
    shape = g.shape[g.integer(1, 2) :]
    return dict(input=g.tensor(), normalized_shape=shape, **make_affine(g, *shape), eps=g.pick(1e-5, 0.1))


def make_channel_norm(flag_name: str, g: Generator) -> Arguments:
    count = g.shape[1]
    running = dict(running_mean=g.constant(count), running_var=g.uniform(0.5, 2, count).detach())
    return dict(input=g.tensor(), **make_affine(g, count), **running, **{flag_name: g.flag()}, momentum=0.3, eps=1e-3)


add_case("layer_norm native_layer_norm", make_layer_norm)
add_definition("npu_layer_norm_eval", make_layer_norm, F.layer_norm)
add_case(
    "rms_norm",
    lambda g: dict(
        input=g.tensor(), normalized_shape=g.shape[2:], weight=g.pick(None, g.tensor(g.shape[2])), eps=g.pick(None, 0.1)
    ),
)
add_case("batch_norm", partial(make_channel_norm, "training"))
add_case("native_batch_norm", lambda g: {**make_channel_norm("training", g), "training": True})
add_case("instance_norm", partial(make_channel_norm, "use_input_stats"))
add_case(
    "group_norm",
    lambda g: dict(input=g.tensor(2, 6, 3, 2), num_groups=g.pick(1, 2, 6), weight=g.tensor(6), bias=g.tensor(6)),
)
add_case(
    "native_group_norm",
    lambda g: dict(input=g.constant(2, 6, 5), weight=g.constant(6), bias=None, N=2, C=6, HxW=5, group=3, eps=1e-5),
)
add_definition(
    "batch_norm_stats",
    lambda g: dict(input=g.constant(), eps=0.1),
    lambda input, eps: (input.mean([0, 2]), (input.var([0, 2], correction=0) + eps).rsqrt()),
)
add_definition(
    "batch_norm_elemt",
    lambda g: dict(
        input=g.constant(2, 3, 4),
        weight=g.constant(3),
        bias=g.constant(3),
        mean=g.constant(3),
        invstd=g.constant(3).abs(),
        eps=0.1,
    ),
    lambda input, weight, bias, mean, invstd, eps: F.batch_norm(input, mean, invstd**-2 - eps, weight, bias, eps=eps),
)
add_case("normalize", lambda g: dict(input=g.tensor(), p=g.pick(1, 2.0), dim=g.axis()))
add_case("cosine_similarity", lambda g: dict(x1=g.tensor(), x2=g.tensor(), dim=g.axis()))
add_case("local_response_norm", lambda g: dict(input=g.tensor(), size=g.integer(1, 4), alpha=0.3))
add_case("renorm", lambda g: dict(input=g.tensor(), p=g.pick(1, 2), dim=g.axis(), maxnorm=g.number(3, 9)))


def make_attention(g: Generator) -> Arguments:
    query_count, key_count, group_size = g.integer(1, 9), g.integer(1, 9), g.integer(1, 2)
    masks = [g.mask(query_count, key_count), g.constant(2, 1, query_count, key_count), g.tensor(query_count, key_count)]
    return dict(
        query=g.tensor(2, 2 * group_size, query_count, 8),
        key=g.tensor(2, 2, key_count, 8),
        value=g.tensor(2, 2, key_count, g.pick(8, 8, 5)),
        **g.pick({}, {"is_causal": True}, *[{"attn_mask": mask} for mask in masks]),
        scale=g.pick(None, 0.2),
        enable_gqa=group_size > 1,
    )


add_case("scaled_dot_product_attention " * 3, make_attention)
add_case(
    "multi_head_attention_forward",
    lambda g: dict(
        query=g.tensor(3, 2, 8),
        key=g.tensor(5, 2, 8),
        value=g.tensor(5, 2, 8),
        embed_dim_to_check=8,
        num_heads=2,
        in_proj_weight=g.uniform(-0.4, 0.4, 24, 8),
        in_proj_bias=g.pick(None, g.tensor(24)),
        bias_k=None,
        bias_v=None,
        add_zero_attn=False,
        dropout_p=0.0,
        out_proj_weight=g.tensor(8, 8),
        out_proj_bias=g.tensor(8),
        key_padding_mask=g.pick(None, torch.arange(5) > torch.tensor([[2], [3]])),
        need_weights=g.flag(),
        attn_mask=g.pick(None, g.constant(3, 5), g.constant(4, 3, 5)),
        average_attn_weights=g.flag(),
    ),
)
add_case(
    "dropout", lambda g: dict(input=g.tensor(9, 70), p=g.pick(0.0, 0.1, 0.5, 1.0), training=g.pick(False, True, True))
)
add_case("alpha_dropout feature_alpha_dropout", lambda g: dict(input=g.tensor(), p=0.3, training=False))
add_case("dropout1d", lambda g: dict(input=g.tensor(), p=0.3))
add_case("dropout2d", lambda g: dict(input=g.tensor(*g.sizes(4)), p=0.3))
add_case("dropout3d", lambda g: dict(input=g.tensor(*g.sizes(5, 2, 3)), p=0.3))
add_definition("npu_dropout", lambda g: dict(input=g.tensor(), p=0.3), F.dropout)


def make_recurrent_cell(gate_count: int, g: Generator) -> Arguments:
    size = 3 * gate_count
    state = [g.constant(2, 3), g.constant(2, 3)] if gate_count == 4 else g.constant(2, 3)
    weights = dict(w_ih=g.constant(size, 5), w_hh=g.constant(size, 3), b_ih=g.constant(size), b_hh=g.constant(size))
    return dict(input=g.constant(2, 5), hx=state, **weights)


def make_recurrent_layers(module_class: Any, g: Generator) -> Arguments:
    module = module_class(5, 3, g.integer(1, 2), bias=g.flag(), bidirectional=g.flag()).to(g.dtype)
    state = [g.constant(module.num_layers * (1 + module.bidirectional), 4, 3) for _ in range(2)]
    return dict(
        input=g.constant(4, 4, 5),
        hx=state if module_class is torch.nn.LSTM else state[0],
        params=[parameter.detach() for parameter in module.parameters()],
        has_biases=module.bias,
        num_layers=module.num_layers,
        dropout=0.0,
        train=False,
        bidirectional=module.bidirectional,
        batch_first=g.flag(),
    )


add_case("lstm_cell", partial(make_recurrent_cell, 4))
add_case("gru_cell", partial(make_recurrent_cell, 3))
add_case("lstm", partial(make_recurrent_layers, torch.nn.LSTM))
add_case("gru", partial(make_recurrent_layers, torch.nn.GRU))


def add_loss(names: str, make_arguments: Any) -> None:
    add_case(names, lambda g: dict(**make_arguments(g), reduction=g.pick("mean", "sum", "none")))


def make_signs(g: Generator, *shape: int) -> torch.Tensor:
    return (2 * g.mask(*shape) - 1).to(g.dtype)


def make_classification(g: Generator) -> Arguments:
    spatial = g.sizes(g.pick(0, 0, 1, 2))
    target = g.indices(5, 7, *spatial)
    weight = g.pick(None, g.uniform(0.5, 2, 5).detach())
    return dict(input=g.tensor(7, 5, *spatial), target=target, weight=weight, ignore_index=g.pick(-100, 1))


add_loss("nll_loss cross_entropy", make_classification)
add_loss("cross_entropy", lambda g: dict(**make_classification(g), label_smoothing=0.2))
add_loss(
    "cross_entropy", lambda g: dict(input=g.tensor(), target=g.constant().softmax(1), label_smoothing=g.pick(0, 0.1))
)
add_case("cross_entropy", lambda g: dict(**make_classification(g), size_average=g.flag(), reduce=g.flag()))
add_loss("mse_loss l1_loss smooth_l1_loss huber_loss", lambda g: dict(input=g.tensor(), target=g.tensor()))
add_loss("smooth_l1_loss", lambda g: dict(input=g.tensor(), target=g.constant(), beta=g.pick(0.0, 0.5)))
add_loss("huber_loss", lambda g: dict(input=g.tensor(), target=g.constant(), delta=2.5))
add_loss(
    "binary_cross_entropy",
    lambda g: dict(input=g.uniform(0.02, 0.98), target=g.uniform(0, 1), weight=g.pick(None, g.constant())),
)
add_loss(
    "binary_cross_entropy_with_logits",
    lambda g: dict(
        input=g.tensor(),
        target=g.uniform(0, 1),
        weight=g.pick(None, g.constant()),
        pos_weight=g.pick(None, g.constant().abs()),
    ),
)
add_loss("kl_div", lambda g: dict(input=g.tensor(), target=g.constant().relu(), log_target=g.flag()))
add_case("kl_div", lambda g: dict(input=g.tensor(), target=g.uniform(0.1, 1), reduction="batchmean"))
add_loss(
    "poisson_nll_loss",
    lambda g: dict(input=g.uniform(0.2, 2), target=g.tied().detach().abs(), log_input=g.flag(), full=g.flag()),
)
add_loss(
    "gaussian_nll_loss", lambda g: dict(input=g.tensor(), target=g.constant(), var=g.uniform(0.3, 2), full=g.flag())
)
add_loss("soft_margin_loss hinge_embedding_loss", lambda g: dict(input=g.tensor(), target=make_signs(g)))
add_loss("multilabel_soft_margin_loss", lambda g: dict(input=g.tensor(4, 5), target=g.mask(4, 5).to(g.dtype)))
add_loss("margin_ranking_loss", lambda g: dict(input1=g.tensor(), input2=g.tensor(), target=make_signs(g), margin=0.5))
add_loss("cosine_embedding_loss", lambda g: dict(input1=g.tensor(4, 5), input2=g.tensor(4, 5), target=make_signs(g, 4)))
add_loss(
    "triplet_margin_loss",
    lambda g: dict(**make_operands(g, anchor="ij", positive="ij", negative="ij"), swap=g.flag()),
)
add_loss(
    "multi_margin_loss",
    lambda g: dict(input=g.tensor(4, 5), target=g.indices(5, 4), p=g.integer(1, 2), weight=g.pick(None, g.constant(5))),
)


add_loss(
    "ctc_loss",
    lambda g: dict(
        log_probs=g.constant(7, 3, 4).log_softmax(-1),
        targets=1 + g.pick(g.indices(3, 3, 4), g.indices(3, 6)),
        input_lengths=[7, 5, g.integer(3, 7)],
        target_lengths=[2, 0, 4],
        zero_infinity=g.flag(),
    ),
)


def make_fused_adam(g: Generator) -> Arguments:
    keeps_maximum = g.flag()
    return dict(
        **{name: [g.constant(), g.constant(3)] for name in ("params", "grads", "exp_avgs")},
        exp_avg_sqs=[g.constant().abs(), g.constant(3).abs()],
        max_exp_avg_sqs=[g.constant().abs(), g.constant(3).abs()] if keeps_maximum else [],
        state_steps=[torch.tensor(float(g.integer(1, 9))) for _ in range(2)],
        lr=0.01,
        beta1=0.9,
        beta2=0.99,
        weight_decay=g.pick(0, 0.1),
        eps=1e-3,
        amsgrad=keeps_maximum,
        maximize=g.flag(),
    )


add_case("fused_adam", make_fused_adam, lambda params, **arguments: torch._fused_adam_(params, **arguments))
add_case("fused_adamw", make_fused_adam, lambda params, **arguments: torch._fused_adamw_(params, **arguments))


def reduce_ranks(inputs: list[torch.Tensor], op: str, rank: int | None = None) -> torch.Tensor:
    method = {"SUM": "sum", "AVG": "mean", "MAX": "amax", "MIN": "amin", "PRODUCT": "prod"}[op.split(".")[-1]]
    result: torch.Tensor = getattr(torch.stack(inputs), method)(0)
    return result if rank is None else result.chunk(len(inputs))[rank]


def make_collective(g: Generator) -> Arguments:
    operation = "RedOpType." + g.pick("SUM", "AVG", "MAX", "MIN", "PRODUCT")
    return dict(inputs=[g.constant(6, 2) for _ in range(g.integer(2, 3))], op=operation)


add_case("dist_all_reduce dist_reduce", make_collective, reduce_ranks)
add_case("dist_reduce_scatter dist_reduce_scatter_tensor", lambda g: dict(**make_collective(g), rank=1), reduce_ranks)
