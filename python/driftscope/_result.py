# SPDX-License-Identifier: GPL-3.0-or-later
"""The output of `driftscope-cli compare --json` as objects. Each attribute has the name of its JSON key."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

SCHEMA_VERSION = 1

Verdict = Literal["match", "diverged", "inconclusive"]


@dataclass(frozen=True)
class SourceLine:
    """The line of the model that made a call."""

    file: str
    line: int
    code: str


@dataclass(frozen=True)
class Finding:
    """One origin of divergence. `benign` is true if a suppression accepts it."""

    node: str
    bench_node: str
    step: int | None
    rank: int | None
    kind: str
    summary: str
    evidence: tuple[str, ...]
    advice: str
    target_source: SourceLine | None
    bench_source: SourceLine | None
    key: str
    error: float | None
    thin_evidence: bool
    benign: bool
    json: dict[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Outcome:
    """A result of one step, such as its loss. `agrees` is None if it was not compared."""

    kind: str
    step: int | None
    rank: int | None
    target: float | None
    bench: float | None
    relative_error: float | None
    tolerance: float | None
    agrees: bool | None
    json: dict[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Coverage:
    """How much of the dumps was compared."""

    target_nodes: int
    bench_nodes: int
    paired_nodes: int
    recomputed_nodes: int
    tensors: int
    compared_tensors: int
    json: dict[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Diagnostic:
    """A note about the input, such as a file that was skipped."""

    severity: Literal["info", "warning", "error"]
    file: str
    message: str


@dataclass(frozen=True)
class Comparison:
    """The result of a comparison. `json` holds the whole document, including the keys that have no attribute."""

    verdict: Verdict
    headline: str
    sensitivity: str
    coverage: Coverage
    outcomes: tuple[Outcome, ...]
    findings: tuple[Finding, ...]
    diagnostics: tuple[Diagnostic, ...]
    json: dict[str, Any] = field(repr=False, compare=False)


def _parse_number(value: float | str | None) -> float | None:
    """Convert a JSON number, or one of the strings "nan", "inf" and "-inf"."""
    return None if value is None else float(value)


def _parse_source_line(source: dict[str, Any] | None) -> SourceLine | None:
    return None if source is None else SourceLine(source["file"], source["line"], source["code"])


def _parse_finding(finding: dict[str, Any]) -> Finding:
    return Finding(
        node=finding["node"],
        bench_node=finding["bench_node"],
        step=finding["step"],
        rank=finding["rank"],
        kind=finding["kind"],
        summary=finding["summary"],
        evidence=tuple(finding["evidence"]),
        advice=finding["advice"],
        target_source=_parse_source_line(finding["target_source"]),
        bench_source=_parse_source_line(finding["bench_source"]),
        key=finding["key"],
        error=_parse_number(finding["error"]),
        thin_evidence=finding["thin_evidence"],
        benign=finding["benign"],
        json=finding,
    )


def _parse_outcome(outcome: dict[str, Any]) -> Outcome:
    return Outcome(
        kind=outcome["kind"],
        step=outcome["step"],
        rank=outcome["rank"],
        target=_parse_number(outcome["target"]),
        bench=_parse_number(outcome["bench"]),
        relative_error=_parse_number(outcome["relative_error"]),
        tolerance=_parse_number(outcome["tolerance"]),
        agrees=outcome["agrees"],
        json=outcome,
    )


def _parse_coverage(coverage: dict[str, Any]) -> Coverage:
    return Coverage(
        target_nodes=coverage["target_nodes"],
        bench_nodes=coverage["bench_nodes"],
        paired_nodes=coverage["paired_nodes"],
        recomputed_nodes=coverage["recomputed_nodes"],
        tensors=coverage["tensors"],
        compared_tensors=coverage["compared_tensors"],
        json=coverage,
    )


def parse_comparison(document: dict[str, Any]) -> Comparison:
    """Convert the JSON `document`. Raise ValueError if it has another schema than SCHEMA_VERSION."""
    if document["schema"] != SCHEMA_VERSION:
        raise ValueError(f"expected schema {SCHEMA_VERSION}, found {document['schema']!r}")
    return Comparison(
        verdict=document["verdict"],
        headline=document["headline"],
        sensitivity=document["sensitivity"],
        coverage=_parse_coverage(document["coverage"]),
        outcomes=tuple(map(_parse_outcome, document["outcomes"])),
        findings=tuple(map(_parse_finding, document["findings"])),
        diagnostics=tuple(
            Diagnostic(item["severity"], item["file"], item["message"]) for item in document["diagnostics"]
        ),
        json=document,
    )
