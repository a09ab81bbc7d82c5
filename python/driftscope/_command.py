# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs driftscope-cli."""

from __future__ import annotations

import importlib.metadata
import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

from driftscope._result import Comparison, Finding, parse_comparison

if TYPE_CHECKING:
    from _typeshed import StrPath
    from typing_extensions import Unpack

PROGRAM_NAME = "driftscope-cli"
VERDICT_EXIT_STATUSES = (0, 1, 3)
MAX_LISTED_ITEMS = 10


class Options(TypedDict, total=False):
    """The keyword arguments of `compare` and `assert_match`. None selects the default."""

    steps: Iterable[int] | None
    ranks: Iterable[int] | None
    rules: Literal["rounding", "exact", "msprobe", "msprobe-classic"] | None
    noise: StrPath | None
    benign: StrPath | None
    language: Literal["en", "zh_CN"] | None
    output_directory: StrPath | None
    formats: Iterable[Literal["xlsx", "csv", "html", "drift"]] | None
    extra_arguments: Sequence[StrPath] | None
    timeout: float | None


class CommandError(RuntimeError):
    """driftscope-cli gave no verdict. The message has the file and the cause."""


class MismatchError(AssertionError):
    """The verdict of `comparison` is not "match"."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.comparison = comparison

    def __str__(self) -> str:
        return "\n".join(_describe_comparison(self.comparison))


def _describe_finding(finding: Finding) -> str:
    indices = (("step", finding.step), ("rank", finding.rank))
    location = ", ".join([finding.node, *(f"{name} {index}" for name, index in indices if index is not None)])
    lines = [f"- {finding.summary} [{finding.kind}: {location}]"]
    if source := finding.target_source:
        lines.append(f"  {source.file}:{source.line}: {source.code}")
    return "\n".join(lines)


def _describe_comparison(comparison: Comparison) -> Iterator[str]:
    yield f"{comparison.verdict}: {comparison.headline}"
    findings = [_describe_finding(finding) for finding in comparison.findings if not finding.benign]
    diagnostics = [
        ": ".join(filter(None, (item.severity, item.file, item.message)))
        for item in comparison.diagnostics
        if item.severity != "info"
    ]
    for items in (findings, diagnostics):
        yield from items[:MAX_LISTED_ITEMS]
        if len(items) > MAX_LISTED_ITEMS:
            yield f"... and {len(items) - MAX_LISTED_ITEMS} more"


def _find_program() -> str:
    """Return $DRIFTSCOPE_CLI, or else the program that was installed with this module, or else the one on PATH."""
    if program := os.environ.get("DRIFTSCOPE_CLI"):
        return program
    # A virtual environment that is not activated has its programs outside PATH.
    for distribution in importlib.metadata.distributions(name="driftscope"):
        for file in distribution.files or ():
            if file.name == PROGRAM_NAME and os.path.isfile(path := str(file.locate())):
                return path
    if program := shutil.which(PROGRAM_NAME):
        return program
    raise CommandError(f"{PROGRAM_NAME} is not on PATH. Set DRIFTSCOPE_CLI to its path.")


def _join_values(name: str, values: Iterable[object] | None) -> str | None:
    if values is None:
        return None
    text = values if isinstance(values, str) else ",".join(map(str, values))
    if not text:
        raise ValueError(f"{name} is empty. Pass None for the default.")
    return text


def _build_arguments(target: StrPath, bench: StrPath | None, options: Options) -> list[str]:
    if unknown_names := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown_names[0]!r}")
    output_directory = options.get("output_directory")
    formats = _join_values("formats", options.get("formats"))
    values: dict[str, StrPath | None] = {
        "target_path": target,
        "golden_path": bench,
        "step": _join_values("steps", options.get("steps")),
        "rank": _join_values("ranks", options.get("ranks")),
        "rules": options.get("rules"),
        "noise": options.get("noise"),
        "benign": options.get("benign"),
        "language": options.get("language"),
        "output_path": output_directory,
        "format": "none" if formats is None and output_directory is None else formats,
    }
    arguments = ["compare", "--json"]
    for flag, value in values.items():
        if value == "":
            raise ValueError(f"The value for --{flag} is empty.")
        if value is not None:
            arguments.append(f"--{flag}={os.fspath(value)}")  # With "=", a path may start with a hyphen.
    extra_arguments = options.get("extra_arguments") or ()
    if isinstance(extra_arguments, str):
        raise TypeError("extra_arguments must be a sequence of arguments, not a string")
    return [*arguments, *(os.fspath(argument) for argument in extra_arguments)]


def compare(target: StrPath, bench: StrPath | None = None, **options: Unpack[Options]) -> Comparison:
    """Compare the dumps of `target`, the run under test, with those of `bench`, or check `target` alone.

    No report is written unless `output_directory` or `formats` is given. Raise CommandError if the comparison cannot
    run, and subprocess.TimeoutExpired after `timeout` seconds.
    """
    arguments = _build_arguments(target, bench, options)
    program = _find_program()
    try:
        process = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=options.get("timeout"),
            check=False,
        )
    except OSError as error:
        raise CommandError(f"Cannot run {program}: {error.strerror}.") from error
    error_output = process.stderr.decode(errors="replace").strip()
    if process.returncode not in VERDICT_EXIT_STATUSES:
        raise CommandError(f"{program} exited with status {process.returncode}. {error_output}")
    try:
        return parse_comparison(json.loads(process.stdout))
    except (KeyError, TypeError, ValueError) as error:
        raise CommandError(f"{program} printed no valid result: {error!r}. {error_output}") from error


def assert_match(target: StrPath, bench: StrPath | None = None, **options: Unpack[Options]) -> Comparison:
    """Return `compare(target, bench, **options)` if its verdict is "match", and otherwise raise MismatchError.

    An inconclusive comparison raises too: what was not compared never passes.
    """
    __tracebackhide__ = True  # pytest reports the caller's line.
    comparison = compare(target, bench, **options)
    if comparison.verdict != "match":
        raise MismatchError(comparison)
    return comparison
