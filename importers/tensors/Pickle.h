// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"

#include <optional>
#include <utility>
#include <vector>

namespace driftscope {

inline constexpr std::uint64_t maxPickleSize = 256 << 20;
inline constexpr std::size_t maxPickleObjectCount = 1 << 24;

/// A Python pickle, read as a description of the objects that it would build. Nothing is imported or called.
class Pickle
{
public:
    enum class Kind : std::uint8_t {
        Other, ///< None, a float, bytes or a set.
        Integer, ///< Also a Boolean.
        String,
        Global, ///< `module` and `text` name it.
        Sequence,
        Dictionary, ///< Items are keys and values in turn.
        Call, ///< Items are the callee and the sequence of arguments, and then any keys and values.
        PersistentId, ///< The one item is the id.
    };

    struct Object
    {
        Kind kind = Kind::Other;
        std::int64_t integer = 0;
        std::string_view text;
        std::string_view module;
        std::vector<std::size_t> items;
        std::optional<std::uint32_t> state; ///< What the instance's attributes would be set from.
    };

    /// Keeps views of @p bytes. Errors are thrown as Error, naming @p file.
    Pickle(std::string_view bytes, const FileBytes &file);

    const Object &root() const { return m_objects[m_stack.back()]; }
    /// Throws unless @p parent has such an item.
    const Object &item(const Object &parent, std::size_t index, Kind kind) const;
    const Object &item(const Object &parent, std::size_t index) const;
    /// Throws unless every item of @p sequence is an integer.
    std::vector<std::int64_t> getIntegers(const Object &sequence) const;
    /// The keys and values of a dictionary, or of an instance of a subclass such as OrderedDict.
    std::vector<std::pair<const Object *, const Object *>> getEntries(const Object &object) const;
    /// Throws unless @p instance has a state.
    const Object &getState(const Object &instance) const;
    /// The value of a dictionary's key or of an instance's attribute, or null. A linear search.
    const Object *findMember(const Object &object, std::string_view name) const;
    /// Including every persistent id.
    const std::vector<Object> &objects() const { return m_objects; }
    /// The bytes after the end of the pickle.
    std::string_view remainder() const { return m_rest; }

private:
    bool step();
    std::string_view take(std::uint64_t length);
    std::uint64_t takeNumber(std::size_t length) { return readLittleEndian(take(length)); }
    std::string_view takeLine();
    bool interpretRareOpcode(std::uint8_t opcode);
    void pushSigned(std::size_t length);
    void push(Object object);
    std::vector<std::size_t> pop(std::size_t count);
    std::vector<std::size_t> popToMark();
    std::size_t top() const;
    void extendTop(const std::vector<std::size_t> &items);
    void remember(std::uint64_t key);
    void recall(std::uint64_t key);
    [[noreturn]] void throwCorruptDataError() const;

    const FileBytes &m_file;
    std::string_view m_rest;
    std::vector<Object> m_objects; ///< Objects refer to each other by index, so loops and depth do no harm.
    std::vector<std::size_t> m_stack;
    std::vector<std::size_t> m_marks;
    std::vector<std::size_t> m_memo;
};

} // namespace driftscope
