// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/RecordChunk.h"

#include "importers/hierarchy/NodeName.h"
#include "importers/json/Limits.h"
#include "model/Placement.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace driftscope {
namespace {

struct JsonNumber
{
    double value = 0;
    NumberForm form = NumberForm::Absent;
};

JsonNumber numberFromToken(std::string_view token)
{
    if (spells(token, "null"))
        return {};
    if (spells(token, "true") || spells(token, "false"))
        return {spells(token, "true") ? 1.0 : 0.0, NumberForm::Boolean};
    const bool isQuoted = token.size() >= 2 && token.front() == '"';
    if (isQuoted)
        token = token.substr(1, token.size() - 2);
    double value = 0;
    const auto [end, error] = std::from_chars(token.begin(), token.end(), value);
    if (error != std::errc() || end != token.end()) {
        if (isQuoted || spells(token, "[") || spells(token, "{"))
            return {};
        throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
    }
    const bool isInteger = std::all_of(token.begin() + 1, token.end(), [](char c) { return c >= '0' && c <= '9'; });
    return {value, isInteger ? NumberForm::Integer : NumberForm::Real};
}

/// Nearly every statistic is a plain fraction, which simdjson reads in half the time.
[[gnu::always_inline]] inline JsonNumber getNumber(JsonValue &value, std::string_view token)
{
    const bool isFraction = token.size() > 2 && (token[1] == '.' || token[2] == '.');
    if (double number = 0; isFraction && value.get_double().get(number) == simdjson::SUCCESS)
        return {number, NumberForm::Real};
    return numberFromToken(token);
}

std::string_view pythonTextOfToken(std::string_view token)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings = {{
        {"null", "None"},
        {"true", "True"},
        {"false", "False"},
        {"NaN", "nan"},
        {"Infinity", "inf"},
        {"-Infinity", "-inf"},
    }};
    for (const auto &[json, python] : spellings) {
        if (token == json)
            return python;
    }
    return token;
}

/// An unknown length, as a nested tensor has, reads as -1.
[[gnu::flatten]] std::int64_t integerFromToken(std::string_view token)
{
    std::int64_t integer = -1;
    if (std::from_chars(token.begin(), token.end(), integer).ptr != token.end())
        numberFromToken(token); // Throws unless this is JSON of another kind.
    return integer;
}

[[gnu::always_inline]] inline std::optional<ValueRole> roleOfField(std::string_view key)
{
    if (spells(key, "input_args") || spells(key, "input"))
        return ValueRole::Input;
    if (spells(key, "input_kwargs"))
        return ValueRole::Keyword;
    if (spells(key, "output"))
        return ValueRole::Output;
    return spells(key, "parameters") ? std::optional(ValueRole::Parameter) : std::nullopt;
}

/// Reads `device_mesh`, a nested list of ranks.
void readDeviceMesh(JsonValue &value, std::size_t depth, Placement &placement)
{
    if (getFirstLetter(value) != '[' || depth >= jsonLimits::dimensions) {
        placement.ranks.push_back(static_cast<int>(integerFromToken(getToken(value))));
        return;
    }
    placement.meshAxes.resize(std::max(placement.meshAxes.size(), depth + 1));
    std::int64_t length = 0;
    forEachElement(value, [&](JsonValue &element) {
        readDeviceMesh(element, depth + 1, placement);
        ++length;
    });
    placement.meshAxes[depth].length = length;
}

/// Reads `placements`, such as [{"Replicate": {}}, {"Shard": {"dim": 0}}]. Returns the number of entries that it knows.
std::size_t readPlacements(JsonValue &value, Placement &placement)
{
    using enum Placement::Kind;
    std::size_t count = 0;
    forEachElement(value, [&](JsonValue &entry) {
        forEachMember(entry, [&](std::string_view name, JsonValue &options) {
            std::string_view argument;
            forEachMember(options, [&](std::string_view, JsonValue &option) { argument = getToken(option); });
            std::optional<Placement::Kind> kind;
            if (name == "Replicate" || name == "Shard")
                kind = name == "Shard" ? Shard : Replicate;
            else if (argument == R"("sum")" || argument == R"("avg")")
                kind = argument == R"("sum")" ? PartialSum : PartialAverage;
            if (!kind || count >= jsonLimits::dimensions)
                return;
            placement.meshAxes.resize(std::max(placement.meshAxes.size(), count + 1));
            placement.meshAxes[count].kind = *kind;
            if (kind == Shard && !argument.empty())
                placement.meshAxes[count].tensorAxis = static_cast<int>(integerFromToken(argument));
            ++count;
        });
    });
    return count;
}

bool namesPeerRank(std::string_view slot)
{
    slot.remove_prefix(slot.rfind('.') + 1);
    return slot == "src" || slot == "dst" || slot == "group_src" || slot == "group_dst";
}

} // namespace

/// The fields of an object with a "type", which may come in any order.
struct RecordChunk::Leaf
{
    Value value;
    std::string_view type;
    std::string_view dtype;
    std::string_view max;
    std::string_view min;
    std::string_view pythonClass = "<class 'NoneType'>";
    bool hasShape = false;
    Placement placement;
    std::size_t placementCount = 0;
};

void RecordChunk::clear()
{
    names.clear();
    strings.clear();
    shapes = {};
    m_dtypes.clear();
    m_digitSlots = {};
    nodes.clear();
    values.clear();
    frameworkType = m_lastDTypeName = {};
}

void RecordChunk::add(std::string_view name, JsonValue &record)
{
    Node node{.name = names.append(name), .hasRecord = true};
    node.values.first = static_cast<std::uint32_t>(values.size());
    const NodeName parts = parseNodeName(name);
    m_isGradient = parts.direction == Direction::Gradient;
    m_slot.clear();
    if (parts.kind == NodeKind::Saved) {
        m_role = ValueRole::Result;
        addNested(record, 0);
    } else if (!spells(getToken(record), "null")) {
        addFields(node, record);
    }
    node.values.count = static_cast<std::uint32_t>(values.size()) - node.values.first;

    const auto byRole = [](const Value &left, const Value &right) { return left.role < right.role; };
    if (!std::is_sorted(values.begin() + node.values.first, values.end(), byRole))
        std::stable_sort(values.begin() + node.values.first, values.end(), byRole);
    nodes.push_back(node);
}

void RecordChunk::addFields(Node &node, JsonValue &record)
{
    forEachMember(record, [&](std::string_view key, JsonValue &value) {
        if (spells(key, "is_recompute")) {
            node.isRecomputed = spells(getToken(value), "true");
        } else if (spells(key, "is_nan")) {
            node.isFlaggedNan = numberFromToken(getToken(value)).value != 0;
        } else if (m_isGradient) {
            m_role = ValueRole::Result;
            if (key != "parallel_merge_info")
                addChild(key, value, 0);
        } else if (const std::optional<ValueRole> role = roleOfField(key)) {
            m_role = *role;
            if (!spells(getToken(value), "null"))
                addNested(value, 0);
        }
    });
}

void RecordChunk::addNested(JsonValue &value, int depth)
{
    if (depth > jsonLimits::nesting)
        throw Error(
            {},
            TranslatableMessage::tr("A value is nested deeper than the limit of %1 levels.").arg(jsonLimits::nesting));
    const char first = getFirstLetter(value);
    if (first == '{') {
        addObject(value, depth);
    } else if (first == '[') {
        std::size_t index = 0;
        forEachElement(value, [&](JsonValue &element) {
            std::array<char, 20> digits;
            // A parameter's gradient is wrapped in a list that its row's name does not show.
            if (m_isGradient && index == 0)
                addNested(element, depth + 1);
            else
                addChild({digits.begin(), std::to_chars(digits.begin(), digits.end(), index).ptr}, element, depth);
            ++index;
        });
    } else if (spells(getToken(value), "null")) {
        push({});
    } else {
        Leaf leaf;
        readPlainValue(leaf, value);
        addLeaf(leaf);
    }
}

void RecordChunk::addChild(std::string_view step, JsonValue &value, int depth)
{
    const std::size_t outer = m_slot.size();
    if (outer > 0)
        m_slot += '.';
    m_slot += step;
    if (m_slot.size() > jsonLimits::slotBytes)
        throw Error({},
                    TranslatableMessage::tr("An argument's name is longer than the limit of %1 bytes.")
                        .arg(jsonLimits::slotBytes));
    addNested(value, depth + 1);
    m_slot.resize(outer);
}

void RecordChunk::addObject(JsonValue &object, int depth)
{
    // msprobe writes "type" first, so a leaf takes one pass. Other objects are searched, then read again.
    Leaf leaf;
    bool isLeaf = false;
    bool isPointToPoint = false;
    bool needsSecondPass = false;
    forEachMember(object, [&](std::string_view key, JsonValue &value) {
        isLeaf = isLeaf || (spells(key, "type") && getFirstLetter(value) == '"');
        if (isLeaf && !needsSecondPass)
            return readLeafField(leaf, key, value);
        isPointToPoint = isPointToPoint || (spells(key, "class_type") && getFirstLetter(value) == '"');
        needsSecondPass = true;
    });
    if (needsSecondPass) {
        JsonCursor::rewind(object);
        if (isPointToPoint)
            return addPointToPoint(object, depth);
        forEachMember(object, [&](std::string_view key, JsonValue &value) {
            if (isLeaf)
                readLeafField(leaf, key, value);
            else
                addChild(key, value, depth);
        });
    }
    if (isLeaf)
        addLeaf(leaf);
}

void RecordChunk::addPointToPoint(JsonValue &object, int depth)
{
    constexpr std::array<std::string_view, 3> keys = {"op", "peer", "group_id"};
    std::array<std::string, 3> words = {"None", "None", "None"};
    const std::size_t first = values.size();
    forEachMember(object, [&](std::string_view key, JsonValue &value) {
        if (spells(key, "tensor"))
            addNested(value, depth + 1);
        else if (const auto *found = std::find(keys.begin(), keys.end(), key); found != keys.end())
            words[found - keys.begin()]
                = getFirstLetter(value) == '"' ? getString(value) : pythonTextOfToken(getToken(value));
    });
    if (values.size() == first)
        push({});
    values.back().text = strings.intern(words[0] + ' ' + words[1] + ' ' + words[2]);
}

[[gnu::always_inline]] inline void RecordChunk::readLeafField(Leaf &leaf, std::string_view key, JsonValue &value)
{
    const auto readStatistic = [&] [[gnu::always_inline]] (Statistic which) {
        const std::string_view token = getToken(value);
        const JsonNumber number = getNumber(value, token);
        leaf.value.setStatistic(which, number.value, number.form);
        return token;
    };
    if (spells(key, "type")) {
        leaf.type = getString(value);
    } else if (spells(key, "dtype")) {
        leaf.dtype = getString(value);
    } else if (spells(key, "shape")) {
        leaf.hasShape = true;
        m_integers.clear();
        if (getFirstLetter(value) == '[')
            forEachElement(value, [&](JsonValue &length) { m_integers.push_back(integerFromToken(getToken(length))); });
        if (m_integers.size() > jsonLimits::dimensions)
            throw Error({},
                        TranslatableMessage::tr("A tensor has more than the limit of %1 dimensions.")
                            .arg(jsonLimits::dimensions));
        leaf.value.shape = shapes.intern(m_integers);
    } else if (spells(key, "Max")) {
        leaf.max = readStatistic(Statistic::Max);
    } else if (spells(key, "Min")) {
        leaf.min = readStatistic(Statistic::Min);
    } else if (spells(key, "Mean")) {
        readStatistic(Statistic::Mean);
    } else if (spells(key, "Norm")) {
        readStatistic(Statistic::Norm);
    } else if (spells(key, "requires_grad")) {
        if (const JsonNumber flag = numberFromToken(getToken(value)); flag.form != NumberForm::Absent)
            leaf.value.requiresGrad = flag.value != 0;
    } else {
        readOptionalField(leaf, key, value);
    }
}

void RecordChunk::readOptionalField(Leaf &leaf, std::string_view key, JsonValue &value)
{
    if (spells(key, "value") || spells(key, "group_ranks")) {
        readPlainValue(leaf, value);
    } else if (spells(key, "format")) {
        leaf.value.text = strings.intern(getString(value));
    } else if (spells(key, "device_mesh")) {
        readDeviceMesh(value, 0, leaf.placement);
    } else if (spells(key, "placements") && getFirstLetter(value) == '[') {
        leaf.placementCount = readPlacements(value, leaf.placement);
    } else if (spells(key, "md5") && getFirstLetter(value) != '"') {
        // With `summary_mode: xor`, a 0-dimensional tensor has its value here, and no statistics.
        if (const JsonNumber number = numberFromToken(getToken(value));
            number.form != NumberForm::Absent && !leaf.value.statistic(Statistic::Max)) {
            leaf.value.statistics.fill(number.value);
            leaf.value.forms.fill(number.form);
        }
    } else if (spells(key, "md5") || spells(key, "data_name")) {
        if (const std::string_view text = getString(value); !text.empty())
            (spells(key, "md5") ? leaf.value.checksum : leaf.value.file) = strings.append(text);
    }
}

void RecordChunk::readPlainValue(Leaf &leaf, JsonValue &value)
{
    const std::string_view token = getToken(value);
    if (getFirstLetter(value) == '"') {
        leaf.pythonClass = "<class 'str'>";
        leaf.value.kind = ValueKind::String;
        leaf.value.text = strings.intern(getString(value));
    } else if (spells(token, "[")) {
        std::string text = "[";
        m_integers.clear();
        forEachElement(value, [&](JsonValue &element) {
            text.append(m_integers.empty() ? "" : ", ").append(pythonTextOfToken(getToken(element)));
            m_integers.push_back(integerFromToken(getToken(element)));
        });
        leaf.pythonClass = "<class 'list'>";
        leaf.value.text = strings.intern(text + ']');
    } else {
        const JsonNumber number = numberFromToken(token);
        leaf.value.statistics.fill(number.value);
        leaf.value.forms.fill(number.form);
        leaf.value.text = strings.intern(pythonTextOfToken(token));
        if (number.form == NumberForm::Boolean)
            std::tie(leaf.value.kind, leaf.pythonClass) = std::pair(ValueKind::Boolean, "<class 'bool'>");
        else if (number.form == NumberForm::Integer)
            std::tie(leaf.value.kind, leaf.pythonClass) = std::pair(ValueKind::Integer, "<class 'int'>");
        else if (number.form == NumberForm::Real)
            std::tie(leaf.value.kind, leaf.pythonClass) = std::pair(ValueKind::Real, "<class 'float'>");
    }
}

void RecordChunk::addLeaf(Leaf &leaf)
{
    Value &value = leaf.value;
    if (!leaf.hasShape || leaf.dtype.empty()) {
        describePlainValue(leaf);
        return push(value);
    }
    value.kind = ValueKind::Tensor;
    if (strings[m_lastDTypeName] != leaf.dtype) {
        m_lastDTypeName = strings.intern(leaf.dtype);
        const auto [known, isNew] = m_dtypes.try_emplace(m_lastDTypeName);
        if (isNew)
            known->second = parseDType(leaf.dtype);
        m_lastDType = known->second;
    }
    value.typeName = m_lastDTypeName;
    value.dtype = m_lastDType;
    const auto isRounded = [&](std::size_t index) {
        return value.forms[index] == NumberForm::Integer && std::abs(value.statistics[index]) >= 0x1p53;
    };
    if (isRounded(0) || isRounded(1))
        value.text = strings.intern(std::string(leaf.max).append(1, ' ').append(leaf.min));
    if (leaf.placementCount > 0 && leaf.placementCount == leaf.placement.meshAxes.size())
        value.placement = strings.intern(formatPlacement(leaf.placement));
    if (!frameworkType && leaf.type.ends_with(".Tensor"))
        frameworkType = strings.intern(leaf.type);
    push(value);
}

void RecordChunk::describePlainValue(Leaf &leaf)
{
    Value &value = leaf.value;
    const std::string_view type = leaf.type;
    bool showsOwnType = true;
    if (type == "torch.Size" || type.ends_with(".ProcessGroup")) {
        value.kind = type == "torch.Size" ? ValueKind::Size : ValueKind::ProcessGroup;
        if (leaf.pythonClass == "<class 'list'>")
            value.shape = shapes.intern(m_integers);
    } else if (type == "slice") {
        value.kind = ValueKind::Slice;
    } else if (type == "ellipsis") {
        value.kind = ValueKind::Other;
    } else {
        showsOwnType = !type.empty() && namesPeerRank(m_slot);
        if (type.ends_with(".dtype"))
            value.kind = ValueKind::DTypeName;
        else if (type.ends_with(".device"))
            value.kind = ValueKind::Device;
        else if (value.kind == ValueKind::Null || type.ends_with(".ReduceOp"))
            value.kind = ValueKind::Other;
    }
    value.typeName = strings.intern(showsOwnType ? type : leaf.pythonClass);
}

void RecordChunk::push(const Value &value)
{
    Value &added = values.emplace_back(value);
    added.role = m_role;
    // Nearly every slot is one digit, which is not worth hashing.
    StringId otherSlot;
    const auto digit = static_cast<std::size_t>(m_slot.size() == 1 ? m_slot[0] - '0' : -1);
    StringId &slot = digit < m_digitSlots.size() ? m_digitSlots[digit] : otherSlot;
    if (!slot)
        slot = strings.intern(m_slot);
    added.slot = slot;
}

} // namespace driftscope
