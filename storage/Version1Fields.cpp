// SPDX-License-Identifier: GPL-3.0-or-later

#include "storage/Version1Fields.h"

namespace driftscope::saved {
namespace {

struct Version1Dump
{
    std::shared_ptr<const TimeSeriesTable> series;
    Table<ValueId, ReportedResult> reportedResults;
};

struct Version1Alignment
{
    std::optional<Version1Dump> target;
    std::optional<Version1Dump> bench;
};

struct Version1Comparison
{
    std::optional<Version1Alignment> alignment;
    std::shared_ptr<const Version1Comparison> baseline;
};

void visitFields(Version1Dump &record, auto &&field)
{
    field("history", record.series);
    field("reported", record.reportedResults);
}

void visitFields(Version1Alignment &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
}

void visitFields(Version1Comparison &record, auto &&field)
{
    field("alignment", record.alignment);
    field("noise", record.baseline);
}

void copyVersion1Fields(const Version1Comparison &stored, Comparison &comparison)
{
    if (!stored.alignment || !stored.alignment->target || !stored.alignment->bench)
        throw CorruptDataError();
    const Version1Dump &target = *stored.alignment->target;
    if (target.series)
        comparison.timeSeries = std::make_shared<const TimeSeriesPair>(target.series, stored.alignment->bench->series);
    if (!target.reportedResults.empty())
        comparison.reportedResults = std::make_shared<const ReportedResultTable>(target.reportedResults);
    if (stored.baseline && comparison.baseline) {
        auto baseline = std::make_shared<Comparison>(*comparison.baseline);
        copyVersion1Fields(*stored.baseline, *baseline);
        comparison.baseline = std::move(baseline);
    }
}

} // namespace

void decodeVersion1Fields(DecodedBlob &blob, Comparison &comparison)
{
    std::string_view rest = blob.bytes;
    Version1Comparison stored;
    ColumnDecoder(blob, rest).take(stored);
    copyVersion1Fields(stored, comparison);
}

} // namespace driftscope::saved
