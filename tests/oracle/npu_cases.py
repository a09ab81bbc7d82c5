# SPDX-License-Identifier: GPL-3.0-or-later
"""Oracle cases for torch_npu's operators, each with its definition in plain PyTorch."""

from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import torch
import torch.nn.functional as F
from cases import Arguments, Generator, add_definition
from torch import Tensor

HEAD_SIZE = 4
TRIANGLE = torch.ones(16, 16, dtype=torch.bool).triu(1)


def attend(query: Tensor, key: Tensor, value: Tensor, scale: float, mask: Tensor | None = None) -> Tensor:
    """On [sequence, head, head size]. `mask` is as scaled_dot_product_attention takes it."""
    heads = [tensor.transpose(0, 1) for tensor in (query, key, value)]
    return F.scaled_dot_product_attention(*heads, attn_mask=mask, scale=scale, enable_gqa=True).transpose(0, 1)


def list_sequences(tensor: Tensor, layout: str, lengths: list[int] | None) -> list[Tensor]:
    if "T" in layout:
        tokens = tensor if layout == "TND" else tensor.transpose(0, 1)
        return [tokens[start:end] for start, end in pairwise([0, *(lengths or [])])]
    batches = tensor.transpose(0, 1) if layout == "SBH" else tensor.transpose(1, 2) if layout == "BNSD" else tensor
    batches = batches.reshape(*batches.shape[:2], -1, HEAD_SIZE)
    return [batch[: lengths[index] if lengths else None] for index, batch in enumerate(batches)]


def join_sequences(sequences: list[Tensor], layout: str) -> Tensor:
    if "T" in layout:
        return torch.cat(sequences) if layout == "TND" else torch.cat(sequences).transpose(0, 1)
    batches = torch.nn.utils.rnn.pad_sequence(sequences, batch_first=True)
    if layout.endswith("H"):
        return batches.flatten(2) if layout == "BSH" else batches.flatten(2).transpose(0, 1)
    return batches.permute(*["BSND".index(axis) for axis in layout])


def make_sequences(g: Generator, layout: str, lengths: list[int], head_count: int) -> Tensor:
    return join_sequences([g.constant(length, head_count, HEAD_SIZE) for length in lengths], layout).requires_grad_()


def find_kept_keys(a: Arguments, index: int, count: int, shape: tuple[int, int], band: tuple[int, int]) -> Tensor:
    """For sequence `index` of `count`, with `shape` queries and keys."""
    kept, mask, mode = torch.ones(shape, dtype=torch.bool), a.get("atten_mask"), a.get("sparse_mode", 0)
    offset = shape[1] - shape[0]
    if mask is None:
        return kept
    if mode in (0, 1, 5):
        selected: Tensor = mask[index] if mask.dim() > 2 else mask
        return ~selected[..., : shape[0], : shape[1]]
    if mode == 4 or (mode, index) in ((7, count - 1), (8, 0)):
        return kept.tril(offset + band[1]).triu(offset - band[0])
    kept = kept.tril(0 if mode in (2, 8) else offset)
    kept[:, : a["prefix"][index] if mode == 6 else 0] = True
    return kept


def make_mask(g: Generator, mode: int, *shape: int) -> Tensor | None:
    mask = g.mask(*shape)
    mask[..., 0] = False
    return g.pick(None, mask, mask) if mode in (0, 1, 5) else TRIANGLE


def make_fusion_attention(spelling: str, g: Generator) -> Arguments:
    layout = g.pick("BNSD", "BSND", "BSH", "SBH", "TND", "TND")
    is_packed, head_count = layout == "TND", g.pick(2, 4)
    mode = g.pick(0, 2, 3, 4, 6, 7, 8) if is_packed else g.integer(0, 6)
    query_lengths, key_lengths = (g.sizes(2, 2, 4), g.sizes(2, 4, 6)) if is_packed else ([3, 3], [5, 5])
    arguments: Arguments = dict(
        query=make_sequences(g, layout, query_lengths, head_count),
        key=make_sequences(g, layout, key_lengths, 2),
        value=make_sequences(g, layout, key_lengths, 2),
        head_num=head_count,
        input_layout=layout,
        atten_mask=make_mask(g, mode, *((6, 6) if is_packed else g.pick((3, 5), (2, 1, 3, 5), (2, head_count, 3, 5)))),
        scale=g.number(0.2, 1),
        sparse_mode=mode,
        prefix=g.sizes(2, 2, 4) if mode in (5, 6) else None,
    )
    if mode >= 4:
        arguments |= {f"pre_{spelling}": g.integer(0, 2), f"next_{spelling}": g.integer(0, 1)}
    if is_packed:
        return arguments | dict(
            actual_seq_qlen=list(accumulate(query_lengths)), actual_seq_kvlen=list(accumulate(key_lengths))
        )
    return arguments | g.pick({}, {"pse": g.constant(2, head_count, g.pick(1, 3), 5)})


def compute_fusion_attention(**a: Any) -> Tensor:
    layout = a["input_layout"]
    queries = list_sequences(a["query"], layout, a.get("actual_seq_qlen"))
    keys, values = (list_sequences(a[name], layout, a.get("actual_seq_kvlen")) for name in ("key", "value"))
    band = (a.get("pre_tockens", a.get("pre_tokens", 0)), a.get("next_tockens", a.get("next_tokens", 0)))
    results = []
    for index, (query, key, value) in enumerate(zip(queries, keys, values, strict=True)):
        mask = find_kept_keys(a, index, len(queries), (len(query), len(key)), band)
        if "pse" in a:
            mask = torch.where(mask, a["pse"][index] * a["scale"], -torch.inf)
        results.append(attend(query, key, value, a["scale"], mask))
    return join_sequences(results, layout)


def compute_sink_attention(query: Tensor, key: Tensor, value: Tensor, sink: Tensor, **_: Any) -> Tensor:
    exponentials = (query @ key.mT).exp()
    return exponentials / (exponentials.sum(-1, keepdim=True) + sink.exp()[:, None, None]) @ value


add_definition(
    "npu_fusion_attention " * 4 + "npu_fusion_attention_v3",
    partial(make_fusion_attention, "tockens"),
    compute_fusion_attention,
)
add_definition("npu_fusion_attention_v2", partial(make_fusion_attention, "tokens"), compute_fusion_attention)
add_definition(
    "npu_fusion_attention",
    lambda g: dict(
        **{name: g.tensor(2, 3, 4, 5) for name in ("query", "key", "value")},
        head_num=3,
        input_layout="BNSD",
        sink=g.tensor(3),
    ),
    compute_sink_attention,
)

# The names of the head count, the scale, the query lengths and the key lengths
INFERENCE_PARAMETERS = {
    "npu_prompt_flash_attention": ("num_heads", "scale_value", "actual_seq_lengths", "actual_seq_lengths_kv"),
    "npu_incre_flash_attention": ("num_heads", "scale_value", "", "actual_seq_lengths"),
    "npu_fused_infer_attention_score": ("num_heads", "scale", "actual_seq_lengths", "actual_seq_lengths_kv"),
    "npu_fused_infer_attention_score_v2": ("num_query_heads", "softmax_scale", "actual_seq_qlen", "actual_seq_kvlen"),
}


def make_inference_attention(name: str, g: Generator) -> Arguments:
    heads_name, scale_name, query_lengths_name, key_lengths_name = INFERENCE_PARAMETERS[name]
    converting = ["TND", "TND_NTD", "NTD_TND", "BNSD_BSND", "BSH_NBSD"] if "fused" in name else []
    layouts = g.pick("BSH", "BSND", "BNSD", *converting)
    layout = layouts.split("_")[0]
    is_decoding = "incre" in name or ("fused" in name and "T" not in layout and g.flag())
    query_lengths, key_lengths = [1, 1] if is_decoding else g.sizes(2, 2, 4), g.sizes(2, 4, 6)
    convert_lengths = (lambda lengths: list(accumulate(lengths))) if "T" in layout else list
    arguments: Arguments = dict(query=make_sequences(g, layout, query_lengths, 4).detach())
    arguments |= {heads_name: 4, scale_name: 0.4, "num_key_value_heads": 2, "input_layout": layouts}
    if "prompt" not in name and g.flag():
        cache_shape = g.pick((7, 2, 2 * HEAD_SIZE), (7, 2, 2, HEAD_SIZE))
        arguments |= dict(key=g.constant(*cache_shape), value=g.constant(*cache_shape), block_table=g.indices(7, 2, 3))
        arguments[key_lengths_name] = key_lengths
    else:
        arguments |= {tensor: make_sequences(g, layout, key_lengths, 2).detach() for tensor in ("key", "value")}
        arguments[key_lengths_name] = convert_lengths(key_lengths)
    if is_decoding:
        return arguments | dict(atten_mask=make_mask(g, 0, 2, 1, 1, 6))
    mode = g.integer(2 if "T" in layout else 0, 4)
    arguments |= dict(
        sparse_mode=mode, atten_mask=make_mask(g, mode, 2, 1, 4, 6), pre_tokens=1 if mode == 4 else 99, next_tokens=9
    )
    return arguments | {query_lengths_name: convert_lengths(query_lengths)}


def compute_inference_attention(name: str, **a: Any) -> Tensor:
    _, scale_name, query_lengths_name, key_lengths_name = INFERENCE_PARAMETERS[name]
    layouts, key_lengths = a["input_layout"].split("_"), a[key_lengths_name]

    def list_keys(tensor: Tensor) -> list[Tensor]:
        if "block_table" not in a:
            return list_sequences(tensor, layouts[0], key_lengths)
        blocks = tensor.transpose(1, 2).flatten(2) if tensor.dim() == 4 else tensor
        return list_sequences(blocks[a["block_table"]].flatten(1, 2), "BSH", key_lengths)

    queries = list_sequences(a["query"], layouts[0], a.get(query_lengths_name))
    results = []
    for index, (query, key, value) in enumerate(zip(queries, list_keys(a["key"]), list_keys(a["value"]), strict=True)):
        mask = find_kept_keys(a, index, 2, (len(query), len(key)), (a.get("pre_tokens", 0), a.get("next_tokens", 0)))
        results.append(attend(query, key, value, a[scale_name], mask))
    return join_sequences(results, layouts[-1])


for operator in INFERENCE_PARAMETERS:
    add_definition(
        operator, partial(make_inference_attention, operator), partial(compute_inference_attention, operator)
    )


def compute_flash_attention(query: Tensor, key: Tensor, value: Tensor, out: Tensor, **a: Any) -> None:
    parts = zip(*(tensor.split(a["seq_len"].tolist()) for tensor in (query, key, value)), strict=True)
    out.copy_(torch.cat([attend(q, k, v, a["scale_value"], ~TRIANGLE[: len(q), : len(q)]) for q, k, v in parts]))


def compute_paged_attention(query: Tensor, key_cache: Tensor, value_cache: Tensor, out: Tensor, **a: Any) -> None:
    for index, (blocks, length) in enumerate(zip(a["block_table"], a["context_lens"], strict=True)):
        key, value = (cache[blocks].flatten(0, 1)[:length] for cache in (key_cache, value_cache))
        out[index] = attend(query[index, None], key, value, a["scale_value"])[0]


def store_in_caches(key: Tensor, value: Tensor, key_cache: Tensor, value_cache: Tensor, slot_indices: Tensor) -> None:
    for rows, cache in ((key, key_cache), (value, value_cache)):
        cache.flatten(0, 1)[slot_indices[slot_indices >= 0]] = rows[slot_indices >= 0]


def make_atb_attention(g: Generator) -> Arguments:
    return dict(query=g.constant(5, 4, 3), scale_value=0.4, num_heads=4, num_kv_heads=2, out=g.constant(5, 4, 3))


def make_caches(g: Generator) -> Arguments:
    return dict(key_cache=g.constant(6, 2, 2, 3), value_cache=g.constant(6, 2, 2, 3))


def make_key_and_value(g: Generator) -> Arguments:
    return dict(key=g.constant(5, 2, 3), value=g.constant(5, 2, 3))


add_definition(
    "npu_flash_attention",
    lambda g: (
        make_atb_attention(g)
        | make_key_and_value(g)
        | dict(mask=TRIANGLE * g.pick(1.0, -1e4), seq_len=torch.tensor(g.pick([2, 3], [5])))
    ),
    compute_flash_attention,
)
add_definition(
    "npu_paged_attention",
    lambda g: (
        make_atb_attention(g) | make_caches(g) | dict(block_table=g.indices(6, 5, 3), context_lens=g.indices(6, 5) + 1)
    ),
    compute_paged_attention,
)
add_definition(
    "npu_reshape_and_cache",
    lambda g: make_key_and_value(g) | make_caches(g) | dict(slot_indices=torch.randperm(13)[:5] - 1),
    store_in_caches,
)
add_definition(
    "npu_scaled_masked_softmax",
    lambda g: dict(x=g.tensor(2, 3, 4, 5), mask=g.mask(2, 1, 4, 5) & (torch.arange(5) > 0), scale=0.3),
    lambda x, mask, scale: (x * scale).masked_fill(mask, -torch.inf).softmax(-1),
)


# Normalization, rotation, activation and loss
def rotate(x: Tensor, cos: Tensor, sin: Tensor, is_interleaved: bool) -> Tensor:
    if is_interleaved:
        return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


def rotate_by_cache(
    positions: Tensor, head_size: int, cos_sin_cache: Tensor, is_neox_style: bool, **tokens: Tensor
) -> None:
    cos, sin = (
        values.repeat(1, 1, 2) if is_neox_style else values.repeat_interleave(2, -1)
        for values in cos_sin_cache[positions, None].chunk(2, -1)
    )
    for tensor in tokens.values():
        rotated = tensor.view(len(positions), -1, head_size)[..., : cos.shape[-1]]
        rotated.copy_(rotate(rotated, cos, sin, not is_neox_style))


def make_angles(g: Generator, *names: str) -> Arguments:
    return {name: g.tensor(1, 3, 1, 6) for name in names}


add_definition(
    "npu_rotary_mul",
    lambda g: dict(input=g.tensor(2, 3, 2, 6), **make_angles(g, "r1", "r2"), rotary_mode=g.pick("half", "interleave")),
    lambda input, r1, r2, rotary_mode: rotate(input, r1, r2, rotary_mode != "half"),
)
add_definition(
    "npu_rotary_position_embedding",
    lambda g: dict(input=g.tensor(2, 3, 2, 6), **make_angles(g, "cos", "sin"), mode=g.integer(0, 1)),
    lambda input, cos, sin, mode: rotate(input, cos, sin, mode == 1),
)
add_definition(
    "npu_apply_rotary_pos_emb",
    lambda g: dict(query=g.constant(2, 3, 4, 6), key=g.constant(2, 3, 2, 6), **make_angles(g, "cos", "sin")),
    lambda query, key, cos, sin: [rotate(x, cos, sin, False) for x in (query, key)],
)
add_definition(
    "npu_rotary_embedding",
    lambda g: dict(
        positions=g.indices(9, 3),
        query=g.constant(3, 24),
        key=g.constant(3, 12),
        head_size=6,
        cos_sin_cache=g.constant(9, g.pick(4, 6)),
        is_neox_style=g.flag(),
    ),
    rotate_by_cache,
)
add_definition(
    "npu_rms_norm",
    lambda g: dict(input=g.tensor(), gamma=g.tensor(g.shape[2]), epsilon=0.01),
    lambda input, gamma, epsilon: (
        F.rms_norm(input, gamma.shape, gamma, epsilon),
        (input.detach().square().mean(-1, keepdim=True) + epsilon).rsqrt(),
    ),
)
add_definition(
    "npu_add_rms_norm",
    lambda g: dict(x1=g.tensor(), x2=g.tensor(), gamma=g.tensor(*g.shape[g.integer(1, 2) :])),
    lambda x1, x2, gamma: (F.rms_norm(x1 + x2, gamma.shape, gamma, 1e-6), None, x1 + x2),
)
add_definition(
    "npu_group_norm_silu",
    lambda g: dict(input=g.tensor(2, 6, 3), weight=g.tensor(6), bias=g.tensor(6), group=3),
    lambda input, weight, bias, group: F.silu(F.group_norm(input, group, weight, bias)),
)
add_definition(
    "npu_group_norm_swish",
    lambda g: dict(input=g.tensor(2, 6, 3), num_groups=2, weight=g.tensor(6), bias=g.tensor(6), swish_scale=1.5),
    lambda swish_scale, **a: F.silu(swish_scale * F.group_norm(**a)) / swish_scale,
)
add_definition(
    "npu_swiglu",
    lambda g: dict(input=g.tensor(2, 4, 6), dim=g.axis()),
    lambda input, dim: F.silu(input.chunk(2, dim)[0]) * input.chunk(2, dim)[1],
)
add_definition("npu_gelu", lambda g: dict(input=g.tensor(), approximate=g.pick("none", "tanh")), F.gelu)
add_definition("npu_fast_gelu", lambda g: dict(input=g.tensor()), lambda input: F.silu(1.702 * input) / 1.702)
add_definition(
    "npu_cross_entropy_loss",
    lambda g: dict(
        input=g.tensor(7, 5),
        target=g.indices(5, 7),
        weight=g.pick(None, g.constant(5).abs()),
        reduction=g.pick("mean", "sum", "none"),
        ignore_index=1,
        label_smoothing=g.pick(0.0, 0.1),
    ),
    lambda **a: (F.cross_entropy(**a).flatten(), a["input"].detach().log_softmax(1)),
)
add_definition(
    "npu_softmax_cross_entropy_with_logits",
    lambda g: dict(input=g.tensor(4, 5), labels=g.constant(4, 5).softmax(1)),
    lambda input, labels: F.cross_entropy(input, labels, reduction="none"),
)
add_definition("npu_linear", lambda g: dict(input=g.tensor(3, 4), weight=g.tensor(5, 4), bias=g.tensor(5)), F.linear)
add_definition(
    "npu_sort_v2", lambda g: dict(input=g.constant(), dim=g.axis(), descending=g.flag()), lambda **a: torch.sort(**a)[0]
)
add_definition(
    "npu_transpose", lambda g: dict(input=g.tensor(), perm=[2, 0, 1]), lambda input, perm: input.permute(perm)
)
add_definition(
    "npu_confusion_transpose",
    lambda g: dict(input=g.tensor(2, 3, 4), perm=[2, 0, 1], shape=[3, 4, 2], transpose_first=g.flag()),
    lambda input, perm, shape, transpose_first: (
        input.permute(perm).reshape(shape) if transpose_first else input.reshape(shape).permute(perm)
    ),
)
add_definition(
    "npu_mm_all_reduce_base",
    lambda g: dict(
        x1=[g.constant(3, 4) for _ in "ab"],
        x2=[g.constant(4, 5) for _ in "ab"],
        hcom="",
        bias=[g.constant(5) for _ in "ab"],
    ),
    lambda x1, x2, hcom, bias: torch.cat(x1, 1) @ torch.cat(x2) + sum(bias),
)


# Optimizers
def make_adam_step(g: Generator) -> Arguments:
    step = g.integer(1, 5)
    return dict(
        beta1_power=0.9**step,
        beta2_power=0.99**step,
        lr=0.01,
        beta1=0.9,
        beta2=0.99,
        epsilon=1e-3,
        grad=g.constant(),
        out=[g.constant(), g.constant(), g.constant().abs()],
    )


def compute_adam(out: list[Tensor], grad: Tensor, **a: Any) -> list[Tensor]:
    first, second = out[1].lerp(grad, 1 - a["beta1"]), out[2].lerp(grad * grad, 1 - a["beta2"])
    rate = a["lr"] * (1 - a["beta2_power"]) ** 0.5 / (1 - a["beta1_power"])
    direction = first.lerp(grad, 1 - a["beta1"]) if a["use_nesterov"] else first
    return [out[0] - rate * direction / (second.sqrt() + a["epsilon"]), first, second]


def compute_adam_w(out: list[Tensor], grad: Tensor, **a: Any) -> list[Tensor]:
    """The powers are those of the previous step."""
    state = [tensor.clone() for tensor in out]
    step = torch.tensor(a["beta1_power"]).log().div(torch.tensor(a["beta1"]).log()).round() + 1
    options = {name: a[name] for name in ("lr", "beta1", "beta2", "weight_decay", "amsgrad", "maximize")}
    maxima = [a["max_grad_norm"].clone()] if a["amsgrad"] else []
    torch._fused_adamw_([state[0]], [grad], [state[1]], [state[2]], maxima, [step], eps=a["epsilon"], **options)
    return state


add_definition(
    "npu_apply_adam", lambda g: make_adam_step(g) | dict(use_locking=False, use_nesterov=g.flag()), compute_adam
)
add_definition(
    "npu_apply_adam_w",
    lambda g: (
        make_adam_step(g)
        | dict(weight_decay=0.1, max_grad_norm=g.constant().abs(), amsgrad=g.flag(), maximize=g.flag())
    ),
    compute_adam_w,
)


# Mixture of experts
def gate_by_softmax(x: Tensor, finished: Tensor | None, k: int) -> tuple[Tensor, Tensor]:
    weights, experts = x.softmax(-1).topk(k)
    return weights, experts if finished is None else experts.masked_fill(finished[:, None], x.shape[-1])


def gate_by_groups(x: Tensor, k: int, bias: Tensor, group_count: int, **a: Any) -> tuple[Tensor, Tensor]:
    scores = x.sigmoid() if a["norm_type"] else x.softmax(-1)
    groups = (scores + bias).unflatten(1, (group_count, -1))
    dropped = groups.topk(1 + a["group_select_mode"]).values.sum(-1).argsort(descending=True)[:, a["k_group"] :]
    groups[torch.arange(len(x))[:, None], dropped] = -torch.inf
    experts = groups.flatten(1).topk(k).indices
    weights = scores.gather(1, experts)
    return (F.normalize(weights, 1) if a["norm_type"] else weights) * a["routed_scaling_factor"], experts


def initialize_routing(x: Tensor, row_idx: Tensor, expert_idx: Tensor, active_num: int) -> tuple[Tensor, ...]:
    experts, order = expert_idx.flatten().sort(stable=True)
    return x[order // expert_idx.shape[1]], row_idx.flatten()[order].argsort(), experts


def initialize_routing_v2(x: Tensor, expert_idx: Tensor, **a: Any) -> tuple[Tensor | None, ...]:
    assigned = [(expert_idx.flatten() == expert).nonzero().flatten() for expert in range(*a["active_expert_range"])]
    rows = [x[indices // expert_idx.shape[1]] for indices in assigned]
    counts = torch.tensor([len(indices) for indices in assigned])
    if a["drop_pad_mode"]:
        return torch.stack([F.pad(part, (0, 0, 0, 9))[: a["expert_capacity"]] for part in rows]), None, counts
    order = torch.cat(assigned)
    unwritten_count = expert_idx.numel() - len(order)
    gather_map = torch.full([expert_idx.numel()], -1).index_copy(0, order, torch.arange(len(order)))
    return (
        F.pad(torch.cat(rows), (0, 0, 0, unwritten_count), value=77),
        F.pad(order, (0, unwritten_count), value=77) if a["row_idx_type"] else gather_map,
        counts if a["expert_tokens_num_type"] else counts.cumsum(0),
    )


def permute_tokens(tokens: Tensor, indices: Tensor, num_out_tokens: int | None) -> tuple[Tensor, Tensor]:
    order = indices.flatten().argsort(stable=True)
    return tokens.repeat_interleave(indices.shape[1], 0)[order][:num_out_tokens], order.argsort()


def unpermute_tokens(permuted_tokens: Tensor, sorted_indices: Tensor, probs: Tensor | None) -> Tensor:
    rows = torch.zeros_like(permuted_tokens).index_copy(0, sorted_indices.argsort(), permuted_tokens)
    return rows if probs is None else torch.einsum("tk,tkh->th", probs, rows.unflatten(0, probs.shape))


def finalize_routing(skip1: Tensor, skip2: Tensor, bias: Tensor, scales: Tensor, **a: Any) -> Tensor:
    result = skip1 + skip2
    token_count, count = scales.shape
    for token in range(token_count):
        for slot in range(count):
            position = token * count + slot if a["drop_pad_mode"] >= 2 else slot * token_count + token
            row = a["expanded_permuted_rows"][a["expanded_src_to_dst_row"][position]]
            result[token] += scales[token, slot] * (row + bias[a["export_for_source_row"][token, slot]])
    return result


add_definition(
    "npu_moe_gating_top_k_softmax",
    lambda g: dict(x=g.tied(5, 20).detach(), finished=g.pick(None, g.mask(5)), k=3),
    gate_by_softmax,
)
add_definition(
    "npu_moe_gating_top_k",
    lambda g: dict(
        x=g.tied(5, 16).detach(),
        k=3,
        bias=g.constant(16) * g.pick(0, 0.1),
        k_group=2,
        group_count=4,
        group_select_mode=g.integer(0, 1),
        norm_type=g.integer(0, 1),
        routed_scaling_factor=2.5,
    ),
    gate_by_groups,
)
add_definition(
    "npu_moe_init_routing",
    lambda g: dict(
        x=g.constant(4, 3), row_idx=torch.arange(8).view(2, 4).t(), expert_idx=g.indices(5, 4, 2), active_num=4
    ),
    initialize_routing,
)
add_definition(
    "npu_moe_init_routing_v2",
    lambda g: dict(
        x=g.constant(6, 3),
        expert_idx=g.indices(5, 6, 2),
        expert_capacity=3,
        expert_num=5,
        drop_pad_mode=g.pick(0, 0, 1),
        expert_tokens_num_type=g.integer(0, 1),
        expert_tokens_num_flag=True,
        active_expert_range=g.pick([0, 5], [1, 4]),
        row_idx_type=g.integer(0, 1),
    ),
    initialize_routing_v2,
)
add_definition(
    "npu_moe_compute_expert_tokens",
    lambda g: dict(sorted_expert_for_source_row=g.indices(5, 9).sort().values, num_expert=5),
    lambda sorted_expert_for_source_row, num_expert: sorted_expert_for_source_row.bincount(None, num_expert).cumsum(0),
)
add_definition(
    "npu_moe_token_permute",
    lambda g: dict(tokens=g.tensor(4, 3), indices=g.indices(5, 4, 2), num_out_tokens=g.pick(None, 6)),
    permute_tokens,
)
add_definition(
    "npu_moe_token_unpermute",
    lambda g: dict(
        permuted_tokens=g.tensor(8, 3), sorted_indices=torch.randperm(8), probs=g.pick(None, g.tensor(4, 2))
    ),
    unpermute_tokens,
)
add_definition(
    "npu_moe_finalize_routing",
    lambda g: dict(
        expanded_permuted_rows=g.constant(8, 3),
        skip1=g.constant(4, 3),
        skip2=g.constant(4, 3),
        bias=g.constant(5, 3),
        scales=g.constant(4, 2),
        expanded_src_to_dst_row=torch.randperm(8),
        export_for_source_row=g.indices(5, 4, 2),
        drop_pad_mode=g.pick(0, 2),
    ),
    finalize_routing,
)


# Grouped and quantized products
GROUP_SIZES = [2, 0, 3]


def make_int8(g: Generator, *shape: int) -> Tensor:
    return (g.indices(256, *shape) - 128).to(torch.int8)


def round_to_int8(values: Tensor) -> Tensor:
    return values.round().clamp(-128, 127).to(torch.int8)


def make_grouped_matmul(g: Generator) -> Arguments:
    list_type = g.integer(0, 2)
    group_list = torch.tensor([list(accumulate(GROUP_SIZES)), GROUP_SIZES, [[0, 2], [2, 3], [1, 0]]][list_type])
    grouped = dict(group_list=group_list, group_list_type=list_type, split_item=3, group_type=0)
    weights = [g.tensor(4, 6) for _ in GROUP_SIZES]
    quantized = dict(weight=[make_int8(g, 3, 4, 6)], **grouped)
    return g.pick(
        dict(x=[g.tensor(5, 4)], weight=[g.tensor(3, 4, 6)], bias=[g.tensor(3, 6)], **grouped),
        dict(x=[g.tensor(5, 4)], weight=weights, **grouped),
        dict(x=[g.tensor(size, 4) for size in GROUP_SIZES], weight=weights, split_item=g.pick(0, 2)),
        dict(x=[g.tensor(4, 5)], weight=[g.tensor(5, 6)], group_list=[2, 2, 5], split_item=3, group_type=2),
        dict(x=[make_int8(g, 5, 4)], scale=[g.constant(3, 6)], per_token_scale=[g.constant(5)], **quantized),
        dict(
            x=[g.constant(5, 4)], antiquant_scale=[g.constant(3, 6)], antiquant_offset=[g.constant(3, 6)], **quantized
        ),
    )


def compute_grouped_matmul(x: list[Tensor], weight: list[Tensor], split_item: int, **a: Any) -> Any:
    if a.get("group_type") == 2:
        return torch.stack(list(map(torch.mm, x[0].split(GROUP_SIZES, 1), weight[0].split(GROUP_SIZES))))
    weights = (weight[0] if len(weight) == 1 else torch.stack(weight)).double()
    if "antiquant_scale" in a:
        weights = (weights + a["antiquant_offset"][0][:, None]) * a["antiquant_scale"][0][:, None]
    experts = torch.repeat_interleave(torch.tensor(GROUP_SIZES))
    result = torch.einsum("tk,tkn->tn", torch.cat(x).double(), weights[experts])
    if "scale" in a:
        result = result * a["scale"][0][experts] * a["per_token_scale"][0][:, None]
    if "bias" in a:
        result = result + a["bias"][0][experts]
    return result if split_item >= 2 else result.split(GROUP_SIZES)


def compute_quant_matmul(x1: Tensor, x2: Tensor, scale: Tensor, bias: Tensor, **a: Any) -> Tensor:
    early, late = (0, bias) if bias.is_floating_point() else (bias, 0)
    result: Tensor = (x1.double() @ x2.double() + early) * scale
    if "offset" in a:
        return round_to_int8(result + a["offset"])
    result = result * a["pertoken_scale"][:, None] + late
    return result


def compute_weight_quant_matmul(x: Tensor, weight: Tensor, bias: Tensor, **a: Any) -> Tensor:
    groups = torch.arange(len(weight)) // (a["antiquant_group_size"] or len(weight))
    result: Tensor = x @ ((weight + a["antiquant_offset"][groups]) * a["antiquant_scale"][groups]) + bias
    return result if a["quant_scale"] is None else round_to_int8(result * a["quant_scale"])


def make_weight_quant_matmul(g: Generator) -> Arguments:
    group_size, group_count = g.pick((0, 1), (2, 3))
    return dict(
        x=g.constant(3, 5),
        weight=make_int8(g, 5, 4),
        antiquant_scale=g.constant(group_count, 4),
        antiquant_offset=g.constant(group_count, 4),
        quant_scale=g.pick(None, g.constant(4) / 9),
        bias=g.constant(4),
        antiquant_group_size=group_size,
    )


def quantize_dynamically(input: Tensor, smooth_scales: Tensor | None, **a: Any) -> tuple[Tensor, Tensor]:
    if smooth_scales is not None:
        input = input * (smooth_scales.repeat_interleave(torch.tensor(GROUP_SIZES), 0) if a else smooth_scales)
    scale = input.abs().amax(-1) / 127
    return round_to_int8(input / scale[:, None]), scale


add_definition("npu_grouped_matmul " * 2, make_grouped_matmul, compute_grouped_matmul)
add_definition(
    "npu_gmm",
    lambda g: dict(x=g.tensor(5, 4), weight=g.tensor(3, 4, 6), group_list=g.pick(GROUP_SIZES, [2, 2, 5])),
    lambda x, weight, group_list: compute_grouped_matmul([x], [weight], 3),
)
add_definition(
    "npu_quant_matmul",
    lambda g: (
        dict(x1=make_int8(g, 2, 3, 5), x2=make_int8(g, 5, 4), scale=g.constant(g.pick(1, 4)) / 99)
        | g.pick(
            dict(bias=g.indices(999, 4).int(), offset=g.constant(4)),
            dict(
                bias=g.pick(g.indices(999, 4).int(), g.constant(4)), pertoken_scale=g.constant(3), output_dtype=g.dtype
            ),
        )
    ),
    compute_quant_matmul,
)
add_definition("npu_weight_quant_batchmatmul", make_weight_quant_matmul, compute_weight_quant_matmul)
add_definition(
    "npu_dynamic_quant",
    lambda g: (
        dict(input=g.constant(5, 6))
        | g.pick(
            dict(smooth_scales=g.pick(None, g.constant(6))),
            dict(smooth_scales=g.constant(3, 6), group_index=torch.tensor([2, 2, 5])),
        )
    ),
    quantize_dynamically,
)
