// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/UnsavedTensors.h"

#include "base/ParallelIds.h"
#include "model/Checksum.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <vector>

namespace driftscope {
namespace {

bool isFileAbsent(const Dump &dump, const Value &value)
{
    std::error_code error;
    const std::filesystem::path directory = dump.sources.front().tensorDirectory;
    return !std::filesystem::exists(directory / dump.strings[value.file], error) && !error;
}

/// The collector computes no statistics for a FRACTAL_NZ tensor either.
void dropNzFileNames(Dump &dump)
{
    std::size_t count = 0;
    for (Value &value : dump.values) {
        if (!value.file || value.statistic(Statistic::Max) || dump.shapes[value.shape].elementCount == 0
            || isXorChecksum(dump.strings[value.checksum]) || !isFileAbsent(dump, value))
            continue;
        value.file = {};
        ++count;
    }
    if (count > 0) {
        dump.diagnostics.push_back(
            {Severity::Warning, dump.sources.front().file,
             TranslatableMessage::tr("Tensors with neither statistics nor a file were not compared: %1. The collector "
                                     "skips tensors in the FRACTAL_NZ format.")
                 .arg(count)});
    }
}

/// `bench_path` needs checksums, and saves either all the tensors of a call or none.
void dropMatchingCallFileNames(Dump &dump)
{
    if (dump.task != "tensor"
        || std::ranges::none_of(dump.values, [](const Value &value) { return value.file && value.checksum; }))
        return;
    std::vector<ValueId> unsaved;
    std::size_t callCount = 0;
    for (const Node &node : dump.nodes) {
        const std::size_t countBefore = unsaved.size();
        bool hasSavedTensor = false;
        for (const ValueId id : node.values) {
            if (!dump.values[id].file || dump.getShape(id).elementCount == 0)
                continue;
            if (isFileAbsent(dump, dump.values[id]))
                unsaved.push_back(id);
            else
                hasSavedTensor = true;
        }
        if (hasSavedTensor && unsaved.size() > countBefore)
            return;
        callCount += unsaved.size() > countBefore ? 1 : 0;
    }
    if (unsaved.empty())
        return;
    for (const ValueId id : unsaved)
        dump.values[id].file = {};
    dump.hashesStorageOrder = true;
    dump.diagnostics.push_back(
        {Severity::Info, dump.sources.front().file,
         TranslatableMessage::tr("Calls without tensor files were compared by checksum and statistics: %1. With "
                                 "bench_path, the collector saves only the calls that differ.")
             .arg(callCount)});
}

} // namespace

void dropUnsavedFileNames(Dump &dump)
{
    if (!parallelAnyOf(dump.values, [](const Value &value) { return bool(value.file); }))
        return;
    dropNzFileNames(dump);
    dropMatchingCallFileNames(dump);
}

} // namespace driftscope
