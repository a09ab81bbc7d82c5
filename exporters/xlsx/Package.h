// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/AtomicFile.h"
#include "base/TextBuffer.h"

#include <functional>

namespace driftscope {

/// One file inside a workbook's zip archive.
struct PackagePart
{
    std::string name;
    std::string xml;
};

/// Reads back the small archive at @p path. Throws Error, naming @p reportFile, if a part was cut short.
std::vector<PackagePart> readPackage(const std::string &path, const std::string &reportFile);

/// Writes a zip archive atomically, compressing each part on all cores. Methods throw Error.
class PackageWriter
{
public:
    using SliceProducer = std::function<void(std::size_t slice, TextBuffer &bytes)>;

    explicit PackageWriter(const std::string &file);
    ~PackageWriter();
    PackageWriter(const PackageWriter &) = delete;
    PackageWriter &operator=(const PackageWriter &) = delete;

    /// The part is the slices in order; @p produce is called from any thread.
    void addPart(const std::string &name, std::size_t sliceCount, const SliceProducer &produce);
    void commit();

private:
    void check(int zipStatus) const;

    std::string m_file;
    AtomicFile m_output;
    void *m_archive = nullptr;
};

} // namespace driftscope
