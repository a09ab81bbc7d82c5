// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/AtomicFile.h"
#include "exporters/DebugArtifacts.h"

#include <QRegularExpression>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string>
#include <vector>

namespace driftscope {
namespace {

/// A module with more nodes inside is too much to dump for the sake of one of them.
constexpr std::size_t maxRegion = 64;

/// The pair and everything inside it, or nothing if that is too much.
std::vector<AlignedNodeId> getSmallSubtree(const Tree<AlignedNodeId> &tree, AlignedNodeId root)
{
    std::vector<AlignedNodeId> subtree = {root};
    for (std::size_t next = 0; next < subtree.size(); ++next) {
        const std::span<const AlignedNodeId> children = tree.children(subtree[next]);
        if (subtree.size() + children.size() > maxRegion)
            return {};
        subtree.insert(subtree.end(), children.begin(), children.end());
    }
    return subtree;
}

/// The node, the calls that produced its inputs, and the module around it or else its nearest neighbours.
void addSurroundings(const Comparison &comparison, AlignedNodeId pair, std::set<AlignedNodeId> &region)
{
    const Alignment &alignment = *comparison.alignment;
    region.insert(pair);
    for (const FlowEdge &edge : comparison.evaluation->flow) {
        if (alignment.pairs[pair].rows.contains(edge.to))
            region.insert(alignment.rows[edge.from].pair);
    }
    const AlignedNodeId parent = alignment.tree.parent(pair);
    const bool isApi = alignment.getPrimaryNode(pair).kind == NodeKind::Api;
    const std::vector<AlignedNodeId> subtree = getSmallSubtree(alignment.tree, isApi && parent ? parent : pair);
    region.insert(subtree.begin(), subtree.end());

    const std::span<const AlignedNodeId> siblings = alignment.tree.children(parent);
    const std::size_t position = alignment.tree.positionInParent(pair);
    for (std::size_t index = position - std::min<std::size_t>(position, 2);
         index <= position + 1 && index < siblings.size(); ++index) {
        if (alignment.getPrimaryNode(siblings[index]).kind == NodeKind::Api)
            region.insert(siblings[index]);
    }
}

/// Adds the backward calls of the region's gradients, without which the collector drops `parameters_grad`. If
/// @p origin is a module, adds both of its own, which a finding about its parameters rests on.
void addModuleBackwardCalls(const Alignment &alignment, AlignedNodeId origin, std::set<AlignedNodeId> &region)
{
    std::set<std::string_view> paths;
    for (const AlignedNodeId member : region) {
        if (const Node &node = alignment.getPrimaryNode(member);
            node.direction == Direction::Gradient || (member == origin && node.kind == NodeKind::Module))
            paths.insert(alignment.getPrimaryDump(member).strings[node.path]);
    }
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Node &node = alignment.getPrimaryNode(pair);
        if (node.kind == NodeKind::Module && node.direction != Direction::Forward
            && paths.contains(alignment.getPrimaryDump(pair).strings[node.path]))
            region.insert(pair);
    }
}

/// An entry of `list`, which the collector looks for as a substring. It checks a parameter's gradient, and the
/// ACL-graph dumper every call, under a name without direction and call number.
std::string formatListEntry(const Dump &dump, NodeId id)
{
    const Node &node = dump.nodes[id];
    if (!dump.omitsScalars && node.direction != Direction::Gradient)
        return std::string(dump.getName(id));
    std::string entry(dump.strings[node.prefix]);
    for (const StringId part : {node.path, node.operation}) {
        if (part)
            entry.append(".").append(dump.strings[part]);
    }
    return entry;
}

std::set<AlignedNodeId> findRegion(const Comparison &comparison, AlignedNodeId pair)
{
    const Alignment &alignment = *comparison.alignment;
    std::set<AlignedNodeId> region;
    addSurroundings(comparison, pair, region);
    if (const NodeId forward = alignment.getPrimaryNode(pair).forward)
        addSurroundings(comparison,
                        (alignment.pairs[pair].target ? alignment.pairOfTarget : alignment.pairOfBench)[forward],
                        region);
    addModuleBackwardCalls(alignment, pair, region);
    // The calls of an unfused form directly precede the one that is paired with the fused call.
    if (alignment.pairs[pair].reason == PairReason::Decomposed) {
        for (std::size_t distance = 1; distance <= std::min<std::size_t>(pair.index(), maxRegion); ++distance) {
            const AlignedNodeId earlier(pair.index() - distance);
            if (alignment.pairs[earlier].reason == PairReason::Decomposed)
                region.insert(earlier);
        }
    }
    return region;
}

/// The entries of `list` for the nodes that @p sides have in @p region, each once.
std::vector<std::string> listRegionEntries(const Alignment &alignment, const std::set<AlignedNodeId> &region,
                                           std::initializer_list<RunSide> sides)
{
    std::vector<std::string> entries;
    std::set<std::string> known;
    for (const AlignedNodeId member : region) {
        for (const RunSide side : sides) {
            const Dump &dump = side == RunSide::Target ? *alignment.target : *alignment.bench;
            const NodeId node
                = side == RunSide::Target ? alignment.pairs[member].target : alignment.pairs[member].bench;
            if (node && dump.nodes[node].kind != NodeKind::Group && known.insert(formatListEntry(dump, node)).second)
                entries.push_back(formatListEntry(dump, node));
        }
    }
    return entries;
}

/// Whether one of @p otherEntries that is not among @p ownEntries makes the collector dump a call of @p dump.
bool selectsUnrelatedCall(const Dump &dump, const std::vector<std::string> &ownEntries,
                          const std::vector<std::string> &otherEntries)
{
    return std::ranges::any_of(otherEntries, [&](const std::string &entry) {
        return !std::ranges::contains(ownEntries, entry) && std::ranges::any_of(dump.nodes, [&](const Node &node) {
            return dump.strings[node.name].contains(entry);
        });
    });
}

} // namespace

TranslatableMessage findDumpConfigObstacle(const Comparison &comparison, const Finding &finding)
{
    const std::string &level = comparison.target().level;
    if (!finding.pair || (level != "L0" && level != "L1" && level != "mix"))
        return TranslatableMessage::tr("A region can be chosen only in a dump of level L0, L1 or mix.");
    return {};
}

bool needsBenchDumpConfig(const Comparison &comparison, const Finding &finding)
{
    if (!findDumpConfigObstacle(comparison, finding).empty())
        return false;
    const std::set<AlignedNodeId> region = findRegion(comparison, finding.pair);
    const std::vector<std::string> target = listRegionEntries(*comparison.alignment, region, {RunSide::Target});
    const std::vector<std::string> bench = listRegionEntries(*comparison.alignment, region, {RunSide::Bench});
    // An empty list would make the collector dump every call.
    return !target.empty() && !bench.empty()
        && (selectsUnrelatedCall(comparison.target(), target, bench)
            || selectsUnrelatedCall(comparison.bench(), bench, target));
}

void writeDumpConfig(const Comparison &comparison, const Finding &finding, const std::string &file,
                     const std::string &inheritedOptions, RunSide side)
{
    if (const TranslatableMessage reason = findDumpConfigObstacle(comparison, finding); !reason.empty())
        throw Error(file, reason);
    // A process that is not distributed has no rank, and would dump nothing if one were asked for.
    static const QRegularExpression numberedRank(QStringLiteral("(^|/)rank\\d+/[^/]*$"));
    std::set<int> steps;
    std::set<int> ranks;
    bool areAllNumbered = true;
    for (const Dump *dump : {&comparison.target(), &comparison.bench()}) {
        for (const DumpSource &source : dump->sources) {
            areAllNumbered &= numberedRank.match(toQString(source.file)).hasMatch();
            ranks.insert(source.rank.value_or(0));
            if (source.step)
                steps.insert(*source.step);
        }
    }
    const std::set<AlignedNodeId> region = findRegion(comparison, finding.pair);
    // The collector ignores an entry that matches no call, so one list can serve both runs.
    const std::vector<std::string> entries = needsBenchDumpConfig(comparison, finding)
        ? listRegionEntries(*comparison.alignment, region, {side})
        : listRegionEntries(*comparison.alignment, region, {RunSide::Target, RunSide::Bench});
    // Module hooks need the model, which a script that dumped L1 did not have to pass.
    nlohmann::ordered_json config = {
        {"task", "tensor"},
        {"dump_path", "./dump_region"},
        {"rank", areAllNumbered ? ranks : std::set<int>()},
        {"step", steps},
        {"level", comparison.target().level == "L1" ? "L1" : "mix"},
        {"tensor",
         {{"scope", nlohmann::ordered_json::array()},
          {"list", entries},
          {"data_mode", nlohmann::ordered_json::array({"all"})}}},
    };
    config["tensor"].update(nlohmann::ordered_json::parse(inheritedOptions));
    writeFileAtomically(file, config.dump(4, ' ', true) + '\n');
}

} // namespace driftscope
