// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "storage/CorruptDataError.h"
#include "storage/schema/Fields.h"

#include <cstring>

namespace driftscope::saved {

/// What the columns of one blob share.
struct DecodedBlob
{
    /// Throws CorruptDataError unless @p compressed is whole.
    DecodedBlob(std::string_view compressed, const TaskContext &decodingTask);

    std::string bytes;
    std::size_t itemBudget = 0; ///< Every item takes a byte somewhere, which bounds what a wrong length can allocate.
    const TaskContext &task;
};

template<typename Item>
struct Writable
{
    using Type = Item;
};

/// An entry of a map.
template<typename Key, typename Mapped>
struct Writable<std::pair<const Key, Mapped>>
{
    using Type = std::pair<Key, Mapped>;
};

/// Reads back what ColumnEncoder wrote. A field that the file lacks keeps its default, and an unknown one is skipped.
class ColumnDecoder
{
public:
    /// Takes one column, and those below it, from the front of @p rest.
    ColumnDecoder(DecodedBlob &blob, std::string_view &rest, int depth = 0);

    template<typename T>
    void take(T &value)
    {
        if constexpr (std::integral<T>) {
            const std::uint64_t number = takeInteger();
            value = static_cast<T>(number);
            require(static_cast<std::uint64_t>(value) == number);
        } else if constexpr (std::floating_point<T>) {
            std::memcpy(&value, takeBytes(m_bytes, sizeof value).data(), sizeof value);
        } else if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(takeEnumerator(enumeratorNames<T>));
        } else if constexpr (std::convertible_to<T, std::string_view>) {
            value = takeString();
        } else if constexpr (isInstanceOf<T, Id>) {
            value = T(takeInteger() - 1);
        } else if constexpr (isInstanceOf<T, std::optional>) {
            if (takeInteger() != 0)
                item().take(value.emplace());
        } else if constexpr (isInstanceOf<T, std::shared_ptr>) {
            if (takeInteger() != 0) {
                auto pointee = std::make_shared<std::remove_const_t<typename T::element_type>>();
                item().take(*pointee);
                value = std::move(pointee);
            }
        } else if constexpr (isInstanceOf<T, Tree>) {
            takeTree(value);
        } else if constexpr (Sequence<T>) {
            takeSequence(value);
        } else {
            std::size_t index = 0;
            visitFields(value, [&](std::string_view name, auto &field) {
                if (ColumnDecoder *column = findChild(index++, name))
                    column->take(field);
            });
        }
    }

    void take(TranslatableMessage &text);
    void take(StringPool &strings);
    void take(ShapePool &shapes);

private:
    static std::string_view takeBytes(std::string_view &rest, std::size_t count);
    std::uint64_t takeInteger();
    std::size_t takeLength();
    std::string_view takeString();
    std::size_t takeEnumerator(std::span<const std::string_view> knownNames);

    /// Looks @p name up once, and from then on by @p index.
    ColumnDecoder *findChild(std::size_t index, std::string_view name)
    {
        return index < m_found.size() ? m_found[index] : lookUpChild(name);
    }

    ColumnDecoder *lookUpChild(std::string_view name);
    ColumnDecoder &child(std::size_t index, std::string_view name);
    ColumnDecoder &item() { return child(0, "item"); }

    template<typename Items>
    void takeSequence(Items &items)
    {
        const std::size_t length = takeLength();
        if constexpr (requires { items.reserve(length); })
            items.reserve(length);
        for (std::size_t index = 0; index < length; ++index) {
            if (index % 0x10000 == 0xffff)
                m_blob->task.throwIfCancelled();
            typename Writable<typename Items::value_type>::Type next{};
            item().take(next);
            if constexpr (requires { items.insert(items.end(), std::move(next)); })
                items.insert(items.end(), std::move(next));
            else if (index < items.size())
                items[index] = next;
        }
    }

    template<typename IdType>
    void takeTree(Tree<IdType> &tree)
    {
        std::vector<IdType> order;
        Table<IdType, IdType> parents;
        child(0, "order").take(order);
        child(1, "parents").take(parents);
        require(order.size() == parents.size());
        // Parents come before their children, which leaves no room for a loop.
        std::vector<bool> isSeen(order.size());
        for (const IdType id : order) {
            require(parents.ids().contains(id) && !isSeen[id.index()]);
            const IdType parent = parents[id];
            require(!parent || (parents.ids().contains(parent) && isSeen[parent.index()]));
            isSeen[id.index()] = true;
        }
        tree = Tree<IdType>(std::move(parents), order);
    }

    DecodedBlob *m_blob;
    std::string_view m_name;
    std::string_view m_bytes;
    std::uint64_t m_previous = 0;
    std::vector<ColumnDecoder> m_children;
    std::vector<ColumnDecoder *> m_found;
    std::vector<std::size_t> m_enumerators; ///< From the file's numbers to this release's.
};

} // namespace driftscope::saved
