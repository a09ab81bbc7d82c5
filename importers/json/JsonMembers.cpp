// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/JsonMembers.h"

namespace driftscope {

bool parseMembers(std::string_view members, const JsonMemberHandler &handler)
{
    members = members.substr(0, members.find_last_not_of(" \t\r\n") + 1);
    if (members.ends_with(','))
        members.remove_suffix(1);

    thread_local std::string text;
    thread_local simdjson::ondemand::parser parser;
    text.assign(1, '{').append(members).append(1, '}').append(simdjson::SIMDJSON_PADDING, ' ');
    try {
        // Left to itself, the parser would allocate anew for each window that is a little larger than the last.
        if (parser.capacity() < text.size() && parser.allocate(text.size() + text.size() / 4) != simdjson::SUCCESS)
            throw std::bad_alloc();
        simdjson::ondemand::document document = parser.iterate(text.data(), members.size() + 2, text.size());
        JsonValue object = document.get_value();
        forEachMember(object, handler);
        return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    } catch (const simdjson::simdjson_error &) {
        return false;
    }
}

void reportCorruption(const JsonChunker &windows, std::size_t malformed, Severity severity, Diagnostics &diagnostics)
{
    const auto report
        = [&](TranslatableMessage text) { diagnostics.push_back({severity, windows.file().path(), std::move(text)}); };
    if (windows.file().size() == 0) {
        report(TranslatableMessage::tr("The file is empty. The run or the copy was probably interrupted."));
    } else if (windows.isTruncated()) {
        report(
            TranslatableMessage::tr("File is truncated at byte %1. The complete entries before that offset were read.")
                .arg(windows.file().size()));
    }
    if (malformed > 0)
        report(TranslatableMessage::tr("Entries that are not valid JSON were skipped: %1.").arg(malformed));
}

} // namespace driftscope
