// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/ConstructFile.h"

#include "base/Parallel.h"
#include "importers/json/JsonMembers.h"

#include <algorithm>
#include <charconv>

namespace driftscope {

struct ConstructFile::Part : Entries
{
    void clear() { *this = {}; }

    void add(std::string_view name, JsonValue &value)
    {
        if (name == "megatron_micro_step_number")
            return;
        ParentLink link{.node = names.append(name)};
        if (getFirstLetter(value) == '[')
            forEachElement(value, [&](JsonValue &element) { readField(link, element); });
        else
            readField(link, value);
        links.push_back(link);
    }

    void readField(ParentLink &link, JsonValue &value)
    {
        const std::string_view token = getToken(value);
        if (const std::string_view parent = getString(value); !parent.empty())
            link.parent
                = !links.empty() && names[links.back().parent] == parent ? links.back().parent : names.intern(parent);
        else if (int step = 0; std::from_chars(token.begin(), token.end(), step).ec == std::errc() && step >= 0)
            link.microStep = step;
    }
};

void ConstructFile::read(const std::string &path, Diagnostics &diagnostics, const TaskContext &task)
{
    parseChunks<Part>(JsonChunker(FileBytes(path), {}, task), Severity::Warning, diagnostics, task,
                      [&](Part &part) { m_parts.push_back(std::move(part)); });
}

std::vector<ParentLink> ConstructFile::links(StringPool &strings, const TaskContext &task) const
{
    // Most names are those of records, which all cores can look up.
    std::vector<Table<StringId, StringId>> ids(m_parts.size());
    std::vector<StringPool> newNames(m_parts.size());
    parallelFor(m_parts.size(), [&](std::size_t index) {
        task.throwIfCancelled();
        const StringPool &names = m_parts[index].names;
        ids[index] = strings.findAll(names);
        for (const StringId name : ids[index].ids()) {
            if (!ids[index][name])
                newNames[index].append(names[name]);
        }
    });
    std::vector<ParentLink> all;
    all.reserve(std::ranges::fold_left(m_parts, 0UZ,
                                       [](std::size_t sum, const Entries &part) { return sum + part.links.size(); }));
    for (std::size_t index = 0; index < m_parts.size(); ++index) {
        task.throwIfCancelled();
        const Table<StringId, StringId> newIds = strings.internAll(newNames[index]);
        auto newId = newIds.begin();
        for (StringId &id : ids[index])
            id = id ? id : *newId++;
        for (const ParentLink &link : m_parts[index].links)
            all.push_back({ids[index][link.node], link.parent ? ids[index][link.parent] : StringId(), link.microStep});
    }
    return all;
}

} // namespace driftscope
