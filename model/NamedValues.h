// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <string>
#include <string_view>
#include <vector>

namespace driftscope {

/// One tensor of a checkpoint, one setting or one reported result. Ids refer to the dump that it is added to.
struct NamedValue
{
    std::string name;
    Value value;
    std::vector<Value> attributes; ///< Named by their slots. They describe the value and get no row of their own.
};

inline constexpr std::size_t maxAttributeCount = 48;

/// The attribute of a fused query, key and value projection that gives its number of interleaved head groups.
inline constexpr std::string_view queryGroupsAttribute = "num_query_groups";

/// The sections of a configuration; each setting is named "<section>.<key>".
namespace settingSection {
inline constexpr std::string_view environment = "env";
inline constexpr std::string_view packages = "pip";
inline constexpr std::string_view hyperparameters = "hyperparameters";
inline constexpr std::string_view weights = "weights";
inline constexpr std::string_view dataset = "dataset";
inline constexpr std::string_view random = "random";
} // namespace settingSection

/// Orders "layers.2" before "layers.10".
bool isNaturallyLess(std::string_view left, std::string_view right);

/// A value of the kind String. With a @p slot, it can serve as an attribute.
Value makeTextValue(Dump &dump, std::string_view text, std::string_view slot = {});

/// Adds a node whose last value is @p named. The parts of a derived value must be in @p dump already.
NodeId appendNamedValue(Dump &dump, const NamedValue &named);
/// Makes every node of @p dump a root.
void buildFlatTree(Dump &dump);
/// Fills a @p dump that has no nodes with @p values in natural order, below a group for each dotted prefix.
void buildNameTree(Dump &dump, std::vector<NamedValue> values);

/// The value of a node that appendNamedValue() made; none for a group.
ValueId getNamedValue(const Dump &dump, NodeId node);
/// Null if @p node has no attribute named @p slot.
const Value *findAttribute(const Dump &dump, NodeId node, std::string_view slot);

} // namespace driftscope
