// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/columns/Columns.h"

#include "base/PythonText.h"
#include "exporters/columns/CellReaders.h"
#include "exporters/columns/RecomputationColumns.h"
#include "exporters/columns/TextValueColumns.h"
#include "model/InputKind.h"
#include "model/ReportedResult.h"

#include <charconv>
#include <cmath>

namespace driftscope {
namespace {

using ColumnList = std::vector<Column>;
using CellReader = void (*)(const Comparison &, AlignedValueId, Cell &);

// These adapters bind a reader's extra arguments, so that every column is a plain function.

template<auto Read, auto... Arguments>
void fromTarget(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const ValueId value = comparison.alignment->rows[row].target;
    value ? Read(comparison.target(), value, Arguments..., cell) : cell.setText(cells::notApplicable);
}

template<auto Read, auto... Arguments>
void fromBench(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const ValueId value = comparison.alignment->rows[row].bench;
    value ? Read(comparison.bench(), value, Arguments..., cell) : cell.setText(cells::notApplicable);
}

template<auto Read, auto Argument>
void fromBoth(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    Read(comparison, row, Argument, cell);
}

Column plainColumn(std::string_view header, TranslatableMessage description, CellReader read,
                   std::uint32_t (*textKey)(const Comparison &, AlignedValueId) = nullptr)
{
    return {header, std::move(description), false, false, read, textKey};
}

Column errorColumn(std::string_view header, TranslatableMessage description, CellReader read)
{
    return {header, std::move(description), true, false, read};
}

Column similarityColumn(std::string_view header, TranslatableMessage description, CellReader read)
{
    return {header, std::move(description), true, true, read};
}

ColumnList identityColumns()
{
    using namespace cells;
    return {
        plainColumn("NPU Name", TranslatableMessage::tr("The value's name in the target"), fromTarget<readName>),
        plainColumn("Bench Name", TranslatableMessage::tr("The value's name in the bench"), fromBench<readName>),
        plainColumn("NPU Dtype", TranslatableMessage::tr("The target's element type"), fromTarget<readDType>),
        plainColumn("Bench Dtype", TranslatableMessage::tr("The bench's element type"), fromBench<readDType>),
        plainColumn("NPU Tensor Shape", TranslatableMessage::tr("The target's shape"), fromTarget<readShape>),
        plainColumn("Bench Tensor Shape", TranslatableMessage::tr("The bench's shape"), fromBench<readShape>),
        plainColumn("NPU Requires_grad", TranslatableMessage::tr("requires_grad of the target"),
                    fromTarget<readRequiresGrad>),
        plainColumn("Bench Requires_grad", TranslatableMessage::tr("requires_grad of the bench"),
                    fromBench<readRequiresGrad>),
    };
}

ColumnList tensorMetricColumns()
{
    using cells::readTensorMetric;
    using enum TensorMetric;
    return {
        similarityColumn("Cosine", TranslatableMessage::tr("Cosine similarity; 1 is best"),
                         fromBoth<readTensorMetric, Cosine>),
        errorColumn("EucDist", TranslatableMessage::tr("Euclidean distance"), fromBoth<readTensorMetric, Distance>),
        errorColumn("MaxAbsErr", TranslatableMessage::tr("The largest absolute error of an element"),
                    fromBoth<readTensorMetric, MaxAbsoluteError>),
        errorColumn("MaxRelativeErr", TranslatableMessage::tr("The largest relative error of an element"),
                    fromBoth<readTensorMetric, MaxRelativeError>),
        similarityColumn("One Thousandth Err Ratio",
                         TranslatableMessage::tr("The share of elements with a relative error below 0.001; 1 is best"),
                         fromBoth<readTensorMetric, OneThousandthRatio>),
        similarityColumn("Five Thousandths Err Ratio",
                         TranslatableMessage::tr("The share of elements with a relative error below 0.005; 1 is best"),
                         fromBoth<readTensorMetric, FiveThousandthsRatio>),
    };
}

ColumnList differenceColumns()
{
    using namespace cells;
    using enum Statistic;
    return {
        errorColumn("Max diff", TranslatableMessage::tr("The target's maximum minus the bench's"),
                    fromBoth<readDifference, Max>),
        errorColumn("Min diff", TranslatableMessage::tr("The target's minimum minus the bench's"),
                    fromBoth<readDifference, Min>),
        errorColumn("Mean diff", TranslatableMessage::tr("The target's mean minus the bench's"),
                    fromBoth<readDifference, Mean>),
        errorColumn("L2norm diff", TranslatableMessage::tr("The target's L2 norm minus the bench's"),
                    fromBoth<readDifference, Norm>),
        errorColumn("MaxRelativeErr", TranslatableMessage::tr("The maximum's relative error"),
                    fromBoth<readRelativeError, Max>),
        errorColumn("MinRelativeErr", TranslatableMessage::tr("The minimum's relative error"),
                    fromBoth<readRelativeError, Min>),
        errorColumn("MeanRelativeErr", TranslatableMessage::tr("The mean's relative error"),
                    fromBoth<readRelativeError, Mean>),
        errorColumn("NormRelativeErr", TranslatableMessage::tr("The L2 norm's relative error"),
                    fromBoth<readRelativeError, Norm>),
    };
}

ColumnList statisticColumns()
{
    using cells::readStatistic;
    using enum Statistic;
    return {
        plainColumn("NPU max", TranslatableMessage::tr("The target's maximum"), fromTarget<readStatistic, Max>),
        plainColumn("NPU min", TranslatableMessage::tr("The target's minimum"), fromTarget<readStatistic, Min>),
        plainColumn("NPU mean", TranslatableMessage::tr("The target's mean"), fromTarget<readStatistic, Mean>),
        plainColumn("NPU l2norm", TranslatableMessage::tr("The target's L2 norm"), fromTarget<readStatistic, Norm>),
        plainColumn("Bench max", TranslatableMessage::tr("The bench's maximum"), fromBench<readStatistic, Max>),
        plainColumn("Bench min", TranslatableMessage::tr("The bench's minimum"), fromBench<readStatistic, Min>),
        plainColumn("Bench mean", TranslatableMessage::tr("The bench's mean"), fromBench<readStatistic, Mean>),
        plainColumn("Bench l2norm", TranslatableMessage::tr("The bench's L2 norm"), fromBench<readStatistic, Norm>),
    };
}

ColumnList checksumColumns()
{
    return {
        plainColumn("NPU MD5", TranslatableMessage::tr("The target's CRC-32 checksum"),
                    fromTarget<cells::readChecksum>),
        plainColumn("BENCH MD5", TranslatableMessage::tr("The bench's CRC-32 checksum"),
                    fromBench<cells::readChecksum>),
    };
}

ColumnList resultColumns()
{
    using namespace cells;
    return {
        plainColumn("Requires_grad Consistent", TranslatableMessage::tr("Whether requires_grad is equal on both sides"),
                    readRequiresGradConsistent),
        plainColumn("Result", TranslatableMessage::tr("The status in msprobe's terms"), readResult),
        plainColumn("Err_message", TranslatableMessage::tr("The reasons for the result"), readMessages, messagesKey),
        plainColumn("NPU_Stack_Info", TranslatableMessage::tr("The target's call stack"), readStack, stackKey),
    };
}

ColumnList statusColumns()
{
    using namespace cells;
    return {
        plainColumn("Status", TranslatableMessage::tr("The status that the rule set assigned to the value"),
                    readStatus),
        errorColumn("Relative L2 Error",
                    TranslatableMessage::tr(
                        "The norm of the difference over the larger norm; an estimate where only statistics exist"),
                    readRelativeL2Error),
        plainColumn("Module Path", TranslatableMessage::tr("The module that made the call"), readModulePath),
        plainColumn("Source Line", TranslatableMessage::tr("Where the target's own code made the call"), readSourceLine,
                    sourceLineKey),
    };
}

ColumnList countColumns()
{
    using cells::readCount;
    return {
        plainColumn("NPU NaN Count", TranslatableMessage::tr("Elements of the target that are NaN"),
                    fromBoth<readCount, &TensorMetrics::targetNanCount>),
        plainColumn("NPU Inf Count", TranslatableMessage::tr("Elements of the target that are infinite"),
                    fromBoth<readCount, &TensorMetrics::targetInfCount>),
        plainColumn("Bench NaN Count", TranslatableMessage::tr("Elements of the bench that are NaN"),
                    fromBoth<readCount, &TensorMetrics::benchNanCount>),
        plainColumn("Bench Inf Count", TranslatableMessage::tr("Elements of the bench that are infinite"),
                    fromBoth<readCount, &TensorMetrics::benchInfCount>),
        plainColumn("Zero Bench Count",
                    TranslatableMessage::tr("Elements that are zero only in the bench, which inflate MaxRelativeErr"),
                    fromBoth<readCount, &TensorMetrics::zeroBenchCount>),
    };
}

ColumnList nodeColumns()
{
    using namespace cells;
    return {
        plainColumn("NPU Overflow Level",
                    TranslatableMessage::tr("How NaN or infinity passes through the target's node"),
                    readTargetOverflow),
        plainColumn("Bench Overflow Level",
                    TranslatableMessage::tr("How NaN or infinity passes through the bench's node"), readBenchOverflow),
        plainColumn("Pair Reason", TranslatableMessage::tr("Why the two nodes were paired"), readPairReason),
        plainColumn("Pair Confidence", TranslatableMessage::tr("The confidence of the pairing, from 0 to 1"),
                    readPairConfidence),
        plainColumn("Micro Step", TranslatableMessage::tr("The micro-batch within the step"), readMicroStep),
        plainColumn("Recomputed",
                    TranslatableMessage::tr("Whether the call repeats a forward call for the backward pass"),
                    readRecomputed),
    };
}

void readShownStep(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setNumber(comparison.evaluation->shownSteps[row], Cell::Kind::Integer);
}

const ReportedResult &getReported(const Comparison &comparison, AlignedValueId row)
{
    return comparison.reportedResults->rows[comparison.alignment->rows[row].target];
}

void readReportedText(const Comparison &comparison, AlignedValueId row, StringId ReportedResult::*text, Cell &cell)
{
    const StringId id = getReported(comparison, row).*text;
    cell.setText(id ? comparison.target().strings[id] : cells::notApplicable);
}

void readReportedMetric(const Comparison &comparison, AlignedValueId row, std::size_t metric, Cell &cell)
{
    const std::optional<double> number = getReported(comparison, row).metrics[metric];
    number ? cell.setNumber(*number) : cell.setText(cells::notApplicable);
}

void readReportedOverflow(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const std::optional<bool> overflows = getReported(comparison, row).overflows;
    cell.setText(!overflows ? cells::notApplicable : *overflows ? "YES" : "NO");
}

void readOperatorType(const Dump &dump, ValueId value, Cell &cell)
{
    cell.setText(dump.strings[dump.nodes[dump.values[value].node].prefix]);
}

template<std::size_t Metric>
Column reportedColumn(TranslatableMessage description)
{
    return {reportedMetricNames[Metric], std::move(description), true, Metric == 0,
            fromBoth<readReportedMetric, Metric>};
}

/// An offline-inference result keeps the metrics of its file, under their own names.
ColumnList reportedColumns()
{
    return {
        reportedColumn<0>(TranslatableMessage::tr("Cosine similarity; 1 is best")),
        reportedColumn<1>(TranslatableMessage::tr("The norm of the difference over the bench's norm")),
        reportedColumn<2>(TranslatableMessage::tr("The largest absolute error of an element")),
        reportedColumn<3>(TranslatableMessage::tr("The mean absolute error")),
        reportedColumn<4>(TranslatableMessage::tr("The root of the mean squared error")),
        reportedColumn<5>(TranslatableMessage::tr("The largest relative error of an element")),
        reportedColumn<6>(TranslatableMessage::tr("The mean relative error")),
        reportedColumn<7>(TranslatableMessage::tr("The sum of the relative errors")),
        reportedColumn<8>(
            TranslatableMessage::tr("The Kullback-Leibler divergence of the two distributions of values")),
        plainColumn("StandardDeviation", TranslatableMessage::tr("The mean and the standard deviation of each side"),
                    fromBoth<readReportedText, &ReportedResult::deviation>),
        plainColumn("OverFlow", TranslatableMessage::tr("Whether the operator overflowed float16"),
                    readReportedOverflow),
        plainColumn("Index", TranslatableMessage::tr("The operator's number in the file"),
                    fromBoth<readReportedText, &ReportedResult::index>),
        plainColumn("OpType", TranslatableMessage::tr("The operator's type"), fromTarget<readOperatorType>),
    };
}

} // namespace

std::vector<Column> getColumns(const Comparison &comparison)
{
    if (holdsTextValues(comparison.target()))
        return getTextValueColumns(comparison);
    const DumpMode mode = comparison.alignment->mode();
    ColumnList columns = identityColumns();
    const auto append = [&](const ColumnList &more) { columns.insert(columns.end(), more.begin(), more.end()); };
    if (comparison.reportedResults) {
        append(reportedColumns());
    } else if (mode >= DumpMode::Statistics) {
        append(mode == DumpMode::Tensor ? tensorMetricColumns() : differenceColumns());
        append(statisticColumns());
    } else if (mode == DumpMode::Checksum) {
        append(checksumColumns());
    }
    append(resultColumns());
    if (mode == DumpMode::Tensor)
        append({plainColumn("Data_name", TranslatableMessage::tr("The tensor files of both sides"), cells::readFiles)});
    if (comparison.evaluation->rules == RuleSetKind::MsprobeClassic) {
        append({plainColumn("Accuracy Reached or Not",
                            TranslatableMessage::tr("The accuracy check of msprobe 1.x to 8.x"), cells::readAccuracy)});
    }
    if (comparison.timeSeries) {
        append({plainColumn("Step",
                            TranslatableMessage::tr(
                                "The step that the row shows: the first that is flagged, or else the most anomalous"),
                            readShownStep)});
    }
    append(statusColumns());
    if (mode == DumpMode::Tensor)
        append(countColumns());
    append(nodeColumns());
    append(getRecomputationColumns(comparison));
    return columns;
}

} // namespace driftscope
