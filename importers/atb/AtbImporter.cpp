// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/atb/AtbImporter.h"

#include "importers/DirectoryNames.h"
#include "importers/atb/AtbDump.h"
#include "importers/csv/CsvReader.h"

#include <QRegularExpression>

#include <algorithm>

namespace driftscope {
namespace {

std::optional<int> parseAtbDevice(const std::filesystem::path &directory)
{
    static const QRegularExpression pattern(QStringLiteral(R"(^(\d{1,6})_\d+$)"));
    const QRegularExpressionMatch match = pattern.match(toQString(directory.filename().native()));
    return match.hasMatch() ? std::optional(match.captured(1).toInt()) : std::nullopt;
}

DumpSource makeAtbSource(const std::filesystem::path &file)
{
    const std::filesystem::path round = getAbsoluteParent(file);
    return {file, round, parseDirectoryNumber("", round), parseAtbDevice(round.parent_path())};
}

class AtbImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "activations/atb"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (!toQString(file.native()).endsWith(u".csv", Qt::CaseInsensitive) || !isCsvWithColumn(file, atbKeyColumn))
            return std::nullopt;
        return makeAtbSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        constexpr std::string_view statisticsFile = "statistic.csv";
        DumpSource source = makeAtbSource(directory.path / statisticsFile);
        const auto isOperation = [&](const std::string &name) {
            std::error_code ignored;
            return std::filesystem::exists(directory.path / name / "before", ignored)
                || std::filesystem::exists(directory.path / name / "after", ignored);
        };
        if (directory.containsFile(statisticsFile)
                ? !isCsvWithColumn(source.file, atbKeyColumn)
                : !source.step || !source.rank || std::ranges::none_of(directory.subdirectories, isOperation))
            return DetectionScope::None;
        detected.add(std::move(source));
        return DetectionScope::Subtree;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importAtbDump(source, task);
    }
};

} // namespace

const Importer &getAtbImporter()
{
    static const AtbImporter importer;
    return importer;
}

} // namespace driftscope
