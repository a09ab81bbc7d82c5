# SPDX-License-Identifier: GPL-3.0-or-later
"""Tests of the Python module, with the real program."""

from __future__ import annotations

import contextlib
import json
import math
import os
import pickle
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import driftscope

DEMO_ARCHIVE = Path(__file__).resolve().parents[2] / "resources" / "demo.tar.xz"


def describe_tensor(scale: float) -> dict[str, object]:
    statistics = {"Max": 2 * scale, "Min": 0.5 * scale, "Mean": scale, "Norm": 9 * scale}
    return {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [8, 8], "requires_grad": False, **statistics}


def write_dump(directory: Path, output_scale: float = 1.0) -> Path:
    """Write the statistics dump of one call, whose output is multiplied by `output_scale`."""
    call = {"input_args": [describe_tensor(1.0)] * 2, "input_kwargs": {}, "output": [describe_tensor(8 * output_scale)]}
    dump = {"task": "statistics", "level": "L1", "framework": "pytorch", "data": {"Torch.matmul.0.forward": call}}
    directory.mkdir(parents=True)
    (directory / "dump.json").write_text(json.dumps(dump, indent=1))
    return directory


@contextlib.contextmanager
def change_directory(directory: Path) -> Iterator[None]:
    previous_directory = os.getcwd()
    os.chdir(directory)
    try:
        yield
    finally:
        os.chdir(previous_directory)


class ModuleTest(unittest.TestCase):
    def setUp(self) -> None:
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(change_directory(self.directory))
        self.bench = write_dump(self.directory / "bench")
        self.faulty = write_dump(self.directory / "faulty", output_scale=3.0)

    def use_fake_program(self, script: str) -> None:
        program = self.directory / "program"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        patch = mock.patch.dict(os.environ, DRIFTSCOPE_CLI=str(program))
        patch.start()
        self.addCleanup(patch.stop)

    def test_reports_demo_fault_with_source_line(self) -> None:
        subprocess.run(["tar", "xf", DEMO_ARCHIVE, "--one-top-level=demo"], check=True)
        with self.assertRaises(driftscope.MismatchError) as caught:
            driftscope.assert_match("demo/target", "demo/bench", language="en")
        comparison = caught.exception.comparison
        finding = comparison.findings[0]
        self.assertEqual(comparison.verdict, "diverged")
        self.assertIsInstance(finding.step, int)
        self.assertIsInstance(finding.evidence[0], str)
        self.assertEqual(comparison.coverage.paired_nodes, comparison.coverage.target_nodes)
        loss = next(outcome for outcome in comparison.outcomes if outcome.kind == "loss")
        self.assertEqual((loss.target, loss.agrees), (loss.json["target"], loss.json["agrees"]))
        assert finding.target_source is not None
        self.assertIn(finding.summary, str(caught.exception))
        self.assertIn(f"tiny_gpt.py:{finding.target_source.line}: {finding.target_source.code}", str(caught.exception))

    def test_matching_dumps_pass_and_write_no_file(self) -> None:
        target = write_dump(self.directory / "target")
        files = set(self.directory.rglob("*"))
        comparison = driftscope.assert_match(target, self.bench)
        self.assertEqual((comparison.verdict, comparison.findings, comparison.json["schema"]), ("match", (), 1))
        self.assertEqual(set(self.directory.rglob("*")), files)

    def test_mismatch_is_picklable_assertion_error(self) -> None:
        with self.assertRaisesRegex(AssertionError, r"Torch\.matmul\.0\.forward") as caught:
            driftscope.assert_match(self.faulty, self.bench)
        self.assertEqual(str(pickle.loads(pickle.dumps(caught.exception))), str(caught.exception))

    def test_inconclusive_comparison_raises(self) -> None:
        for step in (0, 1):
            write_dump(self.directory / "target" / f"step{step}" / "rank0")
            write_dump(self.directory / "reference" / f"step{step}" / "rank0")
        (self.directory / "target/step1/rank0/dump.json").write_text("{")
        with self.assertRaisesRegex(driftscope.MismatchError, r"(?s)^inconclusive.*step1/rank0/dump\.json"):
            driftscope.assert_match("target", "reference")
        driftscope.assert_match("target", "reference", steps=range(1), ranks=[0])

    def test_checks_single_run_and_parses_infinity(self) -> None:
        overflowed = write_dump(self.directory / "overflowed", output_scale=math.inf)
        self.assertEqual(driftscope.compare(overflowed).findings[0].node, "Torch.matmul.0.forward")
        self.assertEqual(driftscope.compare(overflowed, self.bench).findings[0].error, math.inf)

    def test_suppressed_finding_passes(self) -> None:
        finding = driftscope.compare(self.faulty, self.bench).findings[0]
        suppressions = {"format": 2, "benign": [{"key": finding.key, "error": finding.error}]}
        Path("benign.yaml").write_text(json.dumps(suppressions))
        self.assertTrue(driftscope.assert_match(self.faulty, self.bench, benign="benign.yaml").findings[0].benign)

    def test_writes_requested_reports(self) -> None:
        driftscope.compare(self.faulty, self.bench, output_directory="reports", formats=["csv", "html"])
        self.assertEqual({file.suffix for file in Path("reports").iterdir()}, {".csv", ".html"})

    def test_passes_paths_verbatim_in_c_locale(self) -> None:
        for name in ("--help", "-tp", "数据 目录", "a=b,c; $(d)"):
            with self.subTest(name), mock.patch.dict(os.environ, LC_ALL="C"):
                write_dump(Path(name), output_scale=3.0)
                self.assertRegex(driftscope.compare(name, self.bench, language="zh_CN").headline, "[\u4e00-\u9fff]")

    def test_passes_rules_and_extra_arguments(self) -> None:
        self.assertEqual(driftscope.compare(self.faulty, self.bench, rules="exact").json["rules"], "exact")
        comparison = driftscope.compare(self.faulty, self.bench, extra_arguments=["--rules", "msprobe"])
        self.assertEqual(comparison.json["rules"], "msprobe")

    def test_missing_dump_raises_with_its_path(self) -> None:
        with self.assertRaisesRegex(driftscope.CommandError, "status 2.*不存在"):
            driftscope.assert_match("不存在", self.bench)

    def test_rejects_invalid_arguments(self) -> None:
        with self.assertRaisesRegex(TypeError, "'step'"):
            driftscope.compare(self.faulty, self.bench, step=[0])  # type: ignore[call-arg]
        with self.assertRaisesRegex(TypeError, "extra_arguments"):
            driftscope.compare(self.faulty, self.bench, extra_arguments="-lm")
        with self.assertRaisesRegex(ValueError, "steps is empty"):
            driftscope.compare(self.faulty, self.bench, steps=[])
        with self.assertRaisesRegex(ValueError, "golden_path"):
            driftscope.compare(self.faulty, "")

    def test_program_failure_raises(self) -> None:
        cases = {"kill -9 $$": "status -9", "echo text": "no valid result", "echo '{\"schema\": 2}'": "found 2"}
        for script, expected_message in cases.items():
            with self.subTest(script), self.assertRaisesRegex(driftscope.CommandError, expected_message):
                self.use_fake_program(script)
                driftscope.assert_match(self.faulty, self.bench)
        Path("program").unlink()
        with self.assertRaisesRegex(driftscope.CommandError, "Cannot run"):
            driftscope.compare(self.faulty, self.bench)

    def test_timeout_raises(self) -> None:
        self.use_fake_program("exec sleep 600")
        with self.assertRaises(subprocess.TimeoutExpired):
            driftscope.compare(self.faulty, self.bench, timeout=0.1)
