// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/TensorFiles.h"

#include "importers/archives/TensorArchive.h"
#include "importers/tensors/StoredTensor.h"

#include <filesystem>
#include <map>
#include <mutex>

namespace driftscope {

/// The indexes of archives that hold several tensors, so that each is parsed once. It keeps no file open.
class TensorFiles::ArchiveCache
{
public:
    std::shared_ptr<const TensorArchive> getArchive(const std::string &path)
    {
        constexpr std::size_t maxCachedArchives = 1024;
        std::error_code ignored; // Reading the archive reports the cause.
        const Version version{std::filesystem::last_write_time(path, ignored),
                              std::filesystem::file_size(path, ignored)};
        {
            const std::scoped_lock lock(m_mutex);
            if (const auto found = m_entries.find(path); found != m_entries.end() && found->second.first == version)
                return found->second.second;
        }
        auto archive = std::make_shared<const TensorArchive>(readTensorArchive(FileBytes(path)));
        if (archive->tensors().size() > 1) {
            const std::scoped_lock lock(m_mutex);
            if (m_entries.size() == maxCachedArchives)
                m_entries.clear();
            m_entries[path] = {version, archive};
        }
        return archive;
    }

private:
    using Version = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

    std::mutex m_mutex;
    std::map<std::string, std::pair<Version, std::shared_ptr<const TensorArchive>>> m_entries;
};

TensorFiles::TensorFiles()
    : m_archives(std::make_shared<ArchiveCache>())
{
}

std::unique_ptr<TensorReader> TensorFiles::open(const std::string &directory, std::string_view file) const
{
    const std::optional<TensorLocator> locator = parseTensorLocator(file);
    const std::string_view relativePath = locator ? locator->relativePath : file;
    if (!isInsideDirectory(relativePath) || (!locator && file.contains('/')))
        throw Error(std::string(file),
                    TranslatableMessage::tr("The name does not resolve to a file inside the dump's tensor directory."));
    const std::string path = (directory.empty() ? "." : directory) + '/' + std::string(relativePath);
    if (!locator)
        return std::make_unique<StoredTensor>(FileBytes(path));
    const std::shared_ptr<const TensorArchive> archive = m_archives->getArchive(path);
    return archive->getTensor(locator->tensorName).open(FileBytes(path));
}

} // namespace driftscope
