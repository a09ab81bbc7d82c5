// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/DumpImporter.h"

#include "importers/ImporterRegistry.h"

namespace driftscope {

ImportedData importSource(const DumpSource &source, const TaskContext &task)
{
    return getImporter(source).import(source, task);
}

Dump importDump(const DumpSource &source, const TaskContext &task)
{
    ImportedData data = importSource(source, task);
    if (Dump *dump = std::get_if<Dump>(&data))
        return std::move(*dump);
    throw Error(source.file,
                TranslatableMessage::tr("Expected a dump, but found a monitor's output or an offline result."));
}

Dump importFirstRecords(const DumpSource &source, const TaskContext &task)
{
    return getImporter(source).importFirstRecords(source, task);
}

} // namespace driftscope
