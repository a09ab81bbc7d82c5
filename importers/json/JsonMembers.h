// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "base/OrderedParallelFor.h"
#include "importers/json/JsonChunker.h"

#include <simdjson.h>

#include <atomic>
#include <bit>
#include <cstring>

namespace driftscope {

using JsonValue = simdjson::ondemand::value;
using JsonMemberHandler = std::function<void(std::string_view key, JsonValue &value)>;

/// A scalar as it is written, or the opening bracket of anything else. Unlike simdjson's typed getters, this
/// accepts Python's NaN and Infinity.
[[gnu::always_inline]] inline std::string_view getToken(JsonValue &value)
{
    std::string_view token = value.raw_json_token();
    while (token.size() > 1 && static_cast<unsigned char>(token.back()) <= ' ')
        token.remove_suffix(1);
    return token;
}

inline char getFirstLetter(JsonValue &value)
{
    return *value.raw_json_token().data();
}

/// The first quote or backslash from @p text on, which lies in padded JSON text.
[[gnu::always_inline]] inline const char *findQuoteOrEscape(const char *text)
{
    // Eight bytes at a time, which the padding allows. The lowest flag marks the first match.
    constexpr std::uint64_t eachByte = 0x0101010101010101;
    for (std::uint64_t word = 0;; text += sizeof word) {
        std::memcpy(&word, text, sizeof word);
        const auto getFlags
            = [&](char letter) { return ((word ^ eachByte * letter) - eachByte) & ~word & eachByte * 0x80; };
        if (const std::uint64_t flags = getFlags('"') | getFlags('\\'))
            return text + std::countr_zero(flags) / 8;
    }
}

/// Empty for anything but a string. Only a string with escapes is copied.
[[gnu::always_inline]] inline std::string_view getString(JsonValue &value)
{
    const char *first = value.raw_json_token().data();
    if (*first++ != '"')
        return {};
    if (const char *last = findQuoteOrEscape(first); *last == '"')
        return {first, last};
    const std::string_view token = getToken(value);
    std::string_view unescaped;
    // Python can write half a surrogate pair, which has no UTF-8 form and so stays escaped.
    return value.get_string().get(unescaped) == simdjson::SUCCESS ? unescaped : token.substr(1, token.size() - 2);
}

/// Unlike ==, this compiles to a comparison of words, which matters for the millions of keys in a dump.
template<std::size_t Size>
[[gnu::always_inline]] inline bool spells(std::string_view text, const char (&word)[Size])
{
    return text.size() == Size - 1 && std::memcmp(text.data(), word, Size - 1) == 0;
}

/// Reaches the iterator inside a JsonValue. simdjson's range-based loops copy each field through memory in a way that
/// stalls the processor, which takes a fifth of the time of parsing a dump.
class JsonCursor : public JsonValue
{
public:
    using Iterator = simdjson::ondemand::value_iterator;

    explicit JsonCursor(const Iterator &iterator)
        : JsonValue(iterator)
    {
    }

    static Iterator &getIterator(JsonValue &value) { return value.*&JsonCursor::iter; }

    /// Makes an object that forEachMember() has read readable again.
    static void rewind(JsonValue &object) { JsonCursor(getIterator(object)).start_or_resume_object().reset().value(); }

    [[gnu::always_inline]] static void check(simdjson::error_code error)
    {
        if (error != simdjson::SUCCESS) [[unlikely]]
            throw simdjson::simdjson_error(error);
    }
};

[[gnu::always_inline]] inline std::string_view readKey(JsonCursor::Iterator &object)
{
    const simdjson::ondemand::raw_json_string key = object.field_key().value();
    JsonCursor::check(object.field_value());
    const char *last = findQuoteOrEscape(key.raw());
    return *last == '"' ? std::string_view(key.raw(), last) : object.json_iter().unescape(key).value();
}

/// Calls @p visit with the key and the value of each member of @p object. Throws simdjson_error.
template<typename Visitor>
[[gnu::always_inline]] inline void forEachMember(JsonValue &object, const Visitor &visit)
{
    JsonCursor::Iterator iterator = JsonCursor::getIterator(object);
    for (bool hasMember = iterator.start_object().value(); hasMember; hasMember = iterator.has_next_field().value()) {
        const std::string_view key = readKey(iterator);
        JsonCursor value(iterator.child());
        visit(key, value);
        JsonCursor::check(iterator.skip_child());
    }
}

/// Calls @p visit with each element of @p array. Throws simdjson_error.
template<typename Visitor>
[[gnu::always_inline]] inline void forEachElement(JsonValue &array, const Visitor &visit)
{
    JsonCursor::Iterator iterator = JsonCursor::getIterator(array);
    for (bool hasElement = iterator.start_array().value(); hasElement;
         hasElement = iterator.has_next_element().value()) {
        JsonCursor element(iterator.child());
        visit(element);
        JsonCursor::check(iterator.skip_child());
    }
}

/// Parses a list of members without their braces. Returns false if it is malformed, or if @p handler throws
/// simdjson_error.
bool parseMembers(std::string_view members, const JsonMemberHandler &handler);

/// Says where the file ends too early, and how many of its entries were malformed.
void reportCorruption(const JsonChunker &windows, std::size_t malformed, Severity severity, Diagnostics &diagnostics);

/// Parses each window into one Part, on all cores, by calling Part::add(key, value) for its members, and hands the
/// parts to @p consume in order. A malformed member is left out and reported with @p severity.
template<typename Part>
void parseChunks(const JsonChunker &windows, Severity severity, Diagnostics &diagnostics, const TaskContext &task,
                 const std::function<void(Part &)> &consume)
{
    const auto parseInto = [](Part &part, std::string_view members) {
        return parseMembers(members, [&](std::string_view key, JsonValue &value) { part.add(key, value); });
    };
    std::atomic<std::size_t> malformed = 0;
    const auto parse = [&](std::size_t window, Part &part) {
        task.report(Stage::Import, window, windows.count());
        thread_local std::string text;
        windows.read(window, text);
        part.clear();
        if (parseInto(part, text))
            return;
        part.clear();
        for (const std::string_view member : windows.split(text)) {
            task.throwIfCancelled();
            if (Part trial; !parseInto(trial, member) || !parseInto(part, member))
                ++malformed;
        }
    };
    try {
        orderedParallelFor<Part>(windows.count(), parse, consume);
    } catch (const Error &error) {
        throw Error(windows.file().path(), error.diagnostic().message); // A Part does not know its file.
    }
    reportCorruption(windows, malformed, severity, diagnostics);
}

} // namespace driftscope
