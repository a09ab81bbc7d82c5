// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/html/Markup.h"

#include "exporters/Escaping.h"

#include <QByteArray>

#include <cmath>

namespace driftscope {

Markup &Markup::operator<<(const Markup &markup)
{
    m_html += markup.m_html;
    return *this;
}

Markup &Markup::operator<<(std::string_view text)
{
    m_html += escapeHtml(text);
    return *this;
}

Markup &Markup::operator<<(const TranslatableMessage &text)
{
    return *this << text.toUtf8();
}

Markup &Markup::operator<<(std::size_t number)
{
    m_html += std::to_string(number);
    return *this;
}

Markup &Markup::operator<<(double number)
{
    m_html += QByteArray::number(number, 'f', 1).toStdString();
    return *this;
}

std::string_view getStyleClass(Status status)
{
    if (status >= Status::Inherited)
        return status == Status::Origin ? "bad" : "warn";
    return status <= Status::Rounding ? "good" : "none";
}

Markup formatStatusBadge(Status status, RuleSetKind rules)
{
    return Markup() << "<span class=\"badge " << getStyleClass(status) << "\">" << describe(status, rules) << "</span>";
}

TranslatableMessage formatRoundedNumber(double number, int digits)
{
    return std::isnan(number) ? TranslatableMessage() : TranslatableMessage::verbatim("%1").arg(number, digits);
}

} // namespace driftscope
