// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/tensors/FileBytes.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace driftscope {

/// Cuts one large JSON object into windows of whole members, without parsing it. Windows can be parsed on any
/// core in little memory, and damage in one leaves the others readable.
class JsonChunker
{
public:
    /// The object is the file's outermost one, or with @p key its member of that name. Throws Error if the file
    /// is something else. A file that merely ends too early is no failure.
    JsonChunker(FileBytes file, std::string_view key, const TaskContext &task);

    const FileBytes &file() const { return m_file; }
    std::size_t count() const { return m_cuts.empty() ? 0 : m_cuts.size() - 1; }
    bool isTruncated() const { return m_isTruncated; }
    /// The JSON text of what surrounds the member named by the key. That member is empty in it.
    const std::string &header() const { return m_header; }

    void keepOnlyFirstWindow() { m_cuts.resize(std::min<std::size_t>(m_cuts.size(), 2)); }

    /// Members with commas between them, and perhaps one after them.
    void read(std::size_t window, std::string &text) const;
    /// The single members in the text of a window.
    std::vector<std::string_view> split(std::string_view text) const;

private:
    std::size_t findObject(std::string_view head, std::string_view key);
    void cutByIndentation(const TaskContext &task);
    void cutByScanning(const TaskContext &task);
    void addCut(std::uint64_t offset);

    FileBytes m_file;
    std::string m_memberStart; ///< Line break, indentation and quote; empty if the layout does not mark members.
    std::vector<std::uint64_t> m_cuts;
    std::string m_header;
    bool m_isTruncated = true;
};

} // namespace driftscope
