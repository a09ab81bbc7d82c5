// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "storage/schema/Fields.h"

#include <bit>

namespace driftscope::saved {

/// Collects one field of every record, in the encoding that docs/drift-format.md describes.
class ColumnEncoder
{
public:
    ColumnEncoder(std::string_view name, const TaskContext &task)
        : m_name(name)
        , m_task(&task)
    {
    }

    /// This column and all below it, compressed.
    std::string toBlob() const;

    template<typename T>
    void put(const T &value)
    {
        if constexpr (std::integral<T>) {
            putInteger(static_cast<std::uint64_t>(value));
        } else if constexpr (std::floating_point<T>) {
            static_assert(std::endian::native == std::endian::little);
            m_bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
        } else if constexpr (std::is_enum_v<T>) {
            if (m_children.empty())
                child(0, "names").put(enumeratorNames<T>);
            putInteger(static_cast<std::uint64_t>(value));
        } else if constexpr (std::convertible_to<T, std::string_view>) {
            putString(value);
        } else if constexpr (isInstanceOf<T, Id>) {
            putInteger(value ? value.index() + 1 : 0);
        } else if constexpr (Nullable<T>) {
            putInteger(value ? 1 : 0);
            if (value)
                child(0, "item").put(*value);
        } else if constexpr (isInstanceOf<T, Tree>) {
            putTree(value);
        } else if constexpr (Sequence<T>) {
            putSequence(value);
        } else {
            std::size_t index = 0;
            visitFields(value, [&](std::string_view name, const auto &field) { child(index++, name).put(field); });
        }
    }

    void put(const TranslatableMessage &text);
    void put(const StringPool &strings);
    void put(const ShapePool &shapes);

private:
    ColumnEncoder &child(std::size_t index, std::string_view name)
    {
        return index < m_children.size() ? m_children[index] : m_children.emplace_back(name, *m_task);
    }

    void putInteger(std::uint64_t number);
    void putString(std::string_view text);
    void emitColumns(const std::function<void(std::string_view)> &consume) const;

    template<typename Items>
    void putSequence(const Items &items)
    {
        putInteger(items.size());
        std::uint16_t sinceCheck = 0;
        for (const auto &item : items) {
            if (++sinceCheck == 0)
                m_task->throwIfCancelled();
            child(0, "item").put(item);
        }
    }

    template<typename IdType>
    void putTree(const Tree<IdType> &tree)
    {
        const std::vector<IdType> &order = tree.topDown();
        Table<IdType, IdType> parents(order.size());
        for (const IdType id : order)
            parents[id] = tree.parent(id);
        child(0, "order").put(order);
        child(1, "parents").put(parents);
    }

    std::string_view m_name;
    const TaskContext *m_task;
    std::string m_bytes;
    std::uint64_t m_previous = 0;
    std::vector<ColumnEncoder> m_children;
};

} // namespace driftscope::saved
