// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/mapping/MappingFiles.h"

#include "importers/mapping/MappingReader.h"

#include <QString>

namespace driftscope {

Mapping loadMapping(const MappingFiles &files)
{
    Mapping mapping;
    mapping.preset = files.preset;
    const auto load = [&](const std::string &file, MappingKind kind) {
        if (file.empty())
            return;
        for (const YamlValue &document : readYamlFile(file))
            readMapping(document, kind, file, mapping);
    };
    load(files.layer, MappingKind::Layer);
    load(files.cell, MappingKind::Cell);
    load(files.api, MappingKind::Api);
    load(files.data, MappingKind::Data);
    load(files.pairs, MappingKind::Pairs);
    return mapping;
}

MappingPreset parseMappingPreset(std::string_view name)
{
    const QString backend = toQString(name).toLower();
    if (backend == u"fsdp")
        return MappingPreset::Fsdp;
    if (backend == u"megatron")
        return MappingPreset::Megatron;
    throw Error({}, TranslatableMessage::tr("The training backend must be fsdp or megatron, not \"%1\".").arg(name));
}

} // namespace driftscope
