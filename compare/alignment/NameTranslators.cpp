// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/NameTranslators.h"

#include "compare/alignment/ModulePath.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// The class whose layers MindFormers numbers across all pipeline stages, and Megatron within each.
constexpr std::string_view pipelineStageClass = "ParallelTransformer";

std::optional<int> lowestStageLayer(const Dump &dump)
{
    std::optional<int> lowest;
    for (const NodeId node : dump.nodes.ids()) {
        const NodeId parent = dump.tree.parent(node);
        const std::string_view name = getLastName(dump.strings[dump.nodes[node].path]);
        if (parent && name.starts_with("layers.") && dump.strings[dump.nodes[parent].operation] == pipelineStageClass) {
            const int layer = indexIn(name.substr(name.find('.') + 1));
            lowest = std::min(lowest.value_or(layer), layer);
        }
    }
    return lowest;
}

bool startsWithSegments(std::string_view path, std::string_view start)
{
    return !start.empty() && path.starts_with(start) && (path.size() == start.size() || path[start.size()] == '.');
}

} // namespace

LayerTranslator::LayerTranslator(const Dump &target, const Dump &bench, const std::vector<LayerRule> &rules)
    : m_rules(rules)
{
    if (rules.empty())
        return;
    for (std::size_t index = 0; index < rules.size(); ++index)
        m_rulesOfClass[rules[index].targetClass].push_back(index);
    for (const Node &node : target.nodes) {
        if (node.kind == NodeKind::Module)
            m_classOfPath.emplace(target.strings[node.path], target.strings[node.operation]);
    }
    const std::optional<int> own = lowestStageLayer(target);
    const std::optional<int> other = lowestStageLayer(bench);
    m_layerShift = own && other ? *other - *own : 0;
}

Translation LayerTranslator::translate(std::string_view scope) const
{
    Translation translation;
    std::string_view currentClass = "TopLayer";
    std::string_view outerClass;
    for (std::size_t start = 0; start < scope.size();) {
        const std::string_view rest = scope.substr(start);
        std::string_view taken = rest.substr(0, rest.find('.'));
        std::optional<std::size_t> best;
        if (const auto found = m_rulesOfClass.find(currentClass); found != m_rulesOfClass.end()) {
            for (const std::size_t index : found->second) {
                const std::string &name = m_rules[index].names.target;
                if (name.size() >= taken.size() && startsWithSegments(rest, name)) {
                    best = index;
                    taken = name;
                }
            }
        }
        translation.renamesEnd = best.has_value();
        if (best) {
            translation.rules.push_back(*best);
            appendSegment(translation.name, m_rules[*best].names.bench);
        } else if (outerClass == pipelineStageClass && currentClass == "layers" && isIndex(taken)) {
            appendSegment(translation.name, std::to_string(std::int64_t(indexIn(taken)) + m_layerShift));
        } else {
            appendSegment(translation.name, taken);
        }
        // A level with no node of its own, such as a module list, goes by its name.
        const auto known = m_classOfPath.find(scope.substr(0, start + taken.size()));
        outerClass = currentClass;
        currentClass = known == m_classOfPath.end() ? taken.substr(taken.rfind('.') + 1) : known->second;
        start += taken.size() + 1;
    }
    return translation;
}

CellTranslator::CellTranslator(const std::vector<NameRule> &rules)
    : m_rules(rules)
{
    for (std::size_t index = 0; index < rules.size(); ++index)
        m_ruleOfSubject[rules[index].target] = index;
}

Translation CellTranslator::translate(std::string subject) const
{
    if (const auto whole = m_ruleOfSubject.find(subject); whole != m_ruleOfSubject.end())
        return {m_rules[whole->second].bench, {whole->second}};
    Translation translation{std::move(subject), {}};
    for (std::size_t index = 0; index < m_rules.size(); ++index) {
        const NameRule &rule = m_rules[index];
        if (const std::size_t position = translation.name.find(rule.target); position != std::string::npos) {
            translation.name.replace(position, rule.target.size(), rule.bench);
            translation.rules.push_back(index);
        }
    }
    return translation;
}

} // namespace driftscope::pairing
