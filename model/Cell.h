// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// A number or text, spelled as msprobe spells it. Reuse one object across cells to keep its buffer.
struct Cell
{
    enum class Kind : std::uint8_t {
        Text,
        Real, ///< May be NaN or infinite.
        Integer,
        Percent, ///< `number` is already multiplied by 100.
    };

    Kind kind = Kind::Text;
    double number = 0;
    std::string_view text; ///< Into the comparison or a literal, or the whole of `buffer`.
    std::string buffer;

    void setText(std::string_view view)
    {
        kind = Kind::Text;
        text = view;
    }

    void setNumber(double value, Kind numberKind = Kind::Real)
    {
        kind = numberKind;
        number = value;
    }

    /// Unrounded, spelled as msprobe spells it.
    void appendTo(std::string &out) const;
    /// appendTo() for a cell that is not Text, into a buffer of numberBufferBytes. Returns the end of the text.
    char *formatNumber(char *out) const;
    std::string toString() const;
};

namespace cells {

inline constexpr std::string_view notApplicable = "N/A";

inline constexpr std::string_view notRecorded = "None";

std::string_view formatPythonBool(bool value);

// The properties of one recorded value.
void readName(const Dump &dump, ValueId value, Cell &cell);
void readDType(const Dump &dump, ValueId value, Cell &cell);
void readShape(const Dump &dump, ValueId value, Cell &cell);
void readRequiresGrad(const Dump &dump, ValueId value, Cell &cell);
void readChecksum(const Dump &dump, ValueId value, Cell &cell);
void readStatistic(const Dump &dump, ValueId value, Statistic which, Cell &cell);

} // namespace cells
} // namespace driftscope
