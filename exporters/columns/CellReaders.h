// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/columns/Columns.h"
#include "model/RowMetrics.h"

/// How the cells of the report are read from a comparison. Columns.cpp says which column uses which.
namespace driftscope::cells {

// Of both sides.
void readDifference(const Comparison &comparison, AlignedValueId row, Statistic which, Cell &cell);
void readRelativeError(const Comparison &comparison, AlignedValueId row, Statistic which, Cell &cell);
void readTensorMetric(const Comparison &comparison, AlignedValueId row, TensorMetric which, Cell &cell);
void readCount(const Comparison &comparison, AlignedValueId row, std::int64_t TensorMetrics::*count, Cell &cell);
void readRequiresGradConsistent(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readFiles(const Comparison &comparison, AlignedValueId row, Cell &cell);

// Of the evaluation.
void readResult(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readStatus(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readAccuracy(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readMessages(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readRelativeL2Error(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readTargetOverflow(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readBenchOverflow(const Comparison &comparison, AlignedValueId row, Cell &cell);

// Of the row's node.
void readStack(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readSourceLine(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readModulePath(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readPairReason(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readPairConfidence(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readMicroStep(const Comparison &comparison, AlignedValueId row, Cell &cell);
void readRecomputed(const Comparison &comparison, AlignedValueId row, Cell &cell);

// For Column::textKey.
std::uint32_t messagesKey(const Comparison &comparison, AlignedValueId row);
std::uint32_t stackKey(const Comparison &comparison, AlignedValueId row);
std::uint32_t sourceLineKey(const Comparison &comparison, AlignedValueId row);

} // namespace driftscope::cells
