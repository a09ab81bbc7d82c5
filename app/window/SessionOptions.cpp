// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/SessionOptions.h"

#include "app/pipeline/ComparisonFlags.h"
#include "storage/DriftFile.h"

#include <QDir>
#include <QFileInfo>
#include <QSettings>

namespace driftscope {

namespace {

QString getAbsolutePath(const std::string &path)
{
    return path.empty() ? QString() : QDir::cleanPath(QFileInfo(toQString(path)).absoluteFilePath());
}

void reverseSides(ComparisonOptions &request)
{
    Mapping &mapping = request.mapping;
    for (auto *rules : {&mapping.cells, &mapping.rows}) {
        for (NameRule &rule : *rules)
            std::swap(rule.target, rule.bench);
    }
    for (LayerRule &rule : mapping.layers)
        std::swap(rule.names.target, rule.names.bench);
    for (SavedPair &saved : mapping.savedPairs)
        std::swap(saved.pair.target, saved.pair.bench);
    mapping.preset = MappingPreset::None; // A preset only knows the training run as the target.
    std::swap(request.postProcessing.target, request.postProcessing.bench);
    if (request.layouts)
        std::ranges::reverse(*request.layouts);
}

} // namespace

SessionOptions SessionOptions::fromCommandLine(const CommandLine &commandLine)
{
    std::vector<std::string> paths = commandLine.positionals();
    if (commandLine.has("target_path"))
        paths.insert(paths.begin(), commandLine.value("target_path"));
    if (commandLine.has("golden_path")) {
        if (paths.empty())
            throw Error({}, TranslatableMessage::tr("Missing target dump: specify it with -tp. See --help."));
        paths.push_back(commandLine.value("golden_path"));
    }
    const std::size_t allowedCount = commandLine.has("demo") ? 0 : 2;
    if (paths.size() > allowedCount) {
        throw Error({},
                    TranslatableMessage::tr("Unexpected argument \"%1\". Quote a path that contains spaces.")
                        .arg(paths[allowedCount]));
    }
    paths.resize(2);
    SessionOptions setup{getAbsolutePath(paths[0]), getAbsolutePath(paths[1]), {}, commandLine.has("demo")};
    for (const Option &option : getComparisonFlags()) {
        if (!commandLine.has(option.name))
            continue;
        QString &value = setup.options[toQString(option.name)];
        if (option.value.contains("FILE") || option.value == "DUMP")
            value = getAbsolutePath(commandLine.value(option.name));
        else if (option.value == "NAME")
            value = toQString(commandLine.value(option.name));
        else if (!option.value.empty())
            value = commandLine.items(option.name).join(u',');
    }
    return setup;
}

SessionOptions SessionOptions::fromVariant(const QVariant &stored)
{
    const QVariantList fields = stored.toList();
    SessionOptions setup{fields.value(0).toString(), fields.value(1).toString(), {}, false, fields.value(3).toBool()};
    const QVariantMap storedOptions = fields.value(2).toMap();
    for (auto option = storedOptions.begin(); option != storedOptions.end(); ++option)
        setup.options[option.key()] = option->toString();
    return setup;
}

QVariant SessionOptions::toVariant() const
{
    QVariantMap storedOptions;
    for (auto option = options.begin(); option != options.end(); ++option)
        storedOptions[option.key()] = *option;
    return QVariantList{target, bench, storedOptions, isSwapped};
}

bool SessionOptions::isSavedComparison() const
{
    return isDriftFile(target.toStdString());
}

QString SessionOptions::title() const
{
    if (isDemo)
        return TranslatableMessage::tr("Demo").toQString();
    const auto [targetName, benchName] = distinctNames(target, bench);
    return bench.isEmpty() ? targetName : QStringLiteral("%1 ↔ %2").arg(targetName, benchName);
}

SessionOptions SessionOptions::swapped() const
{
    return {bench, target, options, isDemo, !isSwapped};
}

ComparisonOptions SessionOptions::toComparisonOptions() const
{
    QStringList arguments = {QStringLiteral("driftscope")};
    for (auto option = options.begin(); option != options.end(); ++option)
        arguments += option->isEmpty() ? QStringLiteral("--") + option.key()
                                       : QStringLiteral("--%1=%2").arg(option.key(), *option);
    ComparisonOptions request = parseComparisonOptions(CommandLine(getComparisonFlags(), arguments));
    request.target = target.toStdString();
    request.bench = bench.toStdString();
    if (isSwapped)
        reverseSides(request);
    return request;
}

std::pair<QString, QString> distinctNames(const QString &target, const QString &bench)
{
    const auto tail
        = [](const QString &path, int count) { return path.section(u'/', -count, -1, QString::SectionSkipEmpty); };
    int count = 1;
    while (target != bench && count < 5 && tail(target, count) == tail(bench, count))
        ++count;
    return {tail(target, count), tail(bench, count)};
}

QList<SessionOptions> loadRecentSessions()
{
    QList<SessionOptions> setups;
    for (const QVariant &stored : QSettings().value(QStringLiteral("recent")).toList())
        setups += SessionOptions::fromVariant(stored);
    return setups;
}

void saveRecentSession(const SessionOptions &setup)
{
    constexpr qsizetype maxRemembered = 8;
    QVariantList stored = {setup.toVariant()};
    for (const SessionOptions &earlier : loadRecentSessions()) {
        if (earlier.target != setup.target || earlier.bench != setup.bench)
            stored.append(earlier.toVariant());
    }
    QSettings().setValue(QStringLiteral("recent"), stored.mid(0, maxRemembered));
}

void clearRecentSessions()
{
    QSettings().remove(QStringLiteral("recent"));
}

} // namespace driftscope
