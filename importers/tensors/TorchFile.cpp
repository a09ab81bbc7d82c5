// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/TorchFile.h"

#include <array>

namespace driftscope {
namespace {

using PickleKind = Pickle::Kind;

constexpr std::uint64_t maxLegacyPickleSize = 16 << 20;
/// Takes the arguments of _rebuild_tensor_v2, with the NPU's format code instead of the metadata.
constexpr std::string_view npuRebuildFunction = "_rebuild_npu_tensor";

constexpr std::array<std::pair<std::string_view, DType>, 12> storageClasses = {{
    {"FloatStorage", DType::Float32},
    {"BFloat16Storage", DType::BFloat16},
    {"HalfStorage", DType::Float16},
    {"LongStorage", DType::Int64},
    {"BoolStorage", DType::Bool},
    {"IntStorage", DType::Int32},
    {"DoubleStorage", DType::Float64},
    {"ShortStorage", DType::Int16},
    {"CharStorage", DType::Int8},
    {"ByteStorage", DType::UInt8},
    {"ComplexFloatStorage", DType::Complex64},
    {"ComplexDoubleStorage", DType::Complex128},
}};

[[noreturn]] void failOnGlobal(const Pickle::Object &global, const FileBytes &file)
{
    const std::string name
        = toValidUtf8(std::string(global.module.substr(0, 256)) + '.' + std::string(global.text.substr(0, 256)));
    file.fail(TranslatableMessage::tr("The file holds %1, which Driftscope cannot read.").arg(name));
}

/// A storage class or a dtype.
DType getDType(const Pickle::Object &global, const FileBytes &file)
{
    for (const auto &[name, dtype] : storageClasses) {
        if (global.text == name)
            return dtype;
    }
    const DType dtype = parseDType(global.text.substr(0, 64));
    if (dtype == DType::Unknown)
        failOnGlobal(global, file);
    return dtype;
}

struct RebuildCall
{
    const Pickle::Object *function = nullptr;
    const Pickle::Object *arguments = nullptr;
};

/// The call that builds the plain tensor, inside those that make a parameter or a subclass of it.
RebuildCall findRebuildCall(const Pickle &pickle, const Pickle::Object &tensor, const FileBytes &file)
{
    const auto getParts = [&](const Pickle::Object &call) {
        if (call.kind != PickleKind::Call)
            file.fail(TranslatableMessage::tr("The file does not hold a single tensor."));
        return RebuildCall{&pickle.item(call, 0, PickleKind::Global), &pickle.item(call, 1, PickleKind::Sequence)};
    };
    RebuildCall call = getParts(tensor);
    if (call.function->text.starts_with("_rebuild_parameter"))
        call = getParts(pickle.item(*call.arguments, 0));
    if (call.function->text == "_rebuild_from_type_v2") {
        call = {&pickle.item(*call.arguments, 0, PickleKind::Global),
                &pickle.item(*call.arguments, 2, PickleKind::Sequence)};
    }
    const std::string_view name = call.function->text;
    const bool isNpuTensor = call.function->module == "torch_npu.utils.storage" && name == npuRebuildFunction;
    if (!isNpuTensor
        && (call.function->module != "torch._utils" || (name != "_rebuild_tensor_v2" && name != "_rebuild_tensor_v3")))
        failOnGlobal(*call.function, file);
    return call;
}

/// torch_npu pickles a HiFloat8 tensor as getattr(HiFloat8Tensor, "_make_in_reduce_ex")(bits, dtype).
bool isHiFloat8Call(const Pickle &pickle, const Pickle::Object &object)
{
    if (object.kind != PickleKind::Call)
        return false;
    const Pickle::Object &callee = pickle.item(object, 0);
    if (callee.kind != PickleKind::Call || pickle.item(callee, 0).text != "getattr")
        return false;
    const Pickle::Object &arguments = pickle.item(callee, 1);
    return arguments.items.size() == 2 && pickle.item(arguments, 0).text.contains("HiFloat8")
        && pickle.item(arguments, 1).text == "_make_in_reduce_ex";
}

bool hasMetadataFlag(const Pickle &pickle, const Pickle::Object &metadata, std::string_view flag)
{
    const Pickle::Object *value = pickle.findMember(metadata, flag);
    return value && value->integer != 0;
}

std::vector<std::int64_t> getAxisNumbers(const Pickle &pickle, const Pickle::Object &sequence, const FileBytes &file)
{
    if (sequence.items.size() > maxTensorAxes)
        file.fail(TranslatableMessage::tr("The tensor has more than %1 dimensions.").arg(maxTensorAxes));
    return pickle.getIntegers(sequence);
}

} // namespace

TorchFile::TorchFile(FileBytes file)
    : m_file(std::move(file))
{
    if (m_file.readUpTo(0, 2) == "PK")
        readZipFormat();
    else
        readLegacyFormat();
}

void TorchFile::readZipFormat()
{
    const ZipArchive &zip = m_zip.emplace(m_file);
    const std::optional<ZipMember> description = zip.find(zip.topDirectory() + "data.pkl");
    if (!description)
        m_file.fail(TranslatableMessage::tr("The zip archive has no data.pkl, so torch.save did not write it."));
    m_pickleBytes = description->open(m_file).readAll(maxPickleSize);
    m_pickle.emplace(m_pickleBytes, m_file);
    const std::optional<ZipMember> order = zip.find(zip.topDirectory() + "byteorder");
    m_isBigEndian = order && order->size == 3 && order->open(m_file).readAll(3) == "big";
}

// Five pickles (a magic number, a version, the system, the object, the storage keys), and then each storage as its
// element count and its elements.
void TorchFile::readLegacyFormat()
{
    constexpr std::string_view magicNumber = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    if (!m_file.readUpTo(0, 32).contains(magicNumber))
        m_file.fail(TranslatableMessage::tr("The file is a pickle that torch.save did not write."));
    m_pickleBytes = m_file.readUpTo(0, maxLegacyPickleSize);
    std::string_view rest = m_pickleBytes;
    for (int index = 0; index < 4; ++index)
        rest = m_pickle.emplace(rest, m_file).remainder();
    const Pickle keys(rest, m_file);

    std::map<std::string_view, const Pickle::Object *> storageClassByKey;
    for (const Pickle::Object &object : m_pickle->objects()) {
        if (object.kind != PickleKind::PersistentId)
            continue;
        if (const Pickle::Object &id = m_pickle->item(object, 0); m_pickle->item(id, 0).text == "storage")
            storageClassByKey[m_pickle->item(id, 2).text] = &m_pickle->item(id, 1);
    }
    std::uint64_t offset = m_pickleBytes.size() - keys.remainder().size();
    for (std::size_t index = 0; index < keys.root().items.size(); ++index) {
        const auto storageClass = storageClassByKey.find(keys.item(keys.root(), index).text);
        const std::uint64_t count = readLittleEndian(m_file.read(offset, sizeof count));
        offset += sizeof count;
        if (storageClass == storageClassByKey.end())
            m_file.fail(TranslatableMessage::tr("The tensor's header is corrupt."));
        m_file.require(offset, count);
        const std::uint64_t size = count * getTraits(getDType(*storageClass->second, m_file)).bytes;
        m_file.require(offset, size);
        m_legacyStorages[std::string(storageClass->first)] = {.start = offset, .storedSize = size, .size = size};
        offset += size;
    }
}

ZipMember TorchFile::findStorage(std::string_view key) const
{
    std::optional<ZipMember> storage;
    if (m_zip)
        storage = m_zip->find(m_zip->topDirectory() + "data/" + std::string(key.substr(0, 256)));
    else if (const auto found = m_legacyStorages.find(key); found != m_legacyStorages.end())
        storage = found->second;
    if (!storage)
        m_file.fail(TranslatableMessage::tr("The file lacks its tensor's elements."));
    if (storage->isDeflated)
        m_file.fail(TranslatableMessage::tr("The file was compressed after PyTorch wrote it."));
    return *storage;
}

bool TorchFile::isTensor(const Pickle::Object &object) const
{
    if (object.kind != PickleKind::Call)
        return false;
    const std::string_view callee = m_pickle->item(object, 0).text;
    return callee.starts_with("_rebuild_") || callee == "ShardedTensor" || isHiFloat8Call(*m_pickle, object);
}

TensorLayout TorchFile::getLayout(const Pickle::Object &tensor) const
{
    const Pickle &objects = *m_pickle;
    // The arguments are storage, offset, shape, strides, requires_grad, hooks, the dtype in v3, and maybe metadata.
    const bool isHiFloat8 = isHiFloat8Call(objects, tensor);
    const RebuildCall call
        = findRebuildCall(objects, isHiFloat8 ? objects.item(objects.item(tensor, 1), 0) : tensor, m_file);
    const Pickle::Object &arguments = *call.arguments;
    const bool namesDType = call.function->text.ends_with("v3");
    // The storage's id is ("storage", class, key, device, count).
    const Pickle::Object &storageId
        = objects.item(objects.item(arguments, 0, PickleKind::PersistentId), 0, PickleKind::Sequence);

    TensorLayout layout;
    layout.dtype = getDType(namesDType ? objects.item(arguments, 6, PickleKind::Global)
                                       : objects.item(storageId, 1, PickleKind::Global),
                            m_file);
    if (isHiFloat8 && layout.dtype == DType::UInt8)
        layout.dtype = DType::HiFloat8;
    layout.offset = objects.item(arguments, 1, PickleKind::Integer).integer;
    layout.dimensions = getAxisNumbers(objects, objects.item(arguments, 2, PickleKind::Sequence), m_file);
    layout.strides = getAxisNumbers(objects, objects.item(arguments, 3, PickleKind::Sequence), m_file);
    if (const std::size_t metadata = namesDType ? 7 : 6; metadata < arguments.items.size()) {
        layout.isConjugated = hasMetadataFlag(objects, objects.item(arguments, metadata), "conj");
        layout.isNegated = hasMetadataFlag(objects, objects.item(arguments, metadata), "neg");
    }
    const ZipMember storage = findStorage(objects.item(storageId, 2, PickleKind::String).text);
    layout.storageStart = storage.start;
    layout.storageSize = storage.size;
    layout.isBigEndian = m_isBigEndian;
    return layout;
}

TensorLayout readTorchLayout(const FileBytes &file)
{
    const TorchFile torchFile(file);
    return torchFile.getLayout(torchFile.pickle().root());
}

} // namespace driftscope
