// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/FusedValues.h"

#include "compare/alignment/Similarity.h"
#include "model/Derive.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// The value in each part that has the place of @p whole; empty unless all have one of its kind.
std::vector<ValueId> getValuesInPlace(const Dump &wholeDump, const Value &whole, const Dump &dump,
                                      const std::vector<NodeId> &parts)
{
    std::vector<ValueId> found;
    for (const NodeId part : parts) {
        for (const ValueId id : dump.nodes[part].values) {
            const Value &value = dump.values[id];
            if (value.role == whole.role && value.isTensor() == whole.isTensor()
                && dump.strings[value.slot] == wholeDump.strings[whole.slot]) {
                found.push_back(id);
                break;
            }
        }
    }
    return found.size() == parts.size() ? found : std::vector<ValueId>();
}

ValueId combineParts(const Dump &wholeDump, ValueId wholeId, Dump &dump, const std::vector<ValueId> &parts)
{
    const Value &whole = wholeDump.values[wholeId];
    const Shape &shape = wholeDump.getShape(wholeId);
    const ValueId earliest = *std::ranges::min_element(parts);
    if (!whole.isTensor())
        return earliest;
    if (const std::optional<int> axis = findConcatenationAxis(dump, parts, shape))
        return appendDerivedValue(dump, {Derivation::Operation::Concatenate, *axis, parts});
    const bool allFit = std::ranges::all_of(parts, [&](ValueId part) {
        return dump.values[part].shape == dump.values[earliest].shape && elementsCorrespond(dump.getShape(part), shape);
    });
    if (!allFit)
        return {};
    // The parts share their input, so its gradient is the sum of theirs.
    return isProduced(whole.role) ? appendDerivedValue(dump, {Derivation::Operation::Sum, 0, parts}) : earliest;
}

} // namespace

FusedValues deriveFusedValues(std::span<const Fusion> fusions, PerSide<DumpPtr> &dumps)
{
    FusedValues fused;
    PerSide<std::shared_ptr<Dump>> copies;
    for (const Fusion &fusion : fusions) {
        const Side partSide = opposite(fusion.wholeSide);
        if (!copies[partSide])
            dumps[partSide] = copies[partSide] = std::make_shared<Dump>(*dumps[partSide]);
        const Dump &wholeDump = *dumps[fusion.wholeSide];
        for (const ValueId whole : wholeDump.nodes[fusion.whole].values) {
            const auto parts = getValuesInPlace(wholeDump, wholeDump.values[whole], *copies[partSide], fusion.parts);
            const ValueId counterpart
                = parts.empty() ? ValueId() : combineParts(wholeDump, whole, *copies[partSide], parts);
            if (!counterpart)
                continue;
            fused.counterparts[fusion.wholeSide][whole] = counterpart;
            fused.covered[partSide].insert(fused.covered[partSide].end(), parts.begin(), parts.end());
        }
    }
    for (std::vector<ValueId> &covered : fused.covered)
        std::ranges::sort(covered);
    return fused;
}

} // namespace driftscope::pairing
