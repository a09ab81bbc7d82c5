# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare two msprobe dumps from Python. All analysis happens in the driftscope-cli program."""

from driftscope._command import CommandError, MismatchError, Options, assert_match, compare
from driftscope._result import Comparison, Coverage, Diagnostic, Finding, Outcome, SourceLine, Verdict

__all__ = [
    "CommandError",
    "Comparison",
    "Coverage",
    "Diagnostic",
    "Finding",
    "MismatchError",
    "Options",
    "Outcome",
    "SourceLine",
    "Verdict",
    "assert_match",
    "compare",
]
