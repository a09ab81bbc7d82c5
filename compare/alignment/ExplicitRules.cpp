// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ExplicitRules.h"

#include "compare/alignment/KeyedPairs.h"
#include "compare/alignment/ManualPairs.h"
#include "compare/alignment/ModulePath.h"
#include "compare/alignment/NameTranslators.h"
#include "compare/alignment/Presets.h"
#include "model/Names.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace driftscope::pairing {
namespace {

constexpr int maxUnusedEntriesListed = 100;

class MappingApplier
{
public:
    MappingApplier(const Mapping &mapping, NodeMatching &matching, const TaskContext &task)
        : m_mapping(mapping)
        , m_matching(matching)
        , m_task(task)
        , m_layers(dump(TargetSide), dump(BenchSide), mapping.layers)
        , m_cells(mapping.cells)
        , m_usedLayers(mapping.layers.size())
        , m_usedCells(mapping.cells.size())
    {
    }

    /// The first pair made for a node stands, so the strongest rules go first.
    ExplicitRules run()
    {
        applyNamedPairs();
        if (!m_mapping.rows.empty())
            applyRowRules();
        if (!m_mapping.layers.empty() || !m_mapping.cells.empty())
            applyScopeRules();
        if (!m_mapping.apis.empty() || !m_mapping.cells.empty())
            applyOperatorRules();
        if (m_mapping.preset != MappingPreset::None && pairByPreset(m_mapping.preset, m_matching) == 0) {
            warn({},
                 TranslatableMessage::tr("The preset for training against inference matched no module. It requires "
                                         "dumps of level L0 or mix, with the training run as the target."));
        }
        for (std::size_t index = 0; index < m_usedLayers.size(); ++index) {
            if (!m_usedLayers[index])
                reportUnused(m_mapping.layers[index].names);
        }
        for (std::size_t index = 0; index < m_usedCells.size(); ++index) {
            if (!m_usedCells[index])
                reportUnused(m_mapping.cells[index]);
        }
        for (const auto &[file, count] : m_unusedOfFile) {
            if (count > maxUnusedEntriesListed)
                warn(file,
                     TranslatableMessage::tr("%1 more %{entry|entries} matched nothing.")
                         .arg(count - maxUnusedEntriesListed));
        }
        return std::move(m_result);
    }

private:
    const Dump &dump(Side side) const { return m_matching.dump(side); }
    void warn(const std::string &file, TranslatableMessage message)
    {
        m_result.diagnostics.push_back({Severity::Warning, file, std::move(message)});
    }

    void reportUnused(const NameRule &rule)
    {
        if (++m_unusedOfFile[rule.origin.file] <= maxUnusedEntriesListed) {
            warn(rule.origin.file,
                 TranslatableMessage::tr("Line %1: the entry \"%2: %3\" matched nothing.")
                     .arg(rule.origin.line)
                     .arg(rule.target)
                     .arg(rule.bench));
        }
    }

    void applyNamedPairs()
    {
        ManualPairer pairer(m_matching);
        for (const ManualPair &pair : std::views::reverse(m_mapping.manualPairs))
            pairer.apply(pair, PairReason::Manual); // Other steps and ranks need not have the nodes.
        std::vector<NameRule> unused;
        for (const SavedPair &saved : std::views::reverse(m_mapping.savedPairs)) {
            m_task.throwIfCancelled();
            if (!pairer.apply(saved.pair, PairReason::Mapping))
                unused.push_back({saved.pair.target, saved.pair.bench, saved.origin});
        }
        std::for_each(unused.rbegin(), unused.rend(), [&](const NameRule &rule) { reportUnused(rule); });
    }

    std::unordered_map<std::string_view, ValueId> findNamedRows(Side side) const
    {
        std::unordered_map<std::string_view, ValueId> found;
        for (const NameRule &rule : m_mapping.rows)
            found.emplace(side == TargetSide ? rule.target : rule.bench, ValueId());
        std::string name;
        for (const Node &node : dump(side).nodes) {
            m_task.throwIfCancelled();
            for (const ValueId value : node.values) {
                name.clear();
                appendRowName(name, dump(side), value);
                if (const auto row = found.find(name); row != found.end())
                    row->second = value;
            }
        }
        return found;
    }

    /// Two nodes pair if all the rows listed for the one lead to the other.
    void applyRowRules()
    {
        const PerSide<std::unordered_map<std::string_view, ValueId>> rows
            = {findNamedRows(TargetSide), findNamedRows(BenchSide)};
        std::map<NodeId, NodeId> partners;
        for (const NameRule &rule : m_mapping.rows) {
            const ValueId target = rows[TargetSide].at(rule.target);
            const ValueId bench = rows[BenchSide].at(rule.bench);
            if (!target || !bench) {
                reportUnused(rule);
                continue;
            }
            m_result.values.benchOfTarget[target] = bench;
            const NodeId other = m_matching.findRepresentative(BenchSide, dump(BenchSide).values[bench].node);
            NodeId &partner
                = partners
                      .try_emplace(m_matching.findRepresentative(TargetSide, dump(TargetSide).values[target].node),
                                   other)
                      .first->second;
            if (partner != other)
                partner = {};
        }
        for (const auto &[target, bench] : partners) {
            if (bench && dump(TargetSide).nodes[target].kind == dump(BenchSide).nodes[bench].kind)
                m_matching.pair({target, bench}, PairReason::Mapping, 1);
        }
    }

    /// A module's path, or for an API call that of its module followed by the operator.
    std::string getScope(Side side, NodeId id) const
    {
        std::string scope(dump(side).getModulePath(id));
        const Node &node = dump(side).nodes[id];
        const std::string_view operation = dump(side).strings[node.operation];
        if (node.kind == NodeKind::Api)
            appendSegment(scope, operation.substr(operation.rfind('.') + 1));
        return scope;
    }

    /// A scope's translation, with the rules to credit if the bench has it.
    struct Sought
    {
        Key key = 0;
        Translation layers;
        Translation cells;
    };

    Sought seek(NodeId id) const
    {
        const Node &node = dump(TargetSide).nodes[id];
        const std::string scope = getScope(TargetSide, id);
        Sought sought{0, m_layers.translate(scope), {}};
        if (node.kind == NodeKind::Api) {
            sought.key = sought.layers.renamesEnd ? getKey(sought.layers.name) : 0;
            return sought;
        }
        // Cell rules may be written for the target's own paths, or for those that the layer rules give.
        for (const std::string &path : {sought.layers.name, scope}) {
            Translation cells = m_cells.translate(path + '.' + std::string(dump(TargetSide).strings[node.operation]));
            const auto subject = m_benchSubjects.find(cells.name);
            if (cells.rules.empty() || subject == m_benchSubjects.end())
                continue;
            // A layer rule that leads somewhere yields only to a cell rule that moves this very module.
            const bool layersLeadSomewhere = !sought.layers.rules.empty() && m_benchPaths.contains(sought.layers.name);
            if (!layersLeadSomewhere || subject->second == sought.layers.name
                || (path == scope && subject->second != scope)) {
                sought.cells = std::move(cells);
                sought.key = getKey(subject->second);
                return sought;
            }
        }
        sought.key = sought.layers.rules.empty() && sought.layers.name == scope ? 0 : getKey(sought.layers.name);
        return sought;
    }

    void applyScopeRules()
    {
        const NodeLists calls = selectNodes(m_matching, [&](Side side, NodeId id) {
            const Node &node = dump(side).nodes[id];
            return m_matching.isLeader(side, id) && node.kind <= NodeKind::Api && !node.isRecomputed;
        });
        for (const NodeId id : calls[BenchSide]) {
            const Dump &bench = dump(BenchSide);
            if (const Node &node = bench.nodes[id]; node.kind == NodeKind::Module && !m_mapping.cells.empty()) {
                m_benchSubjects.emplace(getScope(BenchSide, id) + '.' + std::string(bench.strings[node.operation]),
                                        bench.strings[node.path]);
                m_benchPaths.insert(bench.strings[node.path]);
            }
        }
        std::unordered_map<Key, Sought> known;
        const auto soughtFor = [&](NodeId id) -> const Sought & {
            const Key name
                = mixKeys(getKey(dump(TargetSide).getModulePath(id)), dump(TargetSide).nodes[id].operation.index());
            const auto [entry, isNew]
                = known.try_emplace(mixKeys(name, static_cast<Key>(dump(TargetSide).nodes[id].kind)));
            if (isNew)
                entry->second = seek(id);
            return entry->second;
        };
        const auto keyOfCall = [&](Side side, NodeId id) {
            m_task.throwIfCancelled();
            const Key key = side == TargetSide ? soughtFor(id).key : getKey(getScope(side, id));
            return key == 0 ? 0 : mixKeys(key, static_cast<Key>(dump(side).nodes[id].direction));
        };
        for (const NodePair &nodes : findPairsWithEqualKeys(calls, keyOfCall)) {
            m_matching.pair(nodes, PairReason::Mapping, 1);
            const Sought &sought = soughtFor(nodes[TargetSide]);
            for (const std::size_t rule : sought.layers.rules)
                m_usedLayers[rule] = true;
            for (const std::size_t rule : sought.cells.rules)
                m_usedCells[rule] = true;
        }
    }

    /// The spelling of each operator that one dump calls, by its name in mapping files.
    std::map<std::string, Key> getOperators(Side side) const
    {
        std::map<std::pair<StringId, StringId>, NodeId> calls;
        for (const NodeId id : dump(side).nodes.ids()) {
            if (const Node &node = dump(side).nodes[id]; node.kind == NodeKind::Api)
                calls.try_emplace({node.prefix, node.operation}, id);
        }
        std::map<std::string, Key> operators;
        for (const auto &call : calls)
            operators.emplace(getQualifiedOperator(dump(side), call.second), getSpelling(dump(side), call.second));
        return operators;
    }

    void applyOperatorRules()
    {
        const PerSide<std::map<std::string, Key>> operators = {getOperators(TargetSide), getOperators(BenchSide)};
        const auto addAlias = [&](const std::string &target, const std::string &bench) {
            const bool bothOccur = operators[TargetSide].contains(target) && operators[BenchSide].contains(bench);
            if (bothOccur)
                m_result.aliases.push_back({operators[TargetSide].at(target), operators[BenchSide].at(bench)});
            return bothOccur;
        };
        for (const ApiRule &rule : m_mapping.apis) {
            if (addAlias(rule.names.target, rule.names.bench)) {
                m_result.values.slotsOfOperators[{rule.names.target, rule.names.bench}] = rule.slotRules;
            } else if (addAlias(rule.names.bench, rule.names.target)) {
                auto &mirrored = m_result.values.slotsOfOperators[{rule.names.bench, rule.names.target}]
                    = rule.slotRules;
                for (SlotRule &slot : mirrored)
                    std::swap(slot.target, slot.bench);
            } else {
                reportUnused(rule.names);
            }
        }
        // Cell rules rename operators too, but keep their prefix.
        for (const auto &entry : operators[TargetSide]) {
            const std::size_t start = entry.first.find('.') + 1;
            const Translation renamed = m_cells.translate(entry.first.substr(start));
            if (renamed.rules.empty() || !addAlias(entry.first, entry.first.substr(0, start) + renamed.name))
                continue;
            for (const std::size_t rule : renamed.rules)
                m_usedCells[rule] = true;
        }
    }

    const Mapping &m_mapping;
    NodeMatching &m_matching;
    const TaskContext &m_task;
    LayerTranslator m_layers;
    CellTranslator m_cells;
    std::unordered_map<std::string, std::string_view> m_benchSubjects; ///< "path.Class" to path.
    std::unordered_set<std::string_view> m_benchPaths;
    std::vector<bool> m_usedLayers;
    std::vector<bool> m_usedCells;
    std::map<std::string, int> m_unusedOfFile;
    ExplicitRules m_result;
};

} // namespace

ExplicitRules applyMapping(const Mapping &mapping, NodeMatching &matching, const TaskContext &task)
{
    return MappingApplier(mapping, matching, task).run();
}

} // namespace driftscope::pairing
