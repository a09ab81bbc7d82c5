# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks every reference function against PyTorch on seeded random arguments.

Usage: check_reference.py PATH/driftscope-oracle [--trials N] [NAME...]

In float64, outputs, written arguments and gradients must equal PyTorch's. In narrower dtypes, PyTorch's kernels must
stay within the error scale that the reference reports. The check also fails if a function has no case.
"""

import argparse
import base64
import importlib
import json
import math
import re
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from cases import CASES, Arguments, Case, Generator

Json = dict[str, Any]

CASE_MODULES = ["elementwise_cases", "layer_cases", "movement_cases", "npu_cases"]
DTYPES = [torch.float64, torch.float32, torch.float64, torch.bfloat16, torch.float64, torch.float16]
ARGUMENT_KINDS = ["None", "Boolean", "Integer", "Real", "Text", "Tensor", "List", "Slice", "Ellipsis"]
ERROR_SCALE_FACTOR = 8
REGISTRY_PATH = Path(__file__).parents[2] / "resources" / "operators.txt"


class MismatchError(Exception):
    pass


def encode_tensor(tensor: torch.Tensor | None) -> Json | None:
    if tensor is None:
        return None
    elements = base64.b64encode(tensor.detach().double().contiguous().numpy().tobytes()).decode()
    return {"shape": list(tensor.shape), "dtype": str(tensor.dtype), "elements": elements}


def encode_argument(value: Any) -> Json:
    fields: Json = {}
    if isinstance(value, torch.Tensor):
        kind, fields = "Tensor", {**(encode_tensor(value) or {}), "requires_gradient": value.requires_grad}
    elif isinstance(value, bool | int | float):
        kind = "Boolean" if isinstance(value, bool) else "Integer" if isinstance(value, int) else "Real"
        fields = encode_tensor(torch.tensor(value, dtype=torch.float64)) or {}
    elif isinstance(value, list | tuple):
        kind, fields = "List", {"items": [encode_argument(item) for item in value]}
    elif isinstance(value, slice):
        kind, fields = "Slice", {"items": [encode_argument(item) for item in (value.start, value.stop, value.step)]}
    elif isinstance(value, str | torch.dtype):
        kind, fields = "Text", {"text": str(value)}
    else:
        kind = "None" if value is None else "Ellipsis"
    return {"kind": ARGUMENT_KINDS.index(kind), **fields}


def decode_tensor(reference: Json, key: str = "elements") -> torch.Tensor:
    return torch.from_numpy(np.frombuffer(base64.b64decode(reference[key])).copy()).reshape(reference["shape"])


def flatten_outputs(value: Any) -> list[torch.Tensor | None]:
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in flatten_outputs(item)]
    return [None if value is None else torch.as_tensor(value)]


def list_tensor_arguments(arguments: Arguments) -> Iterator[tuple[str, int, torch.Tensor]]:
    for name, value in arguments.items():
        for index, item in enumerate(value if isinstance(value, list | tuple) else [value]):
            if isinstance(item, torch.Tensor):
                yield name, index, item


def call_pytorch(case: Case, arguments: Arguments) -> Any:
    if case.function:
        return case.function(**arguments)
    name = "_foreach_" + case.name if case.is_foreach else case.name
    modules = [torch.linalg] if name.startswith("linalg_") else [torch.nn.functional, torch, torch.Tensor]
    attribute = name.removeprefix("linalg_")
    function = next(getattr(module, attribute) for module in modules if hasattr(module, attribute))
    first, *keywords = arguments.items()
    try:
        return function(first[1], **dict(keywords))
    except TypeError:  # Some built-in functions do not accept their documented names as keywords.
        return function(*arguments.values())


def find_mismatch(actual: torch.Tensor, reference: Json, dtype: torch.dtype) -> str | None:
    """Compares PyTorch's tensor with the reference of a trial in `dtype`."""
    expected = decode_tensor(reference).reshape(actual.shape)
    values = actual.detach().double()
    if actual.is_floating_point() != ("float" in reference["dtype"]):
        return f"dtype {actual.dtype}, reference {reference['dtype']}"
    if reference["is_exact"] or not actual.is_floating_point():
        bound = torch.zeros_like(expected)
    elif dtype == actual.dtype == torch.float64:
        bound = 1e-9 * expected.abs() + 1e-11
    else:
        limits = max(torch.finfo(dtype), torch.finfo(actual.dtype), key=lambda limits: limits.eps)
        scale = decode_tensor(reference, "error_scale").reshape(actual.shape) + expected.abs() + limits.tiny
        bound = ERROR_SCALE_FACTOR * limits.eps / 2 * scale * reference["reduction_length"] ** 0.25
        values = torch.where(values.isinf() & (expected.abs() + bound > limits.max), expected, values)
    agrees = (values == expected) | (values.isnan() & expected.isnan()) | ((values - expected).abs() <= bound)
    agrees &= values.isfinite() == expected.isfinite()
    if agrees.all():
        return None
    index = int((~agrees).flatten().int().argmax())
    first = [float(tensor.flatten()[index]) for tensor in (values, expected, bound)]
    return f"{int((~agrees).sum())} of {agrees.numel()} differ, first {first[0]} against {first[1]} ± {first[2]:.2g}"


def require_match(label: str, actual: torch.Tensor, reference: Json, dtype: torch.dtype) -> None:
    if list(actual.shape) != reference.get("shape"):
        raise MismatchError(f"{label}: shape {list(actual.shape)}, reference {reference.get('shape')}")
    if mismatch := find_mismatch(actual, reference, dtype):
        raise MismatchError(f"{label}: {mismatch}")


class Oracle:
    def __init__(self, executable: str) -> None:
        self.process = subprocess.Popen([executable], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.function_names: list[str] = json.loads(self.process.stdout.readline())
        self.counts: Counter[str] = Counter()

    def evaluate(self, case: Case, arguments: list[Json], outputs: list[Any], gradients: list[Any]) -> Json:
        request = {
            "function": case.name,
            "is_foreach": case.is_foreach,
            "arguments": arguments,
            "recorded_outputs": [encode_tensor(output) for output in outputs],
            "output_gradients": [encode_tensor(gradient) for gradient in gradients],
        }
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        response: Json = json.loads(self.process.stdout.readline())
        if "error" in response:
            raise MismatchError(response["error"])
        return response

    def check_trial(self, case: Case, arguments: Arguments, dtype: torch.dtype) -> None:
        encoded = [{"name": name, **encode_argument(value)} for name, value in arguments.items()]
        originals = {(name, index): tensor.clone() for name, index, tensor in list_tensor_arguments(arguments)}
        outputs = flatten_outputs(call_pytorch(case, arguments))
        gradients = [torch.randn_like(out) if out is not None and out.requires_grad else None for out in outputs]
        response = self.evaluate(case, encoded, outputs, gradients)
        for index, output in enumerate(outputs):
            if output is not None:
                require_match(f"output {index}", output, (response["outputs"][index:] or [{}])[0], dtype)
                self.counts["outputs"] += 1
        written = {(item["name"], item["item_index"]): item for item in response["written"]}
        for name, index, tensor in list_tensor_arguments(arguments):
            if (name, index) in written:
                require_match(f"written {name}", tensor, written[name, index], dtype)
                self.counts["written arguments"] += 1
            elif not torch.equal(tensor.nan_to_num(), originals[name, index].nan_to_num()):
                raise MismatchError(f"PyTorch writes {name}")
        self.check_gradients(case, arguments, list(zip(outputs, gradients, strict=True)), response, dtype)
        if response["partition_axis_count"] > 0 and dtype == torch.float64 and not case.is_foreach:
            self.check_partition(case, arguments, outputs, response)

    def check_gradients(
        self, case: Case, arguments: Arguments, outputs: list[tuple[Any, Any]], response: Json, dtype: torch.dtype
    ) -> None:
        differentiable = [(output, gradient) for output, gradient in outputs if gradient is not None]
        inputs = [tensor for _, _, tensor in list_tensor_arguments(arguments) if tensor.requires_grad]
        if not differentiable or not inputs:
            return
        last_step: list[torch.Tensor | None] = []
        steps = {output.grad_fn for output, _ in differentiable}
        if len(steps) == 1 and None not in steps and not case.is_definition:
            steps.pop().register_hook(lambda gradients, _: last_step.extend(gradients))
        roots, root_gradients = zip(*differentiable, strict=True)
        gradients = torch.autograd.grad(roots, inputs, root_gradients, materialize_grads=True)
        for gradient, reference in zip(gradients, response["gradients"], strict=True):
            require_match(f"gradient of {reference['name']}", gradient, reference, dtype)
            self.counts["gradients"] += 1
        for gradient in (gradient for gradient in last_step if gradient is not None):
            candidates = response["last_step"] + response["gradients"]
            fitting = [item for item in candidates if math.prod(item["shape"]) == gradient.numel()]
            if fitting and all(find_mismatch(gradient, item, dtype) for item in fitting):
                raise MismatchError(f"no candidate matches the last step, {roots[0].grad_fn.name()}")
            self.counts["last steps" if fitting else "last steps without a candidate"] += 1

    def check_partition(self, case: Case, arguments: Arguments, outputs: list[Any], response: Json) -> None:
        """The last index of the independent axes must give the same part of each output."""
        part = (slice(-1, None),) * response["partition_axis_count"]
        encoded = [
            {"name": name, **encode_argument(value[part] if name in response["partitioned_names"] else value)}
            for name, value in arguments.items()
        ]
        parts = [None if output is None else output[part] for output in outputs]
        for output, reference in zip(parts, self.evaluate(case, encoded, parts, [])["outputs"], strict=False):
            if output is not None:
                require_match("partition", output, reference, torch.float64)
        self.counts["partitions"] += 1


def describe_argument(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(describe_argument, value))}]"
    return f"{str(value.dtype)[6:]}{list(value.shape)}" if isinstance(value, torch.Tensor) else repr(value)


def check_case(oracle: Oracle, case: Case, case_index: int, trial_count: int, registry_line: str) -> str | None:
    for trial in range(trial_count):
        dtype = torch.float64 if case.is_definition else DTYPES[trial % len(DTYPES)]
        arguments = case.make_arguments(Generator(f"{case.name} {case_index} {trial}", dtype))
        try:
            for name in arguments:
                if not case.name.startswith("dist_") and not re.search(rf"[(, ][*&!]?{name}\b", registry_line):
                    raise MismatchError(f"the registry has no parameter {name}")
            oracle.check_trial(case, arguments, dtype)
            oracle.counts["trials"] += 1
        except (MismatchError, RuntimeError, TypeError, ValueError, IndexError) as error:
            if dtype.itemsize == 2 and re.search("not implemented for|only supports|not support", str(error)):
                if not isinstance(error, MismatchError):
                    continue
            described = ", ".join(f"{name}={describe_argument(value)}" for name, value in arguments.items())
            return f"{case.name}({described}): {str(error).splitlines()[0]}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--trials", type=int, default=24, help="trials for each case")
    options = parser.parse_intermixed_args()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    for module in CASE_MODULES:
        importlib.import_module(module)
    oracle = Oracle(options.executable)
    registry = {line.split(" | ")[0]: line for line in REGISTRY_PATH.read_text().splitlines()}
    cases = [case for case in CASES if not options.names or case.name in options.names]
    failures = [f"{name} has no case" for name in sorted(set(oracle.function_names) - {case.name for case in CASES})]
    case_counts: Counter[str] = Counter()
    for case in cases:
        case_counts[case.name] += 1
        if failure := check_case(oracle, case, case_counts[case.name], options.trials, registry.get(case.name, "")):
            failures.append(failure)
    print(*failures, sep="\n")
    counts = ", ".join(f"{count} {label}" for label, count in oracle.counts.items())
    print(f"{len(case_counts)} functions, {len(cases)} cases, {len(failures)} failures; {counts}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
