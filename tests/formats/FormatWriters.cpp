// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/formats/FormatWriters.h"

#include "model/Shape.h"
#include "tests/support/Files.h"

#include <QTemporaryDir>

#include <minizip/zip.h>

#include <bit>
#include <random>
#include <span>

namespace driftscope::test {
namespace {

std::string encodeLittleEndian(std::uint64_t number, int length)
{
    std::string bytes;
    for (; length > 0; --length, number >>= 8)
        bytes += static_cast<char>(number);
    return bytes;
}

std::string joinSizes(const Sizes &sizes)
{
    std::string text;
    for (const std::int64_t size : sizes)
        text.append(text.empty() ? "" : ",").append(std::to_string(size));
    return text;
}

std::string pickleSize(const Sizes &sizes)
{
    return "ctorch\nSize\n" + pickleTuple(sizes) + "\x85R";
}

} // namespace

std::string Array::toBytes() const
{
    std::string bytes;
    for (const float element : elements) {
        const auto bits = std::bit_cast<std::uint32_t>(element);
        bytes += dtype == DType::BFloat16 ? encodeLittleEndian((bits + 0x7fff + (bits >> 16 & 1)) >> 16, 2)
                                          : encodeLittleEndian(bits, 4);
    }
    return bytes;
}

Array makeRandomArray(const Sizes &shape, unsigned seed)
{
    std::mt19937 generator(seed);
    Array array{shape, std::vector<float>(static_cast<std::size_t>(makeShape(shape).elementCount))};
    for (float &element : array.elements)
        element = static_cast<float>(generator()) * 0x1p-31F - 1;
    return array;
}

Array transposeMatrix(const Array &matrix)
{
    Array transposed{{matrix.shape[1], matrix.shape[0]}, {}, matrix.dtype};
    for (std::int64_t column = 0; column < matrix.shape[1]; ++column) {
        for (std::int64_t row = 0; row < matrix.shape[0]; ++row)
            transposed.elements.push_back(matrix.elements[row * matrix.shape[1] + column]);
    }
    return transposed;
}

Array splitArray(const Array &array, std::size_t axis, std::int64_t count, std::int64_t index)
{
    Array part{array.shape, {}, array.dtype};
    part.shape[axis] /= count;
    const std::int64_t width = makeShape(std::span(part.shape).subspan(axis)).elementCount;
    for (std::int64_t position = 0; position < std::ssize(array.elements); ++position) {
        if (position / width % count == index)
            part.elements.push_back(array.elements[position]);
    }
    return part;
}

Array concatenateRows(const std::vector<Array> &arrays)
{
    Array whole{arrays.front().shape, {}, arrays.front().dtype};
    whole.shape.front() = 0;
    for (const Array &array : arrays) {
        whole.shape.front() += array.shape.front();
        whole.elements.append_range(array.elements);
    }
    return whole;
}

Array permuteRows(const Array &array, const Sizes &order)
{
    std::vector<Array> blocks;
    for (const std::int64_t index : order)
        blocks.push_back(splitArray(array, 0, std::ssize(order), index));
    return concatenateRows(blocks);
}

std::string makeZip(const ZipMembers &members, bool isDeflated)
{
    const QTemporaryDir directory;
    const std::string path = directory.path().toStdString() + "/archive.zip";
    zipFile zip = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
    for (const auto &[name, content] : members) {
        zipOpenNewFileInZip(zip, name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, isDeflated ? Z_DEFLATED : 0,
                            1);
        zipWriteInFileInZip(zip, content.data(), static_cast<unsigned>(content.size()));
        zipCloseFileInZip(zip);
    }
    zipClose(zip, nullptr);
    return readFile(path);
}

std::string makeSafetensors(const Arrays &arrays)
{
    std::string header = R"({"__metadata__":{"format":"pt"})";
    std::string data;
    for (const auto &[name, array] : arrays) {
        const std::int64_t start = std::ssize(data);
        data += array.toBytes();
        header.append(",\"")
            .append(name)
            .append(R"(":{"dtype":")")
            .append(array.dtype == DType::BFloat16 ? "BF16" : "F32");
        header.append(R"(","shape":[)").append(joinSizes(array.shape)).append(R"(],"data_offsets":[)");
        header.append(joinSizes({start, std::ssize(data)})).append("]}");
    }
    return encodeLittleEndian(header.size() + 1, 8) + header + '}' + data;
}

std::string makeNpy(const Array &array)
{
    const std::string header
        = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + joinSizes(array.shape) + ",), }\n";
    return std::string("\x93NUMPY\1\0", 8) + encodeLittleEndian(header.size(), 2) + header + array.toBytes();
}

std::string makeNpz(const Arrays &arrays, bool isDeflated)
{
    ZipMembers members;
    for (const auto &[name, array] : arrays)
        members.emplace_back(name + ".npy", makeNpy(array));
    return makeZip(members, isDeflated);
}

std::string makeAtbTensor(const Array &array, const std::string &reference)
{
    const std::string payload = reference.empty() ? array.toBytes() : std::string();
    return "$Version=1.0\n$Object.Count=1\n$Object.Length=" + std::to_string(payload.size())
        + "\nformat=2\ndtype=0\ndims=" + joinSizes(array.shape)
        + (reference.empty() ? "\n$Object.data=0," + std::to_string(payload.size()) : "\ndata=" + reference)
        + "\n$End=1\n" + payload;
}

std::string pickleString(const std::string &text)
{
    return 'X' + encodeLittleEndian(text.size(), 4) + text;
}

std::string pickleInteger(std::int64_t number)
{
    return 'J' + encodeLittleEndian(static_cast<std::uint64_t>(number), 4);
}

std::string pickleTuple(const Sizes &numbers)
{
    std::string fragment = "(";
    for (const std::int64_t number : numbers)
        fragment += pickleInteger(number);
    return fragment + 't';
}

std::string pickleDictionary(const ZipMembers &entries)
{
    std::string fragment = "ccollections\nOrderedDict\n)R(";
    for (const auto &[key, value] : entries)
        fragment.append(pickleString(key)).append(value);
    return fragment + 'u';
}

std::string pickleInstance(const ZipMembers &attributes)
{
    return "cexample\nUnknown\n)\x81" + pickleDictionary(attributes) + 'b';
}

std::string TorchWriter::pickleTensor(const Array &array)
{
    Sizes strides;
    for (std::size_t axis = 0; axis < array.shape.size(); ++axis)
        strides.push_back(makeShape(std::span(array.shape).subspan(axis + 1)).elementCount);
    m_storages.push_back(array);
    return "ctorch._utils\n_rebuild_tensor_v2\n((" + pickleString("storage")
        + (array.dtype == DType::BFloat16 ? "ctorch\nBFloat16Storage\n" : "ctorch\nFloatStorage\n")
        + pickleString(std::to_string(m_storages.size() - 1)) + pickleString("cpu")
        + pickleInteger(std::ssize(array.elements)) + "tQ" + pickleInteger(0) + pickleTuple(array.shape)
        + pickleTuple(strides) + "\x89}tR";
}

std::string TorchWriter::pickleTensors(const Arrays &arrays)
{
    ZipMembers entries;
    for (const auto &[name, array] : arrays)
        entries.emplace_back(name, pickleTensor(array));
    return pickleDictionary(entries);
}

std::string TorchWriter::makeFile(const std::string &root) const
{
    ZipMembers members = {{"archive/data.pkl", "\x80\2" + root + '.'}};
    for (std::size_t index = 0; index < m_storages.size(); ++index)
        members.emplace_back("archive/data/" + std::to_string(index), m_storages[index].toBytes());
    return makeZip(members, false);
}

std::string TorchWriter::makeLegacyFile(const std::string &root) const
{
    std::string keys;
    std::string storages;
    for (std::size_t index = 0; index < m_storages.size(); ++index) {
        keys += pickleString(std::to_string(index));
        storages += encodeLittleEndian(m_storages[index].elements.size(), 8) + m_storages[index].toBytes();
    }
    return "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19." + pickleInteger(1001) + ".}." + root + ".](" + keys
        + "e." + storages;
}

std::string makeStateDict(const Arrays &arrays)
{
    TorchWriter writer;
    const std::string root = writer.pickleTensors(arrays);
    return writer.makeFile(root);
}

void writeDistributedCheckpoint(const std::string &directory, const Arrays &arrays)
{
    std::map<std::string, std::string> files;
    ZipMembers tensors = {{"step", pickleInstance({})}};
    std::string storages;
    for (const auto &[name, array] : arrays) {
        std::string chunks;
        for (const std::int64_t half : {0, 1}) {
            const Array chunk = splitArray(array, array.shape.size() - 1, 2, half);
            Sizes offsets(array.shape.size());
            offsets.back() = half * chunk.shape.back();
            TorchWriter writer;
            const std::string root = writer.pickleTensor(chunk);
            const std::string bytes = writer.makeFile(root);
            const std::string file = "__" + std::to_string(half) + "_0.distcp";
            chunks += pickleInstance({{"offsets", pickleSize(offsets)}, {"sizes", pickleSize(chunk.shape)}});
            storages += pickleInstance({{"fqn", pickleString(name)}, {"offset", pickleSize(offsets)}});
            storages += pickleInstance({{"relative_path", pickleString(file)},
                                        {"offset", pickleInteger(std::ssize(files[file]))},
                                        {"length", pickleInteger(std::ssize(bytes))}});
            files[file] += bytes;
        }
        tensors.emplace_back(name,
                             pickleInstance({{"properties", "cexample\nTensorProperties\n)\x81(ctorch\nfloat32\nNtb"},
                                             {"size", pickleSize(array.shape)},
                                             {"chunks", "](" + chunks + 'e'}}));
    }
    files[".metadata"] = "\x80\4"
        + pickleInstance({{"state_dict_metadata", pickleDictionary(tensors)}, {"storage_data", "}(" + storages + 'u'}})
        + '.';
    for (const auto &[name, content] : files)
        writeFile(std::string(directory).append("/").append(name), content);
}

} // namespace driftscope::test
