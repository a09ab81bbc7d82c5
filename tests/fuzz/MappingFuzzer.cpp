// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/mapping/MappingReader.h"

using namespace driftscope;

/// The first byte chooses the kind of mapping, and the rest is its YAML file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    if (size == 0)
        return 0;
    const auto kind = static_cast<MappingKind>(data[0] % (static_cast<int>(MappingKind::Pairs) + 1));
    try {
        Mapping mapping;
        for (const YamlValue &document : parseYaml(std::string(data + 1, data + size), "mapping.yaml"))
            readMapping(document, kind, "mapping.yaml", mapping);
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
