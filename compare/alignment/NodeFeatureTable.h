// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope::pairing {

/// A hash that means the same in both dumps, whose string and shape ids do not. 0 is "unknown".
using Key = std::uint64_t;

Key getKey(std::string_view text);
Key mixKeys(Key first, Key second);

inline bool isKnownAndEqual(Key first, Key second)
{
    return first != 0 && first == second;
}

/// The parameters of a module and of all inside it, summed so that fusing or transposing them changes nothing.
struct Weights
{
    double count = 0;
    double squares = 0;
    double max = 0;
    double min = 0;

    void add(const Weights &other);
    float closenessTo(const Weights &other) const;
};

/// What may identify one call in another run. Its results are not among it.
struct NodeFeatures
{
    Key spelling = 0; ///< Prefix and operator as written, or a module's class.
    Key operation = 0; ///< The canonical operator or class.
    Key shapes = 0; ///< Of all tensors, in any order.
    Key ranks = 0;
    Key arguments = 0; ///< The plain ones, in any order.
    Key code = 0; ///< The text of the calling line.
    Key site = 0; ///< The functions and line numbers that led to the call.
    std::array<ValueId, 2> inputs; ///< The first tensors.
    ValueId output; ///< The first tensor.
    std::uint32_t module = 0; ///< Index of the ModuleFeatures.
};

struct ModuleFeatures
{
    Key path = 0;
    Key name = 0; ///< The path below the enclosing module.
    Key lastName = 0; ///< The last attribute of the path, with any indices after it.
    Key body = 0; ///< The operators recorded anywhere inside, in any order.
    Weights weights;
    std::uint32_t innerModules = 0;
    NodeId core; ///< The largest module directly inside.
    bool isNumbered = false; ///< Named only by its place in a list.

    auto size() const { return std::pair(weights.count, innerModules); }
};

/// The traits of every node of one dump.
class NodeFeatureTable
{
public:
    explicit NodeFeatureTable(const Dump &dump);

    const Dump &dump() const { return m_dump; }
    const NodeFeatures &operator[](NodeId node) const { return m_traits[node]; }
    NodeFeatures &operator[](NodeId node) { return m_traits[node]; }
    /// All zero for an API call.
    const ModuleFeatures &module(NodeId node) const { return m_modules[m_traits[node].module]; }
    /// Old collectors and structure dumps record no parameters.
    bool hasWeights() const { return m_hasWeights; }

private:
    void readValues(NodeId node, const std::vector<Key> &shapeKeys);
    void readModuleNames(NodeId node);
    void sumUpModules();

    const Dump &m_dump;
    Table<NodeId, NodeFeatures> m_traits;
    std::vector<ModuleFeatures> m_modules = {{}};
    bool m_hasWeights = false;
};

/// NodeFeatures::spelling of a node.
Key getSpelling(const Dump &dump, NodeId node);

} // namespace driftscope::pairing
