# SPDX-License-Identifier: GPL-3.0-or-later
"""The list of oracle cases, and the random generator of their arguments."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

Arguments = dict[str, Any]
Choice = TypeVar("Choice")


class Generator:
    """Draws the arguments of one trial. `shape` is a random shape of three axes that the trial's tensors share."""

    def __init__(self, seed: str, dtype: torch.dtype) -> None:
        self.random = random.Random(seed)
        torch.manual_seed(self.random.getrandbits(32))
        self.dtype = dtype
        self.shape = self.sizes(3)

    def integer(self, lowest: int, highest: int) -> int:
        return self.random.randint(lowest, highest)

    def sizes(self, count: int, lowest: int = 2, highest: int = 6) -> list[int]:
        return [self.integer(lowest, highest) for _ in range(count)]

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def flag(self) -> bool:
        return self.pick(False, True)

    def number(self, lowest: float = -2, highest: float = 2) -> float:
        return self.random.uniform(lowest, highest)

    def axis(self) -> int:
        return self.integer(-3, 2)

    def constant(self, *shape: int) -> torch.Tensor:
        return (1.5 * torch.randn(shape or self.shape, dtype=torch.float64)).to(self.dtype)

    def tensor(self, *shape: int) -> torch.Tensor:
        return self.constant(*shape).requires_grad_()

    def uniform(self, lowest: float, highest: float, *shape: int) -> torch.Tensor:
        values = torch.rand(shape or self.shape, dtype=torch.float64)
        return (lowest + (highest - lowest) * values).to(self.dtype).requires_grad_()

    def tied(self, *shape: int) -> torch.Tensor:
        """Many equal elements, and zeros."""
        return (self.constant(*shape).round() + 0.0).requires_grad_()

    def special(self) -> torch.Tensor:
        """Some elements are NaN or infinite."""
        values = torch.tensor([torch.nan, torch.inf, -torch.inf], dtype=self.dtype)[self.indices(3, *self.shape)]
        return torch.where(self.mask() & self.mask(), values, self.constant())

    def indices(self, limit: int, *shape: int) -> torch.Tensor:
        return torch.randint(limit, shape)

    def integers(self, lowest: int = -100, highest: int = 100) -> torch.Tensor:
        dtype = self.pick(torch.int8, torch.int32, torch.int64, torch.uint8 if lowest >= 0 else torch.int16)
        return torch.randint(lowest, highest, self.shape).to(dtype)

    def mask(self, *shape: int) -> torch.Tensor:
        return torch.rand(shape or self.shape) < 0.5

    def broadcast(self) -> torch.Tensor:
        """A tensor that broadcasts to `shape`."""
        return self.tensor(*[self.pick(1, size, size) for size in self.shape[self.integer(0, 2) :]])

    def operand(self) -> torch.Tensor | float:
        """A second operand that exercises broadcasting and type promotion."""
        wider = torch.promote_types(self.dtype, torch.float32)
        return self.pick(
            self.broadcast(),
            self.broadcast(),
            self.number(),
            self.integer(1, 3),
            self.integers(1, 100),
            torch.tensor(self.number(), dtype=wider),
        )


@dataclass
class Case:
    name: str
    make_arguments: Callable[[Generator], Arguments]
    function: Callable[..., Any] | None  # takes the arguments by name; None means PyTorch's function of that name
    is_foreach: bool
    is_definition: bool  # `function` is a plain definition and not a kernel, so it runs in float64 only


CASES: list[Case] = []


def add_case(
    names: str | Sequence[str],
    make_arguments: Callable[[Generator], Arguments],
    function: Callable[..., Any] | None = None,
    *,
    is_foreach: bool = False,
    is_definition: bool = False,
) -> None:
    for name in names.split() if isinstance(names, str) else names:
        CASES.append(Case(name, make_arguments, function, is_foreach, is_definition))


def add_definition(names: str, make_arguments: Callable[[Generator], Arguments], function: Callable[..., Any]) -> None:
    add_case(names, make_arguments, function, is_definition=True)
