// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Cell.h"

#include "base/PythonText.h"
#include "model/Names.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace driftscope {

void Cell::appendTo(std::string &out) const
{
    if (kind == Kind::Text) {
        out += text;
    } else {
        std::array<char, numberBufferBytes> digits;
        out.append(digits.data(), formatNumber(digits.data()));
    }
}

char *Cell::formatNumber(char *out) const
{
    if (std::isnan(number))
        return std::copy_n("Nan", 3, out);
    if (kind == Kind::Integer)
        return std::to_chars(out, out + numberBufferBytes, static_cast<std::int64_t>(number)).ptr;
    out = formatPythonFloat(out, number);
    if (kind == Kind::Percent && std::isfinite(number))
        *out++ = '%';
    return out;
}

std::string Cell::toString() const
{
    std::string spelled;
    appendTo(spelled);
    return spelled;
}

namespace cells {
namespace {

void setTextOr(std::string_view text, std::string_view fallback, Cell &cell)
{
    cell.setText(text.empty() ? fallback : text);
}

/// The digits of an integer that a double cannot hold, if the dump kept them.
std::string_view getExactDigits(const Dump &dump, const Value &value, Statistic which)
{
    const std::string_view text = dump.strings[value.text];
    if (!value.isTensor())
        return text;
    const std::size_t space = text.find(' ');
    if (space == std::string_view::npos || space != text.rfind(' ') || which > Statistic::Min)
        return {};
    return which == Statistic::Max ? text.substr(0, space) : text.substr(space + 1);
}

} // namespace

std::string_view formatPythonBool(bool value)
{
    return value ? "True" : "False";
}

void readName(const Dump &dump, ValueId value, Cell &cell)
{
    cell.buffer.clear();
    appendRowName(cell.buffer, dump, value);
    cell.setText(cell.buffer);
}

void readDType(const Dump &dump, ValueId value, Cell &cell)
{
    setTextOr(dump.strings[dump.values[value].typeName], notApplicable, cell);
}

void readShape(const Dump &dump, ValueId value, Cell &cell)
{
    switch (dump.values[value].kind) {
    case ValueKind::Null:
        return cell.setText(notApplicable);
    case ValueKind::Tensor:
        return cell.setText(dump.getShape(value).text);
    case ValueKind::Size:
        return cell.setText(dump.strings[dump.values[value].text]);
    case ValueKind::Slice:
        return cell.setText("(3,)");
    default:
        return cell.setText("[]");
    }
}

void readRequiresGrad(const Dump &dump, ValueId value, Cell &cell)
{
    const std::optional<bool> &flag = dump.values[value].requiresGrad;
    cell.setText(flag.has_value() ? formatPythonBool(*flag) : notApplicable);
}

void readChecksum(const Dump &dump, ValueId value, Cell &cell)
{
    setTextOr(dump.strings[dump.values[value].checksum], notApplicable, cell);
}

void readStatistic(const Dump &dump, ValueId value, Statistic which, Cell &cell)
{
    const Value &leaf = dump.values[value];
    const double number = leaf.statistics[static_cast<std::size_t>(which)];
    switch (leaf.forms[static_cast<std::size_t>(which)]) {
    case NumberForm::Absent:
        return cell.setText(leaf.isTensor() || !leaf.text ? notRecorded : dump.strings[leaf.text]);
    case NumberForm::Boolean:
        return cell.setText(formatPythonBool(number != 0));
    case NumberForm::Integer:
        if (std::abs(number) < 0x1p53)
            return cell.setNumber(number, Cell::Kind::Integer);
        if (const std::string_view digits = getExactDigits(dump, leaf, which); !digits.empty())
            return cell.setText(digits);
        [[fallthrough]];
    case NumberForm::Real:
        return cell.setNumber(number);
    }
}

} // namespace cells
} // namespace driftscope
