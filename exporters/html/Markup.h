// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Status.h"

namespace driftscope {

/// HTML or SVG. Only literals and markup go in as they are, so a user's text cannot get in unescaped.
class Markup
{
public:
    template<std::size_t Size>
    Markup &operator<<(const char (&literal)[Size])
    {
        m_html += literal;
        return *this;
    }

    Markup &operator<<(const Markup &markup);
    Markup &operator<<(std::string_view text);
    Markup &operator<<(const TranslatableMessage &text);
    Markup &operator<<(std::size_t number);
    /// A coordinate, to one decimal.
    Markup &operator<<(double number);

    const std::string &html() const { return m_html; }

private:
    std::string m_html;
};

/// The style sheet's class for a status.
std::string_view getStyleClass(Status status);

/// A status as a coloured word.
Markup formatStatusBadge(Status status, RuleSetKind rules);

/// An error or a metric, rounded for reading; empty for NaN.
TranslatableMessage formatRoundedNumber(double number, int digits = 3);

} // namespace driftscope
