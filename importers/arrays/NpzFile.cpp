// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/arrays/NpzFile.h"

#include "importers/tensors/NpyFile.h"
#include "importers/tensors/StoredTensor.h"
#include "importers/tensors/ZipArchive.h"

namespace driftscope {

TensorArchive readNpzArchive(const FileBytes &file)
{
    constexpr std::string_view suffix = ".npy";
    const ZipArchive zip(file);
    TensorArchive archive(file.path());
    for (const std::string &memberName : zip.listNames()) {
        if (!memberName.ends_with(suffix))
            continue;
        const std::string name = memberName.substr(0, memberName.size() - suffix.size());
        const ZipMember member = *zip.find(memberName);
        const auto open = [member](const FileBytes &reopened) {
            const FileBytes array = member.open(reopened);
            return std::make_unique<StoredTensor>(array, readNpyLayout(array));
        };
        std::unique_ptr<StoredTensor> tensor;
        try {
            tensor = open(file);
        } catch (const Error &error) {
            archive.addUnreadable(name, error.diagnostic().message);
            continue;
        }
        archive.add(name, {tensor->dtype(), tensor->shape().dimensions, open});
    }
    return archive;
}

} // namespace driftscope
