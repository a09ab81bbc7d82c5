#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Check changed C++ files with the commands of a unity build.

tidy:  run clang-tidy on each unity unit whose directory has a changed file.
alone: compile each changed source by itself, because a unity build hides missing includes.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class TranslationUnit:
    file: Path
    compiler_arguments: list[str]  # Without the output and input files.
    sources: list[Path]


def read_translation_units(build_directory: Path) -> Iterator[TranslationUnit]:
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = [file]
        if file.parent.name == "Unity":
            sources = [SOURCE_DIRECTORY / name for name in re.findall(r'^#include "(.*)"', file.read_text(), re.M)]
        arguments = shlex.split(entry["command"])
        yield TranslationUnit(file, arguments[: arguments.index("-o")], sources)


def list_tidy_commands(
    units: list[TranslationUnit], changed_files: set[Path], build_directory: Path
) -> Iterator[list[str]]:
    changed_directories = {file.parent for file in changed_files}
    for unit in units:
        if any(source.parent in changed_directories for source in unit.sources):
            yield [
                "clang-tidy-22",
                "--quiet",
                f"-p={build_directory}",
                f"--config-file={SOURCE_DIRECTORY / '.clang-tidy'}",
                "--extra-arg=-w",  # Compiler warnings are GCC's to report.
                str(unit.file),
            ]


def list_compile_commands(units: list[TranslationUnit], changed_files: set[Path]) -> Iterator[list[str]]:
    for unit in units:
        for source in unit.sources:
            if source != unit.file and not changed_files.isdisjoint({source, source.with_suffix(".h")}):
                yield [*unit.compiler_arguments, "-fsyntax-only", "-w", str(source)]


def run_command(command: list[str]) -> bool:
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if process.returncode != 0:
        print(f"{command[-1]} failed:\n{process.stdout}", flush=True)
    return process.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["tidy", "alone"])
    parser.add_argument("build_directory", type=Path)
    parser.add_argument("changed_files", type=Path, nargs="*")
    arguments = parser.parse_args()
    units = list(read_translation_units(arguments.build_directory))
    changed_files = {file.resolve() for file in arguments.changed_files}
    if arguments.check == "tidy":
        commands = list_tidy_commands(units, changed_files, arguments.build_directory)
    else:
        commands = list_compile_commands(units, changed_files)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as executor:
        results = list(executor.map(run_command, commands))
    print(f"{arguments.check}: {results.count(False)} of {len(results)} translation units have errors")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
