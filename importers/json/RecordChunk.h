// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/json/JsonMembers.h"
#include "model/Dump.h"

#include <array>
#include <unordered_map>

namespace driftscope {

/// The records in one window of dump.json or debug.json, flattened into values. Ids refer to the part's own pools.
class RecordChunk
{
public:
    void add(std::string_view name, JsonValue &record);
    /// Keeps the room that the tables have.
    void clear();

    StringPool names; ///< Of `nodes`, in order.
    StringPool strings;
    ShapePool shapes;
    std::vector<Node> nodes; ///< With only what a record says: values and flags.
    std::vector<Value> values; ///< Without `node`, and without the checksums of plain values.
    StringId frameworkType; ///< The type of the first tensor.

private:
    struct Leaf;

    void addFields(Node &node, JsonValue &record);
    void addNested(JsonValue &value, int depth);
    void addChild(std::string_view step, JsonValue &value, int depth);
    void addObject(JsonValue &object, int depth);
    void addPointToPoint(JsonValue &object, int depth);
    void readLeafField(Leaf &leaf, std::string_view key, JsonValue &value);
    /// The fields that a tensor of a statistics dump does not have.
    void readOptionalField(Leaf &leaf, std::string_view key, JsonValue &value);
    void readPlainValue(Leaf &leaf, JsonValue &value);
    void addLeaf(Leaf &leaf);
    void describePlainValue(Leaf &leaf);
    void push(const Value &value);

    ValueRole m_role = ValueRole::Input;
    bool m_isGradient = false;
    std::string m_slot;
    std::array<StringId, 10> m_digitSlots;
    StringId m_lastDTypeName; ///< Most tensors have that of the one before.
    DType m_lastDType = DType::Unknown;
    std::unordered_map<StringId, DType> m_dtypes;
    std::vector<std::int64_t> m_integers;
};

} // namespace driftscope
