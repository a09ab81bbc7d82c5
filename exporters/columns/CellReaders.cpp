// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/columns/CellReaders.h"

#include "base/PythonText.h"
#include "model/Names.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>
#include <cmath>
#include <limits>

namespace driftscope::cells {
namespace {

/// Fills a diff or relative error cell, unless two unequal numbers are left to compute with.
[[gnu::always_inline]] inline std::optional<StatisticPair>
unequalNumbers(const Alignment &alignment, AlignedValueId row, Statistic which, Cell &cell)
{
    const std::optional<StatisticPair> pair = getStatisticPair(alignment, row, which);
    if (pair && !pair->isEqual())
        return pair;
    const bool isPaired = alignment.rows[row].isPaired();
    const ValueKind kind = alignment.getPrimaryValue(row).kind;
    if (!pair && isPaired && nonTensorValuesDiffer(alignment, row))
        cell.setText("Diff");
    else if (pair || (isPaired && kind != ValueKind::Tensor && kind != ValueKind::Device))
        cell.setNumber(0, Cell::Kind::Integer);
    else
        cell.setText(notApplicable);
    return {};
}

AlignedNodeId getPair(const Comparison &comparison, AlignedValueId row)
{
    return comparison.alignment->rows[row].pair;
}

/// As in msprobe, a stack stands on the first row of the target's forward call.
StackId getShownStack(const Comparison &comparison, AlignedValueId row)
{
    const AlignedNode &pair = comparison.alignment->pairs[getPair(comparison, row)];
    if (!pair.target || pair.rows[0] != row)
        return {};
    const Node &node = comparison.target().nodes[pair.target];
    return node.direction == Direction::Forward ? node.stack : StackId();
}

template<typename IdType>
std::uint32_t getKey(IdType id)
{
    return id ? id.index() + 1 : 0;
}

/// For non-tensor values that differ, which an evaluation gives an infinite error whatever their distance.
void readScalarError(const Alignment &alignment, AlignedValueId row, Cell &cell)
{
    const std::optional<StatisticPair> numbers = getStatisticPair(alignment, row, Statistic::Max);
    if (!numbers || numbers->isEqual())
        cell.setText(notApplicable);
    else if (!std::isfinite(numbers->difference()))
        cell.setNumber(std::numeric_limits<double>::infinity());
    else
        cell.setNumber(std::abs(numbers->difference()) / std::max(std::abs(numbers->target), std::abs(numbers->bench)));
}

} // namespace

void readDifference(const Comparison &comparison, AlignedValueId row, Statistic which, Cell &cell)
{
    if (const auto pair = unequalNumbers(*comparison.alignment, row, which, cell))
        cell.setNumber(pair->difference());
}

void readRelativeError(const Comparison &comparison, AlignedValueId row, Statistic which, Cell &cell)
{
    if (const auto pair = unequalNumbers(*comparison.alignment, row, which, cell))
        cell.setNumber(pair->relativeError() * 100, Cell::Kind::Percent);
}

void readTensorMetric(const Comparison &comparison, AlignedValueId row, TensorMetric which, Cell &cell)
{
    const TensorMetrics &metrics = comparison.measurements->of(row);
    if (const std::optional<double> number = computeTensorMetric(metrics, which))
        return cell.setNumber(*number);
    switch (metrics.state) {
    case MeasureState::Measured:
        return cell.setText(notApplicable);
    case MeasureState::ShapeMismatch:
        return cell.setText("shape unmatched");
    case MeasureState::Pending:
        return cell.setText("pending");
    default:
        return cell.setText("unsupported");
    }
}

void readCount(const Comparison &comparison, AlignedValueId row, std::int64_t TensorMetrics::*count, Cell &cell)
{
    if (const TensorMetrics *metrics = comparison.measurements->measured(row))
        cell.setNumber(static_cast<double>(metrics->*count), Cell::Kind::Integer);
    else
        cell.setText({});
}

void readRequiresGradConsistent(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Alignment &alignment = *comparison.alignment;
    cell.setText(formatPythonBool(alignment.rows[row].isPaired() && isRequiresGradConsistent(alignment, row)));
}

void readFiles(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const auto append = [&](const Dump &dump, ValueId value) {
        const bool hasFile = value && dump.values[value].file;
        appendPythonString(cell.buffer, hasFile ? dump.strings[dump.values[value].file] : "-1");
    };
    cell.buffer = "[";
    append(comparison.target(), comparison.alignment->rows[row].target);
    cell.buffer += ", ";
    append(comparison.bench(), comparison.alignment->rows[row].bench);
    cell.setText(cell.buffer += ']');
}

void readResult(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setText(getResultKeyword(comparison.evaluation->rows[row].status));
}

void readStatus(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Evaluation &evaluation = *comparison.evaluation;
    const Status status = evaluation.rows[row].status;
    // Thresholds say nothing about rounding or about where error enters.
    const bool usesThresholds
        = evaluation.rules == RuleSetKind::Msprobe || evaluation.rules == RuleSetKind::MsprobeClassic;
    const bool isGraded = status == Status::Rounding || status >= Status::Inherited;
    cell.setText(usesThresholds && isGraded ? getResultKeyword(status) : getKeyword(status));
}

void readAccuracy(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    constexpr std::array<std::string_view, 4> words = {"None", "Yes", "No", "Unmatched"};
    const Accuracy accuracy = computeClassicAccuracy(*comparison.alignment, *comparison.measurements, row);
    cell.setText(words[static_cast<std::size_t>(accuracy)]);
}

void readMessages(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    QJsonArray messages;
    for (const Note *note : comparison.evaluation->getNotes(row))
        messages.append(toQString(std::string(getResultKeyword(note->level)) + ": " + note->text.toUtf8()));
    cell.buffer = QJsonDocument(messages).toJson(QJsonDocument::Compact).toStdString();
    cell.setText(cell.buffer);
}

void readRelativeL2Error(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const float error = comparison.evaluation->rows[row].error;
    const TensorMetrics *metrics = comparison.measurements->measured(row);
    // The measurement has more digits, but includes padded positions that the evaluation may have excluded.
    if (metrics
        && (std::isnan(error) || (!std::isinf(error) && static_cast<float>(metrics->live.relativeError()) == error)))
        cell.setNumber(metrics->live.relativeError());
    else if (std::isinf(error) && !comparison.alignment->getPrimaryValue(row).isTensor())
        readScalarError(*comparison.alignment, row, cell);
    else if (std::isnan(error))
        cell.setText(notApplicable);
    else
        cell.setNumber(error);
}

void readTargetOverflow(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setText(getKeyword(comparison.evaluation->pairs[getPair(comparison, row)].targetOverflow));
}

void readBenchOverflow(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setText(getKeyword(comparison.evaluation->pairs[getPair(comparison, row)].benchOverflow));
}

void readStack(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Dump &dump = comparison.target();
    const StackId stack = getShownStack(comparison, row);
    if (!stack)
        return cell.setText(notApplicable);
    cell.buffer = "[";
    for (const FrameId frame : dump.stacks[stack]) {
        if (cell.buffer.size() > 1)
            cell.buffer += ", ";
        appendPythonString(cell.buffer, dump.strings[dump.frames[frame].text]);
    }
    cell.setText(cell.buffer += ']');
}

void readSourceLine(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Dump &dump = comparison.target();
    const FrameId frame = dump.findUserFrame(comparison.alignment->pairs[getPair(comparison, row)].target);
    if (!frame)
        return cell.setText({});
    cell.buffer = dump.strings[dump.frames[frame].file];
    cell.setText(cell.buffer.append(":").append(std::to_string(dump.frames[frame].line)));
}

void readModulePath(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const AlignedNodeId pair = getPair(comparison, row);
    cell.setText(
        comparison.alignment->getPrimaryDump(pair).getModulePath(comparison.alignment->getPrimaryNodeId(pair)));
}

void readPairReason(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setText(getKeyword(comparison.alignment->pairs[getPair(comparison, row)].reason));
}

void readPairConfidence(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const AlignedNode &pair = comparison.alignment->pairs[getPair(comparison, row)];
    if (pair.isPaired())
        cell.setNumber(std::round(pair.confidence * 100.0) / 100);
    else
        cell.setText({});
}

void readMicroStep(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setNumber(comparison.alignment->getPrimaryNode(getPair(comparison, row)).microStep, Cell::Kind::Integer);
}

void readRecomputed(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setText(comparison.alignment->getPrimaryNode(getPair(comparison, row)).isRecomputed ? "True" : "");
}

std::uint32_t messagesKey(const Comparison &comparison, AlignedValueId row)
{
    return getKey(comparison.evaluation->rows[row].note);
}

std::uint32_t stackKey(const Comparison &comparison, AlignedValueId row)
{
    return getKey(getShownStack(comparison, row));
}

std::uint32_t sourceLineKey(const Comparison &comparison, AlignedValueId row)
{
    const NodeId node = comparison.alignment->pairs[getPair(comparison, row)].target;
    return node ? getKey(comparison.target().nodes[node].stack) : 0;
}

} // namespace driftscope::cells
