// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string_view>

namespace driftscope {

// The fixed parts of a replay script. The call's description goes between them, as string literals only.

inline constexpr std::string_view replayPrologue = R"py(#!/usr/bin/env python3
"""Replays one PyTorch call on the inputs that msprobe saved for the target. Written by Driftscope.

Run it on the target's device, with --device npu:0 for example. It prints the relative L2 error of the replay against
what each run saved, and against the same call in float64 on the CPU.
"""
from __future__ import annotations

import argparse
import ast
import importlib
import re
import sys
from pathlib import Path
from typing import Any

import torch

Leaf = tuple[str, str, str]  # Position, kind, text.
# Operators that torch.overrides does not list.
KERNEL_PATTERN = (r"(torch_npu(\.atb)?|mindspeed\.ops\.\w+)\.(_?npu_\w+|fast_gelu|scatter_update_?|gather_pa_kv_cache)"
                  r"|torch\._(foreach|fused)_\w+|torch\._VF\.lstm")

)py";

inline constexpr std::string_view replayProgram = R"py(

def find_attribute(name: str) -> Any:
    module_name, _, attribute = name.rpartition(".")
    first, *rest = [module_name] if name.startswith("mindspeed.") else module_name.split(".")
    try:
        found: Any = importlib.import_module(first)
    except ImportError as problem:
        sys.exit(f"{name!r} cannot be imported: {problem}")
    for part in (*rest, attribute):
        found = getattr(found, part, None)
    return found


def find_operator() -> Any:
    """Return the first of FUNCTIONS that exists. Only operators are accepted, whatever name the dump holds."""
    for name in FUNCTIONS:
        if re.fullmatch(KERNEL_PATTERN, name, re.ASCII):
            if callable(found := find_attribute(name)):
                return found
        elif name.startswith("torch."):
            found = find_attribute(name)
            if any(found is known for known in torch.overrides.get_testing_overrides()):
                return found
    sys.exit(f"{FUNCTIONS[0]!r} is not an operator of this PyTorch.")


def load(directory: Path, name: str) -> torch.Tensor:
    if not (directory / name).is_file():
        sys.exit(f"{str(directory / name)!r} is missing. Name the tensor directories with --target-data and --bench-data.")
    if name.endswith(".npy"):
        return torch.from_numpy(importlib.import_module("numpy").load(directory / name, allow_pickle=False))
    tensor: torch.Tensor = torch.load(directory / name, map_location="cpu", weights_only=True)
    return tensor.detach()


def find_dtype(name: str, widen: bool) -> torch.dtype:
    dtype = getattr(torch, name.removeprefix("torch."), None)
    if not isinstance(dtype, torch.dtype):
        sys.exit(f"{name!r} is not a dtype of this PyTorch.")
    return torch.float64 if widen and dtype.is_floating_point else dtype


def build(kind: str, text: str, directory: Path, device: str, widen: bool) -> Any:
    if kind == "tensor":
        tensor = load(directory, text)
        return tensor.to(device, torch.float64 if widen and tensor.is_floating_point() else tensor.dtype)
    if kind == "empty":
        dtype, shape = text.split(" ", 1)
        return torch.empty(ast.literal_eval(shape), dtype=find_dtype(dtype, widen), device=device)
    if kind == "dtype":
        return find_dtype(text, widen)
    if kind == "size":
        return torch.Size(ast.literal_eval(text))
    if kind == "slice":
        return slice(*ast.literal_eval(text))
    if kind in ("int", "float"):
        return int(text) if kind == "int" else float(text)
    return {"bool": text == "True", "str": text, "device": device, "ellipsis": ...}.get(kind)


def nest(values: dict[str, Any]) -> Any:
    """Turns positions such as "0.1" back into tuples and dictionaries."""
    if "" in values:
        return values[""]
    groups: dict[str, dict[str, Any]] = {}
    for position, value in values.items():
        first, _, rest = position.partition(".")
        groups.setdefault(first, {})[rest] = value
    if not all(key.isdigit() for key in groups):
        return {key: nest(group) for key, group in groups.items()}
    count = max(map(int, groups), default=-1) + 1
    return tuple(nest(groups.get(str(index), {"": None})) for index in range(count))


def collect_tensors(result: Any) -> list[torch.Tensor]:
    if isinstance(result, (tuple, list)):
        return [tensor for item in result for tensor in collect_tensors(item)]
    return [result] if isinstance(result, torch.Tensor) else []


def replay(directory: Path, device: str, widen: bool) -> list[torch.Tensor]:
    """The call's outputs, or for a backward node the gradients of its inputs."""
    sources = []

    def build_values(leaves: list[Leaf]) -> dict[str, Any]:
        values = {position: build(kind, text, directory, device, widen) for position, kind, text in leaves}
        for position, value in values.items():
            if GRADIENTS and position in DIFFERENTIATED:
                sources.append(value.requires_grad_())
                values[position] = value.clone()  # An operator that works in place cannot take a leaf.
        return values

    positional, keywords = build_values(POSITIONAL), build_values(KEYWORDS)
    if DTYPE_KEYWORD and RESULT_DTYPE:
        keywords[DTYPE_KEYWORD] = find_dtype(RESULT_DTYPE, widen)
    outputs = collect_tensors(find_operator()(*nest(positional), **dict(nest(keywords))))
    outputs = outputs or [(positional | keywords)[position] for position in WRITTEN]
    if GRADIENTS:
        arriving = [build(kind, text, directory, device, widen) for _, kind, text in GRADIENTS]
        pairs = [(output, gradient) for output, gradient in zip(outputs, arriving) if gradient is not None]
        outputs = collect_tensors(torch.autograd.grad(
            [output for output, _ in pairs], sources,
            [gradient.reshape(output.shape) for output, gradient in pairs], allow_unused=True))
    return [output.detach().cpu() for output in outputs]


def compute_error(actual: torch.Tensor, expected: torch.Tensor) -> float:
    """Relative L2 error; infinite where the sizes, NaNs or infinities differ."""
    if actual.numel() != expected.numel():
        return float("inf")
    wide = torch.complex128 if actual.is_complex() or expected.is_complex() else torch.float64
    left, right = actual.to(wide).flatten(), expected.to(wide).flatten()
    finite = left.isfinite() & right.isfinite()
    if not bool((finite | (left == right) | (left.isnan() & right.isnan())).all()):
        return float("inf")
    left, right = left[finite], right[finite]
    return float((left - right).norm()) / (max(float(left.norm()), float(right.norm())) or 1.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--target-data", type=Path, default=Path(TARGET_DIRECTORY))
    parser.add_argument("--bench-data", type=Path, default=Path(BENCH_DIRECTORY))
    options = parser.parse_args()
    if options.device.startswith("npu"):
        importlib.import_module("torch_npu")

    results = replay(options.target_data, options.device, widen=False)
    print(f"{NODE!r} replayed on {options.device}")
    try:
        for index, (actual, exact) in enumerate(zip(results, replay(options.target_data, "cpu", widen=True))):
            print(f"result {index} against float64: {compute_error(actual, exact):.3g}")
    except (RuntimeError, NotImplementedError) as problem:
        print(f"no float64 reference: {problem}")
    for side, directory, saved in (("target", options.target_data, TARGET_OUTPUTS),
                                ("bench", options.bench_data, BENCH_OUTPUTS)):
        for index, (position, kind, name) in enumerate(saved):
            first = int(position) if WRITTEN and position.isdigit() else index
            candidates = results[first:first + 1]
            if GRADIENTS:  # Saved gradients are those of the last autograd step: in any order, some transposed.
                candidates = results + [result.T for result in results if result.dim() == 2]
            if kind == "tensor":
                expected = load(directory, name)
                least = min((compute_error(actual, expected) for actual in candidates), default=float("inf"))
                print(f"output {position!r} against the saved {side}: {least:.3g}")


if __name__ == "__main__":
    main()
)py";

} // namespace driftscope
