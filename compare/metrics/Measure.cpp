// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/Measure.h"

#include "base/Parallel.h"
#include "base/ParallelIds.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/Padding.h"
#include "compare/metrics/RowTensors.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <atomic>

namespace driftscope {
namespace {

/// What the dumps alone say about a row.
MeasureState stateBeforeReading(const Alignment &alignment, const AlignedValue &row)
{
    if (!row.isPaired() || row.tokenScope == TokenScope::Incomparable)
        return MeasureState::NoFiles;
    const auto isEmpty = [](const Dump &dump, ValueId value) {
        return dump.values[value].isTensor() && dump.getShape(value).elementCount == 0;
    };
    // The collector saves no file for an empty tensor, though it may name one.
    if (alignment.mode() == DumpMode::Tensor && isEmpty(*alignment.target, row.target)
        && isEmpty(*alignment.bench, row.bench))
        return MeasureState::Empty;
    return hasElements(*alignment.target, row.target) && hasElements(*alignment.bench, row.bench)
        ? MeasureState::Pending
        : MeasureState::NoFiles;
}

TensorMetrics unmeasured(MeasureState state, TranslatableMessage note)
{
    return {.state = state, .note = std::move(note)};
}

TranslatableMessage joined(TranslatableMessage first, TranslatableMessage second)
{
    return first.empty() ? second : TranslatableMessage::tr("%1 %2").arg(std::move(first)).arg(std::move(second));
}

/// Says how the rows after the first @p validRows compare, which no verdict takes into account.
TranslatableMessage noteOnPadding(const RowTensors &tensors, std::int64_t validRows, const TaskContext &task)
{
    const Shape &shape = tensors.target->shape();
    const std::int64_t first = shape.elementCount / shape.dimensions.front() * validRows;
    TranslatableMessage note = TranslatableMessage::tr("Only %{1:the first row was|the first %1 rows were} written, so "
                                                       "the padding after %{1:it|them} is not evaluated.")
                                   .arg(validRows);
    if (shape.dimensions != tensors.bench->shape().dimensions)
        return note;
    const TensorMetrics tail = measureElements(*tensors.target, *tensors.bench, first, shape.elementCount, {}, task);
    return joined(std::move(note),
                  TranslatableMessage::tr("Of its %1 %{element|elements} %2 %{differs|differ}; %3 %{is|are} NaN or "
                                          "infinite on the target and %4 on the bench.")
                      .arg(tail.elementCount)
                      .arg(tail.differingCount)
                      .arg(tail.targetNanCount + tail.targetInfCount)
                      .arg(tail.benchNanCount + tail.benchInfCount));
}

TensorMetrics measureRow(RowTensors tensors, std::optional<std::int64_t> validRows, const TaskContext &task)
{
    if (validRows && tensors.hasRowsBeyond(*validRows)) {
        tensors.note = joined(std::move(tensors.note), noteOnPadding(tensors, *validRows, task));
        tensors.keepRows(*validRows);
    }
    if (!tensors.areComparable())
        return unmeasured(MeasureState::ShapeMismatch, joined(tensors.note, tensors.describeShapes()));
    const std::int64_t count = tensors.target->shape().elementCount;
    if (count == 0)
        return unmeasured(MeasureState::Empty,
                          tensors.note.empty() ? TranslatableMessage::tr("The tensors are empty.") : tensors.note);
    TensorMetrics metrics = measureElements(*tensors.target, *tensors.bench, 0, count, tensors.fill, task);
    metrics.note = std::move(tensors.note);
    return metrics;
}

TranslatableMessage formatErrorNote(const Diagnostic &error)
{
    return error.file.empty() ? error.message : TranslatableMessage::tr("%1: %2").arg(error.file).arg(error.message);
}

void summariseUnreadable(const std::vector<AlignedValueId> &rows, Measurements &measurements)
{
    const auto isUnreadable
        = [&](AlignedValueId row) { return measurements.rows[row].state == MeasureState::Unreadable; };
    const auto first = std::ranges::find_if(rows, isUnreadable);
    if (first == rows.end())
        return;
    measurements.diagnostics.push_back(
        {Severity::Error,
         {},
         TranslatableMessage::tr("%1 of %2 %{pair|pairs} of tensors could not be read, so only %{1:its|their} "
                                 "statistics are compared. The first is %3")
             .arg(std::ranges::count_if(rows, isUnreadable))
             .arg(rows.size())
             .arg(measurements.rows[*first].note)});
}

void reportUnusedCalibrations(const Dump &dump, const MatrixTransforms &calibrations, Diagnostics &diagnostics)
{
    MatrixTransforms unused = calibrations;
    for (auto value = dump.values.begin(); value != dump.values.end() && !unused.empty(); ++value)
        unused.erase(std::string(getMatrixTransformKey(dump.strings[value->file])));
    for (const auto &entry : unused) {
        diagnostics.push_back(
            {Severity::Warning, dump.sources.front().file,
             TranslatableMessage::tr("The matrix transform file names the tensor %1, which this dump did not save.")
                 .arg(entry.first)});
    }
}

} // namespace

Measurements makePendingMeasurements(const Alignment &alignment)
{
    Measurements measurements;
    const auto getState = [&](AlignedValueId row) { return stateBeforeReading(alignment, alignment.rows[row]); };
    const auto hasFiles = [&](AlignedValueId row) { return getState(row) != MeasureState::NoFiles; };
    for (const AlignedValueId row : parallelFilterIds(alignment.rows.ids(), hasFiles)) {
        const MeasureState state = getState(row);
        measurements.rows.resize(alignment.rows.size());
        measurements.rows[row].state = state;
        if (state == MeasureState::Empty)
            measurements.rows[row].note = TranslatableMessage::tr("The tensors are empty.");
    }
    return measurements;
}

Measurements measure(const Alignment &alignment, const TensorSource &tensors, const TaskContext &task,
                     const PostProcessing &postProcessing)
{
    Measurements measurements = makePendingMeasurements(alignment);
    measurements.postProcessing = postProcessing;
    std::vector<AlignedValueId> pending;
    for (const AlignedValueId row : measurements.rows.ids()) {
        if (measurements.rows[row].state == MeasureState::Pending)
            pending.push_back(row);
    }

    const ValidRows validRows
        = postProcessing.cropsPadding && !pending.empty() ? ValidRows(alignment, tensors, task) : ValidRows();
    std::atomic<std::uint64_t> done = 0;
    parallelFor(pending.size(), [&](std::size_t index) {
        const AlignedValueId row = pending[index];
        try {
            measurements.rows[row]
                = measureRow(openRow(alignment, row, tensors, postProcessing), validRows.of(alignment.rows[row]), task);
        } catch (const Error &error) {
            measurements.rows[row] = unmeasured(MeasureState::Unreadable, formatErrorNote(error.diagnostic()));
        }
        task.report(Stage::Measure, ++done, pending.size());
    });
    summariseUnreadable(pending, measurements);
    if (!alignment.isSingleRun()) {
        reportUnusedCalibrations(*alignment.target, postProcessing.target, measurements.diagnostics);
        reportUnusedCalibrations(*alignment.bench, postProcessing.bench, measurements.diagnostics);
    }
    return measurements;
}

} // namespace driftscope
