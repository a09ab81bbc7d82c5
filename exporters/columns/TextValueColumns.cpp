// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/columns/TextValueColumns.h"

#include "exporters/columns/CellReaders.h"
#include "model/InputKind.h"
#include "model/NamedValues.h"

#include <array>
#include <charconv>
#include <utility>

namespace driftscope {
namespace {

template<ValueId AlignedValue::*Side, bool ReadsName>
void readTextValue(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Dump &dump = Side == &AlignedValue::target ? comparison.target() : comparison.bench();
    const ValueId id = comparison.alignment->rows[row].*Side;
    if (!id)
        return cell.setText(cells::notApplicable);
    cell.setText(ReadsName ? dump.getName(dump.values[id].node) : dump.strings[dump.values[id].text]);
}

template<std::size_t Index>
void readAttribute(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Dump &dump = comparison.target();
    const ValueId id = comparison.alignment->rows[row].target;
    const IdRange<ValueId> values = id ? dump.nodes[dump.values[id].node].values : IdRange<ValueId>();
    const std::string_view text
        = Index < values.count ? dump.strings[dump.values[values[Index]].text] : std::string_view();
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size())
        return cell.setText(text);
    cell.setNumber(number,
                   text.size() < 16 && text.find_first_not_of("-0123456789") == std::string_view::npos
                       ? Cell::Kind::Integer
                       : Cell::Kind::Real);
}

void appendAttributeColumns(const Dump &dump, std::vector<Column> &columns)
{
    static constexpr auto readers = []<std::size_t... Indices>(std::index_sequence<Indices...>) {
        return std::array{&readAttribute<Indices>...};
    }(std::make_index_sequence<maxAttributeCount>());
    const IdRange<ValueId> values = dump.nodes.empty() ? IdRange<ValueId>() : dump.nodes.front().values;
    for (std::size_t index = 0; index + 1 < values.count && index < readers.size(); ++index) {
        columns.push_back({.header = dump.strings[dump.values[values[index]].slot],
                           .description = TranslatableMessage::tr("As the result file gives it"),
                           .read = readers[index]});
    }
}

} // namespace

std::vector<Column> getTextValueColumns(const Comparison &comparison)
{
    constexpr auto target = &AlignedValue::target;
    constexpr auto bench = &AlignedValue::bench;
    std::vector<Column> columns = {{.header = "NPU Name",
                                    .description = TranslatableMessage::tr("The value's name in the target"),
                                    .read = readTextValue<target, true>}};
    if (getInputKind(comparison.target()) == InputKind::CheckResults) {
        appendAttributeColumns(comparison.target(), columns);
    } else {
        columns.push_back({.header = "Bench Name",
                           .description = TranslatableMessage::tr("The value's name in the bench"),
                           .read = readTextValue<bench, true>});
        columns.push_back({.header = "NPU Value",
                           .description = TranslatableMessage::tr("The target's setting"),
                           .read = readTextValue<target, false>});
        columns.push_back({.header = "Bench Value",
                           .description = TranslatableMessage::tr("The bench's setting"),
                           .read = readTextValue<bench, false>});
    }
    columns.push_back({.header = "Result",
                       .description = TranslatableMessage::tr("The status in msprobe's terms"),
                       .read = cells::readResult});
    columns.push_back({.header = "Err_message",
                       .description = TranslatableMessage::tr("The reasons for the result"),
                       .read = cells::readMessages});
    columns.push_back({.header = "Status",
                       .description = TranslatableMessage::tr("The status that the rule set assigned to the value"),
                       .read = cells::readStatus});
    return columns;
}

} // namespace driftscope
