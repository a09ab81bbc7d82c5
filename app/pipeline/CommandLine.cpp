// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/CommandLine.h"

#include "base/Diagnostic.h"

#include <algorithm>

namespace driftscope {
namespace {

std::vector<std::string> toStdStrings(const QStringList &list)
{
    std::vector<std::string> strings;
    for (const QString &item : list)
        strings.push_back(item.toStdString());
    return strings;
}

const Option &optionSpelled(const Options &options, const std::string &flag)
{
    const auto found = std::ranges::find_if(options, [&](const Option &option) {
        return flag.starts_with("--") ? flag.substr(2) == option.name : flag.substr(1) == option.shortName;
    });
    if (found == options.end())
        throw Error({}, TranslatableMessage::tr("Unknown option %1. See --help.").arg(flag));
    return *found;
}

/// Rewrites each option as "--name=value": Qt knows neither optional values nor separate one-dash names.
QStringList normalized(const Options &options, const QStringList &arguments)
{
    const auto isFlag = [](const QString &word) { return word.size() > 1 && word.startsWith(u'-'); };
    QStringList words = arguments.mid(0, 1);
    for (qsizetype index = 1; index < arguments.size(); ++index) {
        const QString &word = arguments[index];
        if (word == u"--")
            return words + arguments.mid(index);
        if (!isFlag(word)) {
            words.append(word);
            continue;
        }
        const std::string flag = word.section(u'=', 0, 0).toStdString();
        const Option &option = optionSpelled(options, flag);
        const auto isValueNext = [&] { return index + 1 < arguments.size() && !isFlag(arguments[index + 1]); };
        QString value;
        if (word.contains(u'='))
            value = word.section(u'=', 1);
        else if (!option.value.empty() && isValueNext())
            value = arguments[++index];
        while (option.value.ends_with("...") && isValueNext())
            value += u',' + arguments[++index];

        if (option.value.empty() && word.contains(u'='))
            throw Error({}, TranslatableMessage::tr("%1 takes no value.").arg(flag));
        if (value.isEmpty() && !option.value.empty() && !option.value.starts_with('['))
            throw Error({}, TranslatableMessage::tr("%1 requires a value: %2.").arg(flag).arg(option.value));
        words.append(QStringLiteral("--") + toQString(option.name) + u'=' + value);
    }
    return words;
}

} // namespace

std::string describeOptions(const Options &options)
{
    constexpr std::size_t helpColumn = 32;
    std::string lines;
    for (const Option &option : options) {
        if (option.help.empty())
            continue;
        std::string line = "  ";
        if (!option.shortName.empty())
            line.append("-").append(option.shortName).append(", ");
        line.append("--").append(option.name).append(" ").append(option.value);
        line.resize(std::max(helpColumn, line.size() + 1), ' ');
        lines += line + option.help.toUtf8() + '\n';
    }
    return lines;
}

CommandLine::CommandLine(const Options &options, const QStringList &arguments)
{
    for (const Option &option : options)
        m_parser.addOption({toQString(option.name), {}, QStringLiteral("value")});
    m_parser.parse(normalized(options, arguments));
}

bool CommandLine::has(std::string_view name) const
{
    return m_parser.isSet(toQString(name));
}

std::string CommandLine::value(std::string_view name) const
{
    QStringList given = m_parser.values(toQString(name));
    given.removeAll(QString());
    given.removeDuplicates();
    if (given.size() > 1) {
        throw Error({},
                    TranslatableMessage::tr("--%1 takes one value, but was given \"%2\" and \"%3\".")
                        .arg(name)
                        .arg(given[0].toStdString())
                        .arg(given[1].toStdString()));
    }
    return given.value(0).toStdString();
}

std::vector<std::string> CommandLine::values(std::string_view name) const
{
    return toStdStrings(m_parser.values(toQString(name)));
}

QStringList CommandLine::items(std::string_view name) const
{
    QStringList all;
    for (const QString &list : m_parser.values(toQString(name))) {
        for (const QString &item : list.split(u','))
            all.append(item.trimmed());
    }
    return all;
}

std::vector<std::string> CommandLine::positionals() const
{
    // An unset shell variable in the bench's place must not turn a comparison into a check of one run.
    if (m_parser.positionalArguments().contains(QString()))
        throw Error({}, TranslatableMessage::tr("A path on the command line is empty."));
    return toStdStrings(m_parser.positionalArguments());
}

} // namespace driftscope
