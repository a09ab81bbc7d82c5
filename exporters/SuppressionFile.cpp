// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/SuppressionFile.h"

#include "base/AtomicFile.h"

#include <yaml-cpp/emitter.h>

namespace driftscope {

void writeSuppressionFile(const Suppressions &suppressions, const std::string &file)
{
    YAML::Emitter yaml;
    yaml << YAML::Comment("Findings that Driftscope lists but does not count as a divergence.");
    yaml << YAML::BeginMap << "format" << suppressionFileFormat << "benign" << YAML::BeginSeq;
    yaml.SetDoublePrecision(3);
    for (const auto &[key, acceptedError] : suppressions)
        yaml << YAML::BeginMap << "key" << YAML::DoubleQuoted << key << "error" << acceptedError << YAML::EndMap;
    yaml << YAML::EndSeq << YAML::EndMap << YAML::Newline;
    writeFileAtomically(file, {yaml.c_str(), yaml.size()});
}

} // namespace driftscope
