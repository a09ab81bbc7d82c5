// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/atb/AtbDump.h"

#include "importers/archives/CallTraceBuilder.h"
#include "importers/archives/JsonDocument.h"
#include "importers/archives/NamedTensorDump.h"
#include "importers/atb/AtbTensor.h"
#include "importers/csv/CsvReader.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <set>

namespace driftscope {
namespace {

constexpr qsizetype maxAtbDepth = 64;

struct AtbOperation
{
    std::map<std::pair<int, std::string>, std::unique_ptr<AtbOperation>> children; ///< By id and name.
    std::map<std::pair<ValueRole, int>, Value> tensors;
};

/// "bf16", "float" and their like.
DType parseAtbDType(std::string_view name)
{
    static const std::map<std::string_view, DType> abbreviations = {{"bf16", DType::BFloat16},
                                                                    {"fp16", DType::Float16},
                                                                    {"float", DType::Float32},
                                                                    {"fp32", DType::Float32},
                                                                    {"double", DType::Float64}};
    const auto found = abbreviations.find(name);
    return found == abbreviations.end() ? parseDType(name) : found->second;
}

class AtbReader
{
public:
    AtbReader(const DumpSource &source, const TaskContext &task)
        : m_source(source)
        , m_directory(source.tensorDirectory)
        , m_task(task)
        , m_trace(source)
    {
    }

    Dump importRound() &&
    {
        if (std::error_code ignored; std::filesystem::exists(m_source.file, ignored))
            readStatistics();
        readTensorFiles();
        excludeTiledTensors();
        for (const Value *value : m_expectedFiles) {
            if (!m_foundFiles.contains(value)) {
                addDiagnostic({Severity::Error, m_source.file,
                               TranslatableMessage::tr("Some of the tensor files that this file lists are missing.")});
                break;
            }
        }
        addChildren(m_root, {}, {});
        m_trace.dump().framework = Framework::Unknown;
        m_trace.dump().level = "mix";
        return std::move(m_trace).finish();
    }

private:
    void addDiagnostic(Diagnostic diagnostic) { m_trace.dump().diagnostics.push_back(std::move(diagnostic)); }

    AtbOperation &findOperation(const QStringList &ids, const QStringList &names)
    {
        if (ids.size() > maxAtbDepth)
            throw Error(
                m_source.file,
                TranslatableMessage::tr("The operations are nested more than %1 levels deep.").arg(maxAtbDepth));
        AtbOperation *operation = &m_root;
        for (qsizetype level = 0; level < ids.size(); ++level) {
            std::unique_ptr<AtbOperation> &child
                = operation->children[{ids[level].toInt(), names[level].toStdString()}];
            if (!child)
                child = std::make_unique<AtbOperation>();
            operation = child.get();
        }
        return *operation;
    }

    void readStatistics()
    {
        CsvReader csv(FileBytes(m_source.file), atbKeyColumn, m_task);
        const auto findColumn = [&](std::string_view name) { return csv.requireColumn({name}); };
        const std::size_t nameColumn = findColumn("Op Name");
        const std::size_t idColumn = findColumn("Op Id");
        const std::size_t roleColumn = findColumn("Input/Output");
        const std::size_t indexColumn = findColumn("Index");
        const std::size_t dtypeColumn = findColumn("Dtype");
        const std::size_t shapeColumn = findColumn("Shape");
        const std::optional<std::size_t> pathColumn = csv.findColumn({"Tensor Path"});
        const std::optional<std::size_t> formatColumn = csv.findColumn({"Format"});
        const std::array statisticColumns
            = {findColumn("Max"), findColumn("Min"), findColumn("Mean"), findColumn("Norm")};
        while (csv.next()) {
            const QStringList ids = toQString(csv.text(idColumn)).split(u'_');
            const QStringList names = toQString(csv.text(nameColumn)).split(u'/');
            const std::vector<std::int64_t> dimensions = parseDimensions(csv.text(shapeColumn));
            const double index = csv.number(indexColumn).value_or(-1);
            const QString role = toQString(csv.text(roleColumn)).toLower();
            const bool isIndexValid = index >= 0 && index < 1e6;
            if (csv.cellCount() < csv.header().size() || ids.size() != names.size() || dimensions.size() > maxTensorAxes
                || !isIndexValid || (role != u"input" && role != u"output"))
                csv.fail(TranslatableMessage::tr(
                    "The row is truncated, or its Op Name, Op Id, Input/Output, Index or Shape is invalid."));
            Value &value
                = findOperation(ids, names)
                      .tensors[{role == u"input" ? ValueRole::Input : ValueRole::Output, static_cast<int>(index)}];
            value = makeTensorValue(m_trace.dump(), parseAtbDType(csv.text(dtypeColumn)), dimensions, {});
            for (const Statistic which : allStatistics) {
                if (const std::optional<double> number = csv.number(statisticColumns[static_cast<std::size_t>(which)]))
                    value.setStatistic(which, *number);
            }
            if (formatColumn && toQString(csv.text(*formatColumn)).contains(u"nz", Qt::CaseInsensitive))
                m_tiledTensors.insert(&value);
            if (pathColumn && csv.text(*pathColumn).ends_with(".bin"))
                m_expectedFiles.push_back(&value);
        }
    }

    void readTensorFiles()
    {
        static const QRegularExpression pattern(
            QStringLiteral(R"(^((?:\d{1,9}_[^/]+/)+)(?:before|after)/((in|out)tensor(\d{1,6})\.bin)$)"));
        std::map<std::string, Value *> storedCopies;
        std::vector<std::pair<Value *, std::string>> references;
        const std::vector<std::string> files = listFilesRecursively(m_directory, {".bin"}, m_task);
        for (std::size_t index = 0; index < files.size(); ++index) {
            m_task.report(Stage::Import, index, files.size());
            const QRegularExpressionMatch match = pattern.match(toQString(files[index]));
            const bool isInput = match.captured(3) == u"in";
            if (!match.hasMatch() || files[index].contains(isInput ? "/after/" : "/before/"))
                continue;
            QStringList ids;
            QStringList names;
            for (const QString &directory : match.captured(1).split(u'/', Qt::SkipEmptyParts)) {
                ids.append(directory.section(u'_', 0, 0));
                names.append(directory.section(u'_', 1));
            }
            Value &value = findOperation(ids, names)
                               .tensors[{isInput ? ValueRole::Input : ValueRole::Output, match.captured(4).toInt()}];
            m_foundFiles.insert(&value);
            try {
                const AtbHeader header = readAtbHeader(FileBytes(m_directory / files[index]));
                value = makeTensorValue(m_trace.dump(), header.layout.dtype, header.layout.dimensions,
                                        header.reference ? std::string() : formatTensorLocator({files[index], {}}));
                if (header.isTiled)
                    m_tiledTensors.insert(&value);
                if (header.reference)
                    references.emplace_back(&value, *header.reference);
                else
                    storedCopies[(ids.join(u'_') + u'_' + match.captured(2)).toStdString()] = &value;
            } catch (const Error &error) {
                value.kind = ValueKind::Tensor;
                addDiagnostic(error.diagnostic());
            }
        }
        for (const auto &[value, reference] : references) {
            if (const auto found = storedCopies.find(reference); found != storedCopies.end()) {
                value->file = found->second->file;
                if (m_tiledTensors.contains(found->second))
                    m_tiledTensors.insert(value);
            } else if (reference.contains('_')) {
                addDiagnostic({Severity::Error, m_directory,
                               TranslatableMessage::tr("The stored copy %1 is missing.").arg(reference)});
            }
        }
    }

    /// The stored shape, order and statistics of a FRACTAL_NZ tensor include padding, whose extent no file records.
    void excludeTiledTensors()
    {
        for (Value *value : m_tiledTensors)
            *value = makeTensorValue(m_trace.dump(), value->dtype, std::array{unknownRankLength}, {});
        if (!m_tiledTensors.empty()) {
            addDiagnostic({Severity::Warning, m_directory,
                           TranslatableMessage::tr("Tensors in the FRACTAL_NZ format were not compared: %1.")
                               .arg(m_tiledTensors.size())});
        }
    }

    void addParameters(const std::string &operationDirectory, std::vector<Value> &values)
    {
        constexpr std::uint64_t maxParameterFileSize = 1 << 20;
        const std::string relativePath = operationDirectory + "/op_param.json";
        if (std::error_code ignored;
            !isInsideDirectory(relativePath) || !std::filesystem::exists(m_directory / relativePath, ignored))
            return;
        try {
            const QJsonObject parameters = readJsonObject(FileBytes(m_directory / relativePath), maxParameterFileSize);
            for (auto entry = parameters.begin(); entry != parameters.end(); ++entry) {
                const QJsonValue json = entry.value();
                const std::string literal
                    = json.isBool() ? (json.toBool() ? "True" : "False") : json.toVariant().toString().toStdString();
                if (const std::optional<Value> value = m_trace.parseScalar(literal))
                    values.push_back(m_trace.assignSlot(*value, ValueRole::Keyword, entry.key().toStdString()));
            }
        } catch (const Error &error) {
            addDiagnostic({Severity::Warning, error.diagnostic().file, error.diagnostic().message});
        }
    }

    std::vector<NodeId> addChildren(const AtbOperation &parent, const std::string &parentName,
                                    const std::string &parentPath)
    {
        std::vector<NodeId> nodes;
        for (const auto &[key, operation] : parent.children) {
            const auto &[id, name] = key;
            TracedCall call{.name = (parentName + std::to_string(id)).append("_").append(name),
                            .operation = name,
                            .kind = NodeKind::Api};
            if (!operation->children.empty()) {
                call.kind = NodeKind::Module;
                call.path = parentPath + name + '.' + std::to_string(id);
                call.children = addChildren(*operation, call.name + '/', call.path + '.');
            }
            for (const auto &[position, value] : operation->tensors)
                call.values.push_back(m_trace.assignSlot(value, position.first, std::to_string(position.second)));
            addParameters(call.name, call.values);
            nodes.push_back(m_trace.addCall(std::move(call)));
        }
        return nodes;
    }

    const DumpSource &m_source;
    std::filesystem::path m_directory;
    const TaskContext &m_task;
    CallTraceBuilder m_trace;
    AtbOperation m_root;
    std::vector<const Value *> m_expectedFiles;
    std::set<const Value *> m_foundFiles;
    std::set<Value *> m_tiledTensors;
};

} // namespace

Dump importAtbDump(const DumpSource &source, const TaskContext &task)
{
    return AtbReader(source, task).importRound();
}

} // namespace driftscope
