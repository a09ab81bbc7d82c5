// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/kernels/KernelDump.h"

#include "base/Parallel.h"
#include "importers/csv/CsvReader.h"
#include "importers/kernels/KernelTree.h"
#include "importers/tensors/TensorFiles.h"
#include "importers/tensors/TensorLayout.h"

#include <QByteArrayView>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <unordered_map>

namespace driftscope {
namespace {

class KernelReader
{
public:
    KernelReader(Dump &dump, const TaskContext &task)
        : m_dump(dump)
        , m_task(task)
    {
    }

    void readStatistics(const std::string &path);
    void readTensorDirectory(const std::string &directory);

    std::vector<KernelTensor> tensors;

private:
    std::map<std::string, std::string> readLongNames(const std::filesystem::path &directory);
    void readHeaders(const std::string &directory, std::span<KernelTensor> added);
    void setDType(Value &value, std::string_view name);
    void reportLoss(const std::string &file, TranslatableMessage message)
    {
        m_dump.diagnostics.push_back({Severity::Error, file, std::move(message)});
    }

    Dump &m_dump;
    const TaskContext &m_task;
    std::unordered_map<StringId, DType> m_dtypes;
};

void KernelReader::setDType(Value &value, std::string_view name)
{
    value.typeName = m_dump.strings.intern(name);
    const auto [known, isNew] = m_dtypes.try_emplace(value.typeName);
    if (isNew) {
        // Ascend's own collector writes DT_FLOAT and DT_BF16.
        name.remove_prefix(name.starts_with("DT_") ? 3 : 0);
        known->second = parseDType(name == "FLOAT"        ? "float32"
                                       : name == "DOUBLE" ? "float64"
                                       : name == "BF16"   ? "bfloat16"
                                                          : name);
    }
    value.dtype = known->second;
}

void KernelReader::readStatistics(const std::string &path)
{
    FileBytes file(path);
    if (file.size() == 0)
        return reportLoss(path,
                          TranslatableMessage::tr("The file is empty. The run or the copy was probably interrupted."));
    CsvReader csv(std::move(file), "Op Name", m_task);
    const std::size_t type = csv.requireColumn({"Op Type"});
    const std::size_t name = csv.requireColumn({"Op Name"});
    const std::size_t timestamp = csv.requireColumn({"Timestamp"});
    const std::size_t direction = csv.requireColumn({"IO", "Input/Output"});
    const std::size_t slot = csv.requireColumn({"Slot"});
    const std::size_t dtype = csv.requireColumn({"Data Type"});
    const std::size_t shape = csv.requireColumn({"Shape"});
    const std::optional<std::size_t> checksum = csv.findColumn({"MD5", "SHA1"});
    const std::array statistics = {csv.findColumn({"Max Value"}), csv.findColumn({"Min Value"}),
                                   csv.findColumn({"Avg Value"}), csv.findColumn({"L2Norm Value"})};
    if (checksum)
        m_dump.mode = DumpMode::Checksum;

    std::size_t shortRows = 0;
    while (csv.next()) {
        if (csv.cellCount() < csv.header().size()) {
            ++shortRows;
            continue;
        }
        const auto directionIs = [&](const char *word) {
            const std::string_view text = csv.text(direction);
            return qstrnicmp(text.data(), std::ssize(text), word) == 0;
        };
        if (!directionIs("input") && !directionIs("output"))
            csv.fail(TranslatableMessage::tr("\"%1\" is neither \"input\" nor \"output\".").arg(csv.text(direction)));
        const double time = csv.number(timestamp).value_or(0);
        const KernelTensorName parts{csv.text(type), csv.text(name), csv.text(slot),
                                     directionIs("input") ? ValueRole::Input : ValueRole::Output,
                                     std::isnan(time) ? 0 : time};
        Value &value = tensors.emplace_back(makeKernelTensor(parts, m_dump.strings)).value;
        setDType(value, csv.text(dtype));
        const std::vector<std::int64_t> dimensions = parseDimensions(csv.text(shape));
        if (dimensions.size() > maxTensorAxes)
            csv.fail(TranslatableMessage::tr("A tensor has more than the limit of %1 dimensions.").arg(maxTensorAxes));
        value.shape = m_dump.shapes.intern(dimensions);
        for (const Statistic which : allStatistics) {
            const std::optional<std::size_t> column = statistics[static_cast<std::size_t>(which)];
            if (const std::optional<double> number = column ? csv.number(*column) : std::nullopt)
                value.setStatistic(which, *number);
        }
        if (checksum && !csv.text(*checksum).empty())
            value.checksum = m_dump.strings.intern(csv.text(*checksum));
    }
    if (shortRows > 0)
        reportLoss(path, TranslatableMessage::tr("Truncated rows were skipped: %1.").arg(shortRows));
}

/// A name that is too long for the file system is replaced by digits and kept in mapping.csv.
std::map<std::string, std::string> KernelReader::readLongNames(const std::filesystem::path &directory)
{
    std::map<std::string, std::string> names;
    if (std::error_code error; !std::filesystem::exists(directory / "mapping.csv", error))
        return names;
    try {
        for (CsvReader csv(FileBytes(directory / "mapping.csv"), {}, m_task); csv.next();)
            names.emplace(csv.text(0), csv.text(1));
    } catch (const Error &exception) {
        m_dump.diagnostics.push_back(exception.diagnostic());
    }
    return names;
}

void KernelReader::readTensorDirectory(const std::string &directory)
{
    std::vector<std::string> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error))
        files.push_back(entry->path().filename());
    if (error)
        throw Error(directory, TranslatableMessage::tr("Cannot read the directory: %1.").arg(error.message()));
    std::ranges::sort(files);

    const std::map<std::string, std::string> longNames = readLongNames(directory);
    const std::size_t first = tensors.size();
    std::size_t unnamed = 0;
    for (const std::string &file : files) {
        m_task.throwIfCancelled();
        const auto longName = longNames.find(file);
        const std::optional<KernelTensorName> name
            = parseKernelFileName(longName == longNames.end() ? file : longName->second);
        if (name && QByteArrayView(file.c_str()).isValidUtf8())
            tensors.emplace_back(makeKernelTensor(*name, m_dump.strings)).value.file = m_dump.strings.append(file);
        else if (file.ends_with(".npy") && !file.starts_with('.'))
            ++unnamed;
    }
    if (unnamed > 0) {
        reportLoss(
            directory,
            TranslatableMessage::tr("Tensor files that name no operator, and are not in mapping.csv, were skipped: %1.")
                .arg(unnamed));
    }
    readHeaders(directory, std::span(tensors).subspan(first));
}

void KernelReader::readHeaders(const std::string &directory, std::span<KernelTensor> added)
{
    struct Header
    {
        DType dtype = DType::Unknown;
        std::vector<std::int64_t> dimensions;
    };
    std::vector<Header> headers(added.size());
    parallelFor(added.size(), [&](std::size_t index) {
        m_task.report(Stage::Import, index, added.size());
        try {
            const auto reader = TensorFiles().open(directory, m_dump.strings[added[index].value.file]);
            headers[index] = {reader->dtype(), reader->shape().dimensions};
        } catch (const Error &) {
            return; // Counted below. Measuring the tensor puts the cause on its row.
        }
    });
    std::size_t unreadable = 0;
    for (std::size_t index = 0; index < added.size(); ++index) {
        setDType(added[index].value, getTraits(headers[index].dtype).name);
        added[index].value.shape = m_dump.shapes.intern(headers[index].dimensions);
        unreadable += headers[index].dtype == DType::Unknown ? 1 : 0;
    }
    if (unreadable > 0)
        reportLoss(
            directory,
            TranslatableMessage::tr("Tensor files that are corrupt or not in NumPy's format cannot be compared: %1.")
                .arg(unreadable));
}

} // namespace

Dump importKernelDump(const DumpSource &source, const TaskContext &task)
{
    const bool hasTensors = source.file.ends_with(kernelTensorFiles);
    Dump dump;
    dump.framework = Framework::MindSpore;
    dump.mode = hasTensors ? DumpMode::Tensor : DumpMode::Statistics;
    dump.task = hasTensors ? "tensor" : "statistics";
    dump.level = "L2";
    dump.sources.push_back({source.file, source.tensorDirectory, source.step, source.rank});
    for (const std::string &file : source.moreFiles)
        dump.sources.push_back({file, std::filesystem::path(file).parent_path(), source.step, source.rank});
    for (DumpSource &graph : dump.sources)
        graph.format = source.format;
    if (constexpr std::size_t limit = std::numeric_limits<decltype(Value::source)>::max(); dump.sources.size() > limit)
        throw Error(source.file, TranslatableMessage::tr("The step has more than the limit of %1 graphs.").arg(limit));

    KernelReader reader(dump, task);
    for (std::size_t index = 0; index < dump.sources.size(); ++index) {
        const std::size_t first = reader.tensors.size();
        if (hasTensors)
            reader.readTensorDirectory(dump.sources[index].tensorDirectory);
        else
            reader.readStatistics(dump.sources[index].file);
        for (KernelTensor &tensor : std::span(reader.tensors).subspan(first))
            tensor.value.source = static_cast<std::uint16_t>(index);
    }
    if (reader.tensors.empty() && dump.diagnostics.empty())
        dump.diagnostics.push_back(
            {Severity::Error, source.file, TranslatableMessage::tr("The dump holds no records.")});
    buildKernelTree(dump, std::move(reader.tensors), task);
    return dump;
}

} // namespace driftscope
