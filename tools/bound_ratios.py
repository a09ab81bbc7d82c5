#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""bound_ratios.py REPORT.csv...: print the largest bound ratio of each operator and dtype, largest first."""

import csv
import re
import sys
from collections import defaultdict
from pathlib import Path

NODE_PATTERN = re.compile(r"(?:^|\.)([A-Za-z_]\w*)\.(?:\d+\.)?(forward|backward|parameters_grad)\b")


def print_bound_ratios(report_paths: list[str]) -> None:
    rows_by_operator: dict[str, list[dict[str, str]]] = defaultdict(list)
    for path in report_paths:
        with Path(path).open(encoding="utf-8-sig", newline="") as report:
            for row in csv.DictReader(report):
                match = NODE_PATTERN.search(row["NPU Name"])
                if match and row.get("NPU Bound Ratio", "N/A") != "N/A":
                    rows_by_operator[f"{match[1]} {match[2]} {row['NPU Dtype']}"].append(row)
    worst_rows = [
        (max(rows, key=lambda row: float(row["NPU Bound Ratio"])), operator, len(rows))
        for operator, rows in rows_by_operator.items()
    ]
    print(f"{'ratio':>8} {'error':>9} {'bound':>9} {'values':>6}  operator, worst value")
    for row, operator, value_count in sorted(worst_rows, key=lambda entry: -float(entry[0]["NPU Bound Ratio"])):
        ratio, error, bound = (
            float(row[f"NPU {name}"]) for name in ("Bound Ratio", "Local Error", "Local Error Bound")
        )
        print(f"{ratio:8.3g} {error:9.2e} {bound:9.2e} {value_count:6}  {operator}, {row['NPU Name']}")


if __name__ == "__main__":
    print_bound_ratios(sys.argv[1:])
