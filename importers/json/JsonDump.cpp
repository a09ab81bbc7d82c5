// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/JsonDump.h"

#include "base/Parallel.h"
#include "importers/json/AclGraphRecords.h"
#include "importers/json/ConstructFile.h"
#include "importers/json/FsdpBuffers.h"
#include "importers/json/RecordFile.h"
#include "importers/json/StackFile.h"

#include <filesystem>

namespace driftscope {
namespace {

/// A file beside dump.json. The records can be compared without it, so nothing about it is fatal.
struct Companion
{
    Companion(const DumpSource &source, const char *name)
        : path(std::filesystem::path(source.file).replace_filename(name))
    {
    }

    void readWith(const std::function<void()> &read)
    {
        std::error_code error;
        exists = std::filesystem::exists(path, error);
        try {
            if (exists)
                read();
        } catch (const Error &exception) {
            diagnostics.push_back(exception.diagnostic());
        }
    }

    void reportTo(Dump &dump, Severity severity) const
    {
        for (const Diagnostic &diagnostic : diagnostics)
            dump.diagnostics.push_back({severity, diagnostic.file, diagnostic.message});
    }

    std::string path;
    bool exists = false;
    Diagnostics diagnostics;
};

void reportCompanions(Dump &dump, Companion &construct, Companion &stack)
{
    if (!construct.exists && dump.level != "L1") {
        construct.diagnostics.push_back(
            {.file = construct.path,
             .message
             = TranslatableMessage::tr("The file is missing, so the hierarchy is inferred from names and order.")});
    }
    if (!stack.exists) {
        stack.diagnostics.push_back(
            {.file = stack.path,
             .message = TranslatableMessage::tr("The file is missing, so there are no source lines.")});
    }
    // The hierarchy is all the data that a structure dump has.
    construct.reportTo(dump, dump.mode == DumpMode::Structure ? Severity::Error : Severity::Warning);
    stack.reportTo(dump, Severity::Warning);
}

Diagnostic explainEmptyDump(const Dump &dump)
{
    const std::string &file = dump.sources.front().file;
    if (dump.task == "overflow_check")
        return {Severity::Info, file,
                TranslatableMessage::tr("The dump holds no records, because no call overflowed.")};
    return {Severity::Error, file, TranslatableMessage::tr("The dump holds no records.")};
}

} // namespace

Dump importJsonDump(const DumpSource &source, const TaskContext &task)
{
    RecordFile records;
    ConstructFile constructFile;
    StackFile stackFile;
    Companion construct(source, "construct.json");
    Companion stack(source, "stack.json");
    const TaskContext quiet{task.stop, {}};
    parallelInvoke({
        [&] { records = readRecordFile(source, task); },
        [&] { construct.readWith([&] { constructFile.read(construct.path, construct.diagnostics, quiet); }); },
        [&] { stack.readWith([&] { stackFile.read(stack.path, stack.diagnostics, quiet); }); },
    });

    Dump &dump = records.dump;
    if (dump.nodes.empty() && dump.mode != DumpMode::Structure && dump.diagnostics.empty())
        dump.diagnostics.push_back(explainEmptyDump(dump));
    HierarchyEvidence evidence;
    if (!construct.exists && !stack.exists && records.namesFramework && hasAclGraphRecords(dump)) {
        dump.omitsScalars = true;
        restoreNonFiniteStatistics(dump);
        evidence.links = sortAclGraphRecords(dump);
    } else if (dump.level != "debug") {
        reportCompanions(dump, construct, stack);
        evidence.links = constructFile.links(dump.strings, task);
        evidence.stackByName = stackFile.addTo(dump, task);
        evidence.isOldRelease = !records.namesFramework || stackFile.hasOldLayout();
    }
    buildHierarchy(dump, evidence, task);
    markUnwrittenFsdpBuffers(dump);
    return std::move(dump);
}

} // namespace driftscope
