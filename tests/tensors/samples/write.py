#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the files beside this script with the real torch.save and numpy.save, and expected.json with what those
libraries say the files hold: dtype, shape and the elements in row-major order, as [real, imaginary] texts."""

import json
from pathlib import Path

import numpy as np
import torch

folder = Path(__file__).parent
expected = {}


def record(file, dtype, shape, elements):
    parts = [(x.real, x.imag) if isinstance(x, complex) else (x + 0, 0) for x in elements]
    expected[file] = {"dtype": dtype, "shape": list(shape), "elements": [[str(a), str(b)] for a, b in parts]}


def save_torch(name, tensor, **options):
    torch.save(tensor, folder / f"{name}.pt", **options)
    plain = tensor.detach().resolve_conj().resolve_neg()
    plain = plain.double() if plain.is_floating_point() else plain
    record(f"{name}.pt", str(tensor.dtype).removeprefix("torch."), tensor.shape, plain.flatten().tolist())


def save_numpy(name, array, version=None):
    with open(folder / f"{name}.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    record(f"{name}.npy", array.dtype.name, array.shape, array.flatten().tolist())


reals = [0.0, -1.5, 0.1, 1e-7, 1e-40, 65504.0, float("inf"), float("-inf"), float("nan")]
for name in ["float16", "bfloat16", "float32", "float64"]:
    save_torch(name, torch.tensor(reals, dtype=torch.float64).to(getattr(torch, name)))
for name in ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]:
    save_torch(name, torch.arange(256, dtype=torch.uint8).view(getattr(torch, name)))
for name in ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]:
    limits = np.iinfo(name)
    array = np.array([limits.min, 0, 7, limits.max - 1, limits.max], name)
    save_torch(name, torch.from_numpy(array))
    save_numpy(name, array)
for name in ["complex64", "complex128", "bool"]:
    array = np.array([1 + 2j, 0, -3.5j, 0.25] if name != "bool" else [1, 0, 1], name)
    save_torch(name, torch.from_numpy(array))
    save_numpy(name, array)
for name in ["float16", "float32", "float64"]:
    save_numpy(name, np.array(reals, name))

cube = torch.arange(60.0).reshape(3, 4, 5)
waves = torch.tensor([1 + 2j, 3 - 4j])
save_torch("permuted", cube.permute(2, 0, 1))
save_torch("offset", cube[1])
save_torch("sliced", cube.bfloat16()[1:, ::2, 1::3])
save_torch("expanded", cube[0, :, :1].expand(2, 4, 3))
save_torch("overlapping", cube.flatten()[:9].unfold(0, 4, 2))
save_torch("scalar", cube[2, 3, 4])
save_torch("empty", torch.zeros(2, 0, 3))
save_torch("conjugated", waves.conj())
save_torch("negated", waves.conj().imag)
save_torch("parameter", torch.nn.Parameter(cube[0].clone()))
save_torch("protocol4", cube[0].t(), pickle_protocol=4)
save_numpy("fortran", np.asfortranarray(cube.numpy()))
save_numpy("big-endian", cube.numpy().astype(">f4"))
save_numpy("big-endian-complex", waves.numpy().astype(">c8"))
save_numpy("scalar", np.array(2.5))
save_numpy("empty", np.zeros((0, 4), "f4"))
save_numpy("version2", cube[0].numpy(), (2, 0))
save_numpy("version3", cube[0].numpy(), (3, 0))

# Files that hold no single numeric tensor.
torch.save({"weight": waves}, folder / "refused-dictionary.pt")
torch.save(torch.eye(2).to_sparse(), folder / "refused-sparse.pt")
torch.save(waves, folder / "refused-legacy.pt", _use_new_zipfile_serialization=False)
np.save(folder / "refused-objects.npy", np.array([{}], object))

lines = [f"{json.dumps(file)}:{json.dumps(entry, separators=(',', ':'))}" for file, entry in expected.items()]
(folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
