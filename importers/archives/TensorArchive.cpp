// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/archives/TensorArchive.h"

#include "importers/arrays/NpzFile.h"
#include "importers/atb/AtbTensor.h"
#include "importers/dcp/DcpMetadata.h"
#include "importers/safetensors/SafetensorsFile.h"
#include "importers/statedict/StateDictFile.h"
#include "importers/tensors/NpyFile.h"
#include "importers/tensors/StoredTensor.h"

namespace driftscope {

TensorArchive::TensorArchive(std::string path)
    : m_path(std::move(path))
{
}

void TensorArchive::add(std::string_view name, ArchivedTensor tensor)
{
    if (name.size() > maxTensorNameLength)
        throw Error(m_path, TranslatableMessage::tr("A tensor name is longer than %1 bytes.").arg(maxTensorNameLength));
    if (m_tensors.size() == maxArchivedTensorCount)
        throw Error(m_path, TranslatableMessage::tr("The file has more than %1 tensors.").arg(maxArchivedTensorCount));
    const std::string validName = toValidUtf8(name);
    if (!m_tensors.emplace(validName, std::move(tensor)).second)
        throw Error(m_path, TranslatableMessage::tr("Two tensors are named \"%1\".").arg(validName));
}

void TensorArchive::addStored(std::string_view name, const FileBytes &file, const TensorLayout &layout,
                              std::optional<std::string> aliasOf)
{
    const StoredTensor checked(file, layout);
    const auto open = [layout](const FileBytes &reopened) { return std::make_unique<StoredTensor>(reopened, layout); };
    add(name, {checked.dtype(), layout.dimensions, open, std::move(aliasOf)});
}

void TensorArchive::addUnreadable(std::string_view name, const TranslatableMessage &cause)
{
    constexpr std::size_t maxListedCount = 20;
    if (m_diagnostics.size() < maxListedCount) {
        m_diagnostics.push_back({Severity::Error, m_path,
                                 TranslatableMessage::tr("The tensor \"%1\" was skipped. %2")
                                     .arg(toValidUtf8(name.substr(0, maxTensorNameLength)))
                                     .arg(cause)});
    }
}

const ArchivedTensor &TensorArchive::getTensor(std::string_view name) const
{
    const auto found = m_tensors.find(name);
    if (found == m_tensors.end())
        throw Error(m_path, TranslatableMessage::tr("The file has no tensor named \"%1\".").arg(name));
    return found->second;
}

TensorArchive readTensorArchive(const FileBytes &file)
{
    const std::string start = file.readUpTo(0, 32);
    if (start.empty())
        file.fail(TranslatableMessage::tr("The file is empty."));
    if (start.starts_with("version https://git-lfs"))
        file.fail(
            TranslatableMessage::tr("The file is a Git LFS pointer. Run \"git lfs pull\" to download its content."));
    if (file.path().ends_with(".safetensors"))
        return readSafetensorsArchive(file);
    if (file.path().ends_with(dcpMetadataFileName))
        return readDcpArchive(file);
    if (file.path().ends_with(".npz"))
        return readNpzArchive(file);
    if (start.starts_with("PK") || start.starts_with('\x80'))
        return readStateDictArchive(TorchFile(file));
    if (!start.starts_with(npyMagic) && !start.starts_with(atbTensorMagic))
        file.fail(TranslatableMessage::tr("The file is neither a PyTorch tensor nor a NumPy array."));
    TensorArchive archive(file.path());
    archive.addStored({}, file, start.starts_with(npyMagic) ? readNpyLayout(file) : readAtbLayout(file));
    return archive;
}

std::string formatTensorLocator(const TensorLocator &locator)
{
    return std::string("./").append(locator.relativePath).append("//").append(locator.tensorName);
}

std::optional<TensorLocator> parseTensorLocator(std::string_view file)
{
    const std::size_t separator = file.find("//", 2);
    if (!file.starts_with("./") || separator == std::string_view::npos)
        return std::nullopt;
    return TensorLocator{file.substr(2, separator - 2), file.substr(separator + 2)};
}

bool isInsideDirectory(std::string_view path)
{
    return !path.empty() && !path.starts_with('/') && !path.contains('\0')
        && !('/' + std::string(path) + '/').contains("/../");
}

} // namespace driftscope
