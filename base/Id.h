// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Memory.h"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace driftscope {

/// A 32-bit index into one kind of table. A default-constructed id means "none" and tests false.
template<typename Tag>
class Id
{
public:
    constexpr Id() = default;
    constexpr explicit Id(std::size_t index)
        : m_index(static_cast<std::uint32_t>(index))
    {
    }

    constexpr std::uint32_t index() const { return m_index; }
    constexpr explicit operator bool() const { return m_index != none; }
    constexpr auto operator<=>(const Id &) const = default;

private:
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t m_index = none;
};

using StringId = Id<struct StringTag>;
using ShapeId = Id<struct ShapeTag>;
using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using DerivationId = Id<struct DerivationTag>;
using FrameId = Id<struct FrameTag>;
using StackId = Id<struct StackTag>;
using AlignedNodeId = Id<struct AlignedNodeTag>;
using AlignedValueId = Id<struct AlignedValueTag>;
using NoteId = Id<struct NoteTag>;

/// Consecutive ids, for range-based loops.
template<typename IdType>
struct IdRange
{
    struct Iterator
    {
        std::uint32_t index = 0;
        constexpr IdType operator*() const { return IdType(index); }
        constexpr void operator++() { ++index; }
        constexpr bool operator==(const Iterator &) const = default;
    };

    std::uint32_t first = 0;
    std::uint32_t count = 0;

    constexpr Iterator begin() const { return {first}; }
    constexpr Iterator end() const { return {first + count}; }
    constexpr bool empty() const { return count == 0; }
    constexpr bool contains(IdType id) const { return id.index() - first < count; }
    constexpr IdType operator[](std::size_t offset) const { return IdType(first + offset); }
};

/// A vector that only its own kind of id can index.
template<typename IdType, typename T>
class Table : public std::vector<T>
{
    using Base = std::vector<T>;

public:
    using Base::Base;

    Table() = default;
    explicit Table(std::size_t count) { resize(count); }

    template<typename... Item>
    void resize(std::size_t count, const Item &...item)
    {
        if (this->empty())
            preallocate(count);
        Base::resize(count, item...);
    }

    /// reserve() for an empty table that will be filled with @p count items.
    void preallocate(std::size_t count)
    {
        if (count <= this->capacity())
            return;
        this->reserve(count);
        if constexpr (!std::is_same_v<T, bool>)
            prefaultMemory(std::as_writable_bytes(std::span(this->data(), count).subspan(this->size())));
    }

    typename Base::reference operator[](IdType id) { return Base::operator[](id.index()); }
    typename Base::const_reference operator[](IdType id) const { return Base::operator[](id.index()); }
    IdRange<IdType> ids() const { return {0, static_cast<std::uint32_t>(this->size())}; }

    IdType add(T item)
    {
        this->push_back(std::move(item));
        return IdType(this->size() - 1);
    }
};

} // namespace driftscope

template<typename Tag>
struct std::hash<driftscope::Id<Tag>>
{
    std::size_t operator()(driftscope::Id<Tag> id) const noexcept { return id.index(); }
};
