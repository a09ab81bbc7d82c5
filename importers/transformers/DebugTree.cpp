// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/transformers/DebugTree.h"

#include "importers/archives/CallTraceBuilder.h"
#include "importers/archives/JsonDocument.h"
#include "importers/archives/NamedTensorDump.h"
#include "importers/csv/CsvReader.h"

#include <QRegularExpression>

#include <charconv>
#include <cmath>
#include <set>

namespace driftscope {
namespace {

constexpr std::uint64_t maxDebugTreeSize = 512 << 20;
constexpr int maxDebugTreeDepth = 128;

/// The number in "tensor(-8.5282e-04, device='npu:0')".
std::optional<double> parsePrintedNumber(const QJsonValue &printed)
{
    const std::string text = printed.toString().toStdString();
    const std::size_t start = text.find('(');
    double number = 0;
    if (start == std::string::npos
        || std::from_chars(text.data() + start + 1, text.data() + text.size(), number).ec != std::errc())
        return std::nullopt;
    return number;
}

/// Reads a layer's subtree as that of another layer, which the JSON lacks.
struct LayerSubstitution
{
    QString recordedPath;
    QString restoredPath;

    bool isActive() const { return !recordedPath.isEmpty(); }
    QString apply(QString text) const { return isActive() ? text.replace(recordedPath, restoredPath) : text; }
};

class DebugTreeReader
{
public:
    DebugTreeReader(const DumpSource &source, const TaskContext &task)
        : m_source(source)
        , m_task(task)
        , m_trace(source)
    {
    }

    Dump importTree(const QJsonObject &root) &&
    {
        addModule(root, {}, 0);
        // File names have no call number, so only a module's last call has its elements.
        std::set<StringId> laterFiles;
        Dump &dump = m_trace.dump();
        for (std::size_t index = dump.values.size(); index-- > 0;) {
            Value &value = dump.values[ValueId(index)];
            if (value.file && !laterFiles.insert(value.file).second)
                value.file = {};
            if (value.file)
                value.forms = {}; // They are computed from the elements, with all their digits.
        }
        if (m_hasPrunedLayers) {
            dump.diagnostics.push_back(
                {Severity::Warning, m_source.file,
                 TranslatableMessage::tr("The debugger pruned the middle layers. Record with do_prune_layers=False or "
                                         "use_repr=False to compare them.")});
        }
        return std::move(m_trace).finish();
    }

private:
    void requireDepth(int depth) const
    {
        if (depth > maxDebugTreeDepth)
            throw Error(
                m_source.file,
                TranslatableMessage::tr("The operations are nested more than %1 levels deep.").arg(maxDebugTreeDepth));
    }

    /// Returns none for a restored module of which no file exists.
    NodeId addModule(const QJsonObject &module, const LayerSubstitution &substitution, int depth)
    {
        m_task.throwIfCancelled();
        requireDepth(depth);
        const QString name = substitution.apply(module.value(u"module_path").toString());
        if (name.isEmpty())
            throw Error(m_source.file, TranslatableMessage::tr("A node of the call tree has no module_path."));
        TracedCall call{.name = name.toStdString(), .path = name.section(u'.', 1).toStdString()};
        if (call.path.empty())
            call.operation = call.name;
        QJsonObject previous;
        for (const auto &entry : module.value(u"children").toArray()) {
            const QJsonObject child = entry.toObject();
            if (!substitution.isActive())
                restoreLayersBetween(previous, child, depth + 1, call.children);
            if (const NodeId node = addModule(child, substitution, depth + 1))
                call.children.push_back(node);
            previous = child;
        }
        const QJsonObject inputs = module.value(u"inputs").toObject();
        addValues(inputs.value(u"args"), ValueRole::Input, {}, substitution, call.values, depth);
        addValues(inputs.value(u"kwargs"), ValueRole::Keyword, {}, substitution, call.values, depth);
        addValues(module.value(u"outputs"), ValueRole::Output, {}, substitution, call.values, depth);
        if (substitution.isActive() && call.values.empty() && call.children.empty())
            return {};
        return m_trace.addCall(std::move(call));
    }

    void restoreLayersBetween(const QJsonObject &first, const QJsonObject &last, int depth, std::vector<NodeId> &nodes)
    {
        static const QRegularExpression layerPattern(QStringLiteral(R"(^(.+\.)(\d{1,4})$)"));
        const QRegularExpressionMatch firstLayer = layerPattern.match(first.value(u"module_path").toString());
        const QRegularExpressionMatch lastLayer = layerPattern.match(last.value(u"module_path").toString());
        if (!firstLayer.hasMatch() || firstLayer.captured(1) != lastLayer.captured(1) || !first.contains(u"children"))
            return;
        for (int index = firstLayer.captured(2).toInt() + 1; index < lastLayer.captured(2).toInt(); ++index) {
            // The last layer is the better template: the first ones of a mixture of experts are often dense.
            const NodeId node
                = addModule(last, {lastLayer.captured(0), lastLayer.captured(1) + QString::number(index)}, depth);
            if (!node) {
                m_hasPrunedLayers = true;
                return;
            }
            nodes.push_back(node);
        }
    }

    void addValues(const QJsonValue &json, ValueRole role, const std::string &slot,
                   const LayerSubstitution &substitution, std::vector<Value> &values, int depth)
    {
        requireDepth(depth);
        const auto addItem = [&](const QJsonValue &item, const std::string &key) {
            addValues(item, role, slot.empty() ? key : slot + '.' + key.substr(0, 256), substitution, values,
                      depth + 1);
        };
        const QJsonObject object = json.toObject();
        std::optional<Value> value;
        if (json.isArray()) {
            const QJsonArray items = json.toArray();
            for (qsizetype index = 0; index < items.size(); ++index)
                addItem(items[index], std::to_string(index));
        } else if (object.value(u"shape").isString() && object.value(u"dtype").isString()) {
            value = readTensor(object, substitution);
        } else if (json.isObject()) {
            for (auto entry = object.begin(); entry != object.end(); ++entry)
                addItem(entry.value(), entry.key().toStdString());
        } else if (json.isString() && !substitution.isActive()) {
            value = m_trace.parseScalar(json.toString().toStdString());
        }
        if (value)
            values.push_back(m_trace.assignSlot(*value, role, slot.empty() ? "0" : slot));
    }

    std::optional<Value> readTensor(const QJsonObject &tensor, const LayerSubstitution &substitution)
    {
        std::string file = substitution.apply(tensor.value(u"value").toString()).toStdString();
        file.erase(0, file.starts_with("./") ? 2 : 0);
        if (std::error_code ignored; substitution.isActive()
            && (file.empty()
                || !std::filesystem::exists(std::filesystem::path(m_source.tensorDirectory) / file, ignored)))
            return std::nullopt;
        const std::optional<TensorArchive> archive = file.empty() ? std::nullopt : m_trace.readArchive(file);
        const bool hasElements = archive && archive->tensors().contains("data");
        if (substitution.isActive())
            return hasElements ? std::optional(makeTensorValue(m_trace.dump(), *archive, file, "data")) : std::nullopt;

        const std::vector<std::int64_t> dimensions
            = parseDimensions(tensor.value(u"shape").toString().section(u'[', 1).toStdString());
        if (dimensions.size() > maxTensorAxes)
            throw Error(m_source.file,
                        TranslatableMessage::tr("The tensor has more than %1 dimensions.").arg(maxTensorAxes));
        Value value = makeTensorValue(m_trace.dump(), parseDType(tensor.value(u"dtype").toString().toStdString()),
                                      dimensions, hasElements ? formatTensorLocator({file, "data"}) : std::string());
        for (const auto &[key, which] : {std::pair(u"max", Statistic::Max), std::pair(u"min", Statistic::Min),
                                         std::pair(u"mean", Statistic::Mean)}) {
            if (const std::optional<double> number = parsePrintedNumber(tensor.value(QStringView(key))))
                value.setStatistic(which, *number);
        }
        const std::optional<double> mean = value.statistic(Statistic::Mean);
        if (const std::optional<double> deviation = parsePrintedNumber(tensor.value(u"std")); deviation && mean) {
            const auto count = static_cast<double>(m_trace.dump().shapes[value.shape].elementCount);
            const double centredSquares = count > 1 ? (count - 1) * *deviation * *deviation : 0;
            value.setStatistic(Statistic::Norm, std::sqrt(centredSquares + count * *mean * *mean));
        }
        return value;
    }

    const DumpSource &m_source;
    const TaskContext &m_task;
    CallTraceBuilder m_trace;
    bool m_hasPrunedLayers = false;
};

} // namespace

Dump importDebugTree(const DumpSource &source, const FileBytes &file, const TaskContext &task)
{
    return DebugTreeReader(source, task).importTree(readJsonObject(file, maxDebugTreeSize));
}

} // namespace driftscope
