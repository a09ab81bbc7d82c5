// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/configuration/ConfigurationImporter.h"

#include "base/PythonText.h"
#include "importers/archives/JsonDocument.h"
#include "importers/configuration/EnvironmentFilter.h"
#include "importers/tensors/ZipArchive.h"
#include "model/NamedValues.h"

#include <QJsonDocument>
#include <QRegularExpression>

#include <array>
#include <set>

namespace driftscope {
namespace {

constexpr std::uint64_t maxConfigurationMemberSize = 64 << 20;
constexpr std::uint64_t maxConfigurationSize = 1 << 30;
constexpr std::size_t maxSettingCount = 1 << 21;
constexpr qsizetype maxSettingNameLength = 1024;

/// As Python prints it, which is also how a launch script would give it.
QString formatSetting(const QJsonValue &value)
{
    if (value.isBool())
        return value.toBool() ? QStringLiteral("True") : QStringLiteral("False");
    if (value.isArray())
        return QString::fromUtf8(QJsonDocument(value.toArray()).toJson(QJsonDocument::Compact));
    return value.isNull() ? QStringLiteral("None") : value.toVariant().toString();
}

class ConfigurationReader
{
public:
    ConfigurationReader(const DumpSource &source, const FileBytes &file)
        : m_file(file)
        , m_zip(file)
    {
        m_dump.sources = {source};
        m_dump.task = "configuration";
    }

    Dump importArchive(const TaskContext &task) &&
    {
        if (!m_zip.find("env") && !m_zip.find("pip"))
            m_file.fail(TranslatableMessage::tr("This is an archive: extract it first. Only a zip file from msprobe's "
                                                "config_check, which has \"env\" or \"pip\", is read directly."));
        if (m_zip.find("env"))
            addEnvironment(readJsonMember("env"));
        const std::vector<std::string> names = m_zip.listNames();
        for (std::size_t index = 0; index < names.size(); ++index) {
            task.report(Stage::Import, index, names.size());
            const std::string &name = names[index];
            const QStringList path = toQString(name).split(u'/');
            const std::string directory = path.front().toStdString();
            if (name == settingSection::packages)
                addPackages(openMember(name));
            else if (!name.ends_with(".json"))
                continue;
            else if (directory == settingSection::hyperparameters)
                addHyperparameters({}, readJsonMember(name));
            else if (directory == settingSection::random)
                addRandomCalls(path.back().chopped(5), readJsonMember(name));
            else if (path.size() == 4 && (directory == settingSection::weights || directory == settingSection::dataset))
                addStatistics(directory, path[1] + u'.' + path[2], readJsonMember(name));
        }
        if (m_withheldCount > 0) {
            m_dump.diagnostics.push_back(
                {Severity::Info, m_file.path(),
                 TranslatableMessage::tr("%1 environment %{variable or hyperparameter|variables and hyperparameters} "
                                         "may be confidential, so %{it is|they are} neither shown nor compared.")
                     .arg(m_withheldCount)});
        }
        if (m_dump.nodes.empty())
            m_file.fail(TranslatableMessage::tr("The dump holds no records."));
        buildFlatTree(m_dump);
        return std::move(m_dump);
    }

private:
    FileBytes openMember(const std::string &name)
    {
        const FileBytes member = m_zip.find(name)->open(m_file);
        std::string content = member.readAll(maxConfigurationMemberSize);
        m_totalSize += content.size();
        if (m_totalSize > maxConfigurationSize)
            m_file.fail(TranslatableMessage::tr("The content has %1 %{byte|bytes}, and the limit is %2.")
                            .arg(m_totalSize)
                            .arg(maxConfigurationSize));
        return {m_file.path() + '/' + toValidUtf8(name), std::move(content)};
    }

    QJsonObject readJsonMember(const std::string &name)
    {
        return readJsonObject(openMember(name), maxConfigurationMemberSize);
    }

    QString joinKeys(const QString &prefix, const QString &key) const
    {
        if (prefix.size() + key.size() > maxSettingNameLength)
            m_file.fail(
                TranslatableMessage::tr("A setting's name is longer than %1 characters.").arg(maxSettingNameLength));
        return prefix.isEmpty() ? key : prefix + u'.' + key;
    }

    /// The first of several settings with one name counts: Python imports the first of two installed versions, and
    /// the arguments that Megatron parsed sort before those of the script.
    void addSetting(std::string_view sectionName, const QString &key, const Value &value)
    {
        const std::string name = std::string(sectionName) + '.' + key.toStdString();
        if (!m_names.insert(name).second)
            return;
        if (m_names.size() > maxSettingCount)
            m_file.fail(TranslatableMessage::tr("The archive has more than %1 settings.").arg(maxSettingCount));
        Node &node = m_dump.nodes[appendNamedValue(m_dump, {name, value})];
        node.prefix = m_dump.strings.intern(sectionName);
    }

    void addText(std::string_view sectionName, const QString &key, const QString &text)
    {
        addSetting(sectionName, key, makeTextValue(m_dump, text.toStdString()));
    }

    void addEnvironment(const QJsonObject &environment)
    {
        m_filter = EnvironmentFilter(environment);
        for (auto entry = environment.begin(); entry != environment.end(); ++entry) {
            if (EnvironmentFilter::isAllowed(entry.key()))
                addText(settingSection::environment, entry.key(), formatSetting(entry.value()));
            else
                ++m_withheldCount;
        }
    }

    void addPackages(const FileBytes &file)
    {
        static const QRegularExpression separators(QStringLiteral("[-_.]+"));
        for (const QString &line : toQString(file.readAll(maxConfigurationMemberSize)).split(u'\n')) {
            const QString name = line.section(u'=', 0, 0).trimmed().toLower().replace(separators, QStringLiteral("-"));
            if (!name.isEmpty())
                addText(settingSection::packages, joinKeys({}, name), line.section(u'=', 1).trimmed());
        }
    }

    void addHyperparameters(const QString &prefix, const QJsonObject &parameters)
    {
        for (auto entry = parameters.begin(); entry != parameters.end(); ++entry) {
            const QString key = joinKeys(prefix, entry.key());
            const QJsonValue value = entry.value();
            const QString text = formatSetting(value);
            if (value.isObject())
                addHyperparameters(key, value.toObject());
            else if (m_filter.isConfidential(key, text) || (value.isArray() && text.contains(u'{')))
                ++m_withheldCount;
            else
                addText(settingSection::hyperparameters, QString(key).replace(u'-', u'_'), text);
        }
    }

    void addStatistics(std::string_view sectionName, const QString &prefix, const QJsonObject &object)
    {
        constexpr std::array<std::string_view, 4> keys = {"max", "min", "mean", "norm"};
        if (!object.contains(u"norm") || object.value(u"norm").isObject()) {
            for (auto entry = object.begin(); entry != object.end(); ++entry)
                addStatistics(sectionName, joinKeys(prefix, entry.key()), entry.value().toObject());
            return;
        }
        std::string text;
        std::array<double, 4> numbers = {};
        for (std::size_t index = 0; index < keys.size(); ++index) {
            const QJsonValue number = object.value(toQString(keys[index]));
            numbers[index] = number.isString()
                ? number.toString().left(number.toString().startsWith(u'-') ? 4 : 3).toDouble()
                : number.toDouble();
            appendPythonFloat(text.append(index > 0 ? ", " : "").append(keys[index]).append("="), numbers[index]);
        }
        Value value = makeTextValue(m_dump, text);
        for (const Statistic which : allStatistics)
            value.setStatistic(which, numbers[static_cast<std::size_t>(which)]);
        addSetting(sectionName, prefix, value);
    }

    void addRandomCalls(const QString &rank, const QJsonObject &functions)
    {
        for (auto entry = functions.begin(); entry != functions.end(); ++entry) {
            qint64 count = 0;
            for (const auto &site : entry.value().toArray())
                count += site.toObject().value(u"count").toInt();
            addText(settingSection::random, joinKeys(rank, entry.key()), QString::number(count));
        }
    }

    const FileBytes &m_file;
    ZipArchive m_zip;
    Dump m_dump;
    EnvironmentFilter m_filter;
    std::set<std::string> m_names;
    std::size_t m_withheldCount = 0;
    std::uint64_t m_totalSize = 0;
};

class ConfigurationImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "configuration/msprobe"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        return file.extension() == ".zip" ? std::optional(DumpSource{file}) : std::nullopt;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importConfiguration(source, FileBytes(source.file), task);
    }
};

} // namespace

const Importer &getConfigurationImporter()
{
    static const ConfigurationImporter importer;
    return importer;
}

Dump importConfiguration(const DumpSource &source, const FileBytes &file, const TaskContext &task)
{
    return ConfigurationReader(source, file).importArchive(task);
}

} // namespace driftscope
