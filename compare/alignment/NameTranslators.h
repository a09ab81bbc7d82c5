// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/Mapping.h"

#include <unordered_map>

namespace driftscope::pairing {

/// What a name is on the bench, and the indices of the rules that say so.
struct Translation
{
    std::string name;
    std::vector<std::size_t> rules;
    bool renamesEnd = false; ///< A rule covered the last segment.
};

/// Turns the target's dotted scopes into the bench's, by a layer mapping.
class LayerTranslator
{
public:
    LayerTranslator(const Dump &target, const Dump &bench, const std::vector<LayerRule> &rules);

    Translation translate(std::string_view scope) const;

private:
    const std::vector<LayerRule> &m_rules;
    std::unordered_map<std::string_view, std::vector<std::size_t>> m_rulesOfClass;
    std::unordered_map<std::string_view, std::string_view> m_classOfPath;
    int m_layerShift = 0; ///< From the target's lowest layer number in a pipeline stage to the bench's.
};

/// Turns the target's "path.Class" into the bench's, by a cell mapping.
class CellTranslator
{
public:
    explicit CellTranslator(const std::vector<NameRule> &rules);

    Translation translate(std::string subject) const;

private:
    const std::vector<NameRule> &m_rules;
    std::unordered_map<std::string_view, std::size_t> m_ruleOfSubject;
};

} // namespace driftscope::pairing
