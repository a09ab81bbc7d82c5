// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/dcp/DcpMetadata.h"

#include "importers/dcp/ChunkedTensor.h"
#include "importers/tensors/Pickle.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace driftscope {
namespace {

constexpr std::int64_t maxStackedLayerCount = 1024;

/// The position after "decoder.layers." if no layer number follows it.
std::optional<std::size_t> findStackedLayerPosition(std::string_view name)
{
    constexpr std::string_view marker = "coder.layers.";
    const std::size_t found = name.find(marker);
    if (found == std::string_view::npos || found + marker.size() == name.size()
        || std::isdigit(static_cast<unsigned char>(name[found + marker.size()])) != 0)
        return std::nullopt;
    return found + marker.size();
}

class DcpMetadataReader
{
public:
    explicit DcpMetadataReader(const FileBytes &file)
        : m_file(file)
        , m_bytes(file.readAll(maxPickleSize))
        , m_pickle(m_bytes, file)
        , m_archive(file.path())
    {
    }

    TensorArchive listTensors() &&
    {
        for (const auto &[index, storage] : m_pickle.getEntries(getMember(m_pickle.root(), "storage_data"))) {
            const Pickle::Object *offsets = m_pickle.findMember(*index, "offset");
            m_storages[{getMember(*index, "fqn").text, offsets ? getSize(*offsets) : Dimensions()}] = storage;
        }
        for (const auto &[name, metadata] : m_pickle.getEntries(getMember(m_pickle.root(), "state_dict_metadata"))) {
            if (m_pickle.findMember(*metadata, "chunks")) // Anything else is a pickled object.
                addTensor(name->text, *metadata);
        }
        return std::move(m_archive);
    }

private:
    using Dimensions = std::vector<std::int64_t>;

    void require(bool condition) const
    {
        if (!condition)
            m_file.fail(TranslatableMessage::tr("The distributed checkpoint's metadata is corrupt."));
    }

    const Pickle::Object &getMember(const Pickle::Object &object, std::string_view name) const
    {
        const Pickle::Object *member = m_pickle.findMember(object, name);
        require(member != nullptr);
        return *member;
    }

    /// A torch.Size, a sequence, or None.
    Dimensions getSize(const Pickle::Object &size) const
    {
        const bool isCall = size.kind == Pickle::Kind::Call;
        const Pickle::Object &sequence = isCall ? m_pickle.item(m_pickle.item(size, 1), 0) : size;
        require(sequence.items.size() <= maxTensorAxes);
        Dimensions dimensions = m_pickle.getIntegers(sequence);
        require(std::ranges::all_of(dimensions, [](std::int64_t length) { return length >= 0; }));
        return dimensions;
    }

    /// Checks the chunk's file, so that a truncated shard is reported before anything is compared.
    void locateChunk(std::string_view name, TensorChunk &chunk)
    {
        const auto found = m_storages.find({name, chunk.offsets});
        require(found != m_storages.end());
        const std::string_view relativePath = getMember(*found->second, "relative_path").text;
        const std::int64_t offset = getMember(*found->second, "offset").integer;
        const std::int64_t length = getMember(*found->second, "length").integer;
        require(relativePath.size() <= maxTensorNameLength && isInsideDirectory(relativePath) && offset >= 0
                && length >= 0);
        chunk.path = std::filesystem::path(m_file.path()).parent_path() / relativePath;
        chunk.byteOffset = static_cast<std::uint64_t>(offset);
        chunk.byteCount = static_cast<std::uint64_t>(length);
        auto size = m_fileSizes.find(chunk.path);
        if (size == m_fileSizes.end())
            size = m_fileSizes.emplace(chunk.path, FileBytes(chunk.path).size()).first;
        if (const std::uint64_t end = chunk.byteOffset + chunk.byteCount; end > size->second)
            throw Error(chunk.path,
                        TranslatableMessage::tr("File is truncated: expected at least %1 %{byte|bytes}, found %2.")
                            .arg(end)
                            .arg(size->second));
    }

    void addTensor(std::string_view name, const Pickle::Object &metadata)
    {
        const Pickle::Object &properties = getMember(metadata, "properties");
        const Pickle::Object *dtypeMember = m_pickle.findMember(properties, "dtype");
        const std::string_view dtypeName
            = dtypeMember ? dtypeMember->text : m_pickle.item(m_pickle.getState(properties), 0).text;
        const DType dtype = parseDType(dtypeName.substr(0, 64));
        if (dtype == DType::Unknown)
            return m_archive.addUnreadable(name,
                                           TranslatableMessage::tr("The dtype \"%1\" is not supported.")
                                               .arg(toValidUtf8(dtypeName.substr(0, 64))));

        const Shape shape = makeShape(getSize(getMember(metadata, "size")));
        const Pickle::Object &chunkList = getMember(metadata, "chunks");
        std::vector<TensorChunk> chunks;
        std::int64_t uncoveredCount = shape.elementCount;
        for (std::size_t index = 0; index < chunkList.items.size(); ++index) {
            const Pickle::Object &entry = m_pickle.item(chunkList, index);
            TensorChunk chunk{getSize(getMember(entry, "offsets")), getSize(getMember(entry, "sizes"))};
            const std::int64_t elementCount = makeShape(chunk.sizes).elementCount;
            // Each chunk has an entry of its own, unless lists are shared to multiply the work.
            require(++m_chunkCount <= m_bytes.size());
            if (elementCount == 0)
                continue;
            require(chunk.offsets.size() == shape.dimensions.size() && chunk.sizes.size() == shape.dimensions.size());
            for (std::size_t axis = 0; axis < chunk.sizes.size(); ++axis)
                require(chunk.sizes[axis] <= shape.dimensions[axis] - chunk.offsets[axis]);
            locateChunk(name, chunk);
            require(elementCount <= uncoveredCount && std::cmp_less_equal(elementCount, chunk.byteCount));
            uncoveredCount -= elementCount;
            chunks.push_back(std::move(chunk));
        }
        if (uncoveredCount > 0)
            return m_archive.addUnreadable(
                name, TranslatableMessage::tr("The chunks do not cover the tensor of shape %1.").arg(shape.text));

        const std::optional<std::size_t> layerPosition = findStackedLayerPosition(name);
        if (layerPosition && shape.dimensions.size() > 1 && shape.dimensions.front() <= maxStackedLayerCount)
            addLayers(name, *layerPosition, dtype, shape, chunks);
        else
            addChunks(name, dtype, shape, std::move(chunks));
    }

    void addLayers(std::string_view name, std::size_t layerPosition, DType dtype, const Shape &shape,
                   const std::vector<TensorChunk> &chunks)
    {
        std::vector<std::vector<TensorChunk>> layers(static_cast<std::size_t>(shape.dimensions.front()));
        for (TensorChunk chunk : chunks) {
            const std::int64_t firstLayer = chunk.offsets.front();
            const std::int64_t layerCount = chunk.sizes.front();
            chunk.offsets.erase(chunk.offsets.begin());
            chunk.sizes.erase(chunk.sizes.begin());
            const std::int64_t layerSize = makeShape(chunk.sizes).elementCount;
            for (std::int64_t layer = 0; layer < layerCount; ++layer) {
                chunk.firstElement = layer * layerSize;
                layers[static_cast<std::size_t>(firstLayer + layer)].push_back(chunk);
            }
        }
        for (std::size_t layer = 0; layer < layers.size(); ++layer) {
            addChunks(std::string(name).insert(layerPosition, std::to_string(layer) + '.'), dtype,
                      makeShape(std::span(shape.dimensions).subspan(1)), std::move(layers[layer]));
        }
    }

    void addChunks(std::string_view name, DType dtype, const Shape &shape, std::vector<TensorChunk> chunks)
    {
        m_archive.add(name, {dtype, shape.dimensions, [dtype, shape, chunks = std::move(chunks)](const FileBytes &) {
                                 return joinChunks(dtype, shape, chunks);
                             }});
    }

    const FileBytes &m_file;
    std::string m_bytes;
    Pickle m_pickle;
    TensorArchive m_archive;
    std::map<std::pair<std::string_view, Dimensions>, const Pickle::Object *> m_storages;
    std::map<std::string, std::uint64_t> m_fileSizes;
    std::size_t m_chunkCount = 0;
};

} // namespace

TensorArchive readDcpArchive(const FileBytes &file)
{
    return DcpMetadataReader(file).listTensors();
}

} // namespace driftscope
