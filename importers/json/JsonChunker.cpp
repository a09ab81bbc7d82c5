// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/JsonChunker.h"

#include "base/Diagnostic.h"
#include "importers/json/Limits.h"

#include <algorithm>

namespace driftscope {
namespace {

constexpr std::size_t windowBytes = std::size_t(256) << 10; // With its index, this stays in a core's own cache.
constexpr std::size_t probeBytes = std::size_t(8) << 10;
constexpr std::string_view jsonSpace = " \t\r\n";
constexpr std::size_t notFound = std::string_view::npos;

/// Follows strings and brackets from a point between two members of an object.
class MemberScanner
{
public:
    enum class Event : std::uint8_t { None, Comma, ValueOpened, ValueClosed, ObjectClosed };

    Event next(char letter)
    {
        if (m_inString) {
            m_inString = m_escaped || letter != '"';
            m_escaped = !m_escaped && letter == '\\';
            return Event::None;
        }
        switch (letter) {
        case '"':
            m_inString = true;
            return Event::None;
        case '{':
        case '[':
            return m_depth++ == 0 ? Event::ValueOpened : Event::None;
        case '}':
        case ']':
            if (m_depth == 0)
                return Event::ObjectClosed;
            return --m_depth == 0 ? Event::ValueClosed : Event::None;
        case ',':
            return m_depth == 0 ? Event::Comma : Event::None;
        default:
            return Event::None;
        }
    }

private:
    std::uint64_t m_depth = 0;
    bool m_inString = false;
    bool m_escaped = false;
};

std::string getMemberStart(std::string_view members)
{
    const std::size_t quote = members.find_first_not_of(jsonSpace);
    if (quote == notFound || members[quote] != '"')
        return {};
    const std::size_t lineBreak = members.rfind('\n', quote);
    if (lineBreak == notFound || lineBreak + 1 == quote)
        return {};
    return std::string(members.substr(lineBreak, quote + 1 - lineBreak));
}

} // namespace

JsonChunker::JsonChunker(FileBytes file, std::string_view key, const TaskContext &task)
    : m_file(std::move(file))
{
    if (m_file.size() > jsonLimits::fileBytes)
        m_file.fail(
            TranslatableMessage::tr("The file is larger than the limit of %1 GiB.").arg(jsonLimits::fileBytes >> 30));
    std::string head = m_file.readUpTo(0, probeBytes);
    std::size_t start = findObject(head, key);
    if (start == notFound) {
        head = m_file.readUpTo(0, jsonLimits::headerBytes);
        start = findObject(head, key);
    }
    if (start == notFound) {
        if (head.size() < m_file.size() && head.back() != '\0')
            m_file.fail(TranslatableMessage::tr("This is not an msprobe dump: it has no \"data\" object."));
        return;
    }

    m_cuts.push_back(start);
    m_memberStart = getMemberStart(std::string_view(head).substr(start));
    if (!m_memberStart.empty())
        cutByIndentation(task);
    cutByScanning(task);
    if (!key.empty())
        m_header += m_isTruncated ? "}}" : m_file.readUpTo(m_cuts.back(), jsonLimits::headerBytes);
}

/// The offset after the object's opening brace, if @p head reaches that far.
std::size_t JsonChunker::findObject(std::string_view head, std::string_view key)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    const std::size_t brace = head.find_first_not_of(jsonSpace, head.starts_with(byteOrderMark) ? 3 : 0);
    if (brace == notFound || head.find_first_not_of('\0') == notFound)
        return notFound;
    if (head[brace] != '{')
        m_file.fail(TranslatableMessage::tr("The file is not a JSON object in UTF-8, as msprobe writes it."));
    if (key.empty())
        return brace + 1;

    const std::string quotedKey = '"' + std::string(key) + '"';
    MemberScanner scanner;
    std::size_t member = brace + 1;
    for (std::size_t index = member; index < head.size(); ++index) {
        const MemberScanner::Event event = scanner.next(head[index]);
        if (event == MemberScanner::Event::ObjectClosed)
            m_file.fail(TranslatableMessage::tr("This is not an msprobe dump: it has no \"data\" object."));
        if (event == MemberScanner::Event::Comma)
            member = index + 1;
        if (event == MemberScanner::Event::ValueOpened && head[index] == '{'
            && head.substr(head.find_first_not_of(jsonSpace, member)).starts_with(quotedKey)) {
            m_header = head.substr(brace, index + 1 - brace);
            return index + 1;
        }
    }
    return notFound;
}

/// Looks only at a few bytes for each window. The last cut is left near the end, for the scan to finish from.
void JsonChunker::cutByIndentation(const TaskContext &task)
{
    for (std::uint64_t offset = m_cuts.back() + windowBytes; offset < m_file.size();) {
        task.throwIfCancelled();
        const std::size_t found = m_file.readUpTo(offset, probeBytes + m_memberStart.size()).find(m_memberStart);
        if (found != notFound)
            addCut(offset + found);
        else if (offset - m_cuts.back() > jsonLimits::entryBytes)
            return;
        offset += found == notFound ? probeBytes : found + windowBytes;
    }
    const std::uint64_t tail = std::max(m_cuts.back(), m_file.size() - std::min(m_file.size(), 2 * probeBytes));
    if (const std::size_t found = m_file.readUpTo(tail, 2 * probeBytes).rfind(m_memberStart); found != notFound)
        addCut(tail + found);
}

void JsonChunker::cutByScanning(const TaskContext &task)
{
    MemberScanner scanner;
    std::uint64_t complete = m_cuts.back();
    for (std::uint64_t offset = complete; offset < m_file.size(); offset += windowBytes) {
        task.throwIfCancelled();
        const std::string text = m_file.readUpTo(offset, windowBytes);
        if (text.empty() || text.front() == '\0')
            break; // A copy that stopped leaves zeros in the space that it reserved.
        if (offset - complete > jsonLimits::entryBytes)
            addCut(offset);
        for (std::size_t index = 0; index < text.size(); ++index) {
            const MemberScanner::Event event = scanner.next(text[index]);
            if (event == MemberScanner::Event::None || event == MemberScanner::Event::ValueOpened)
                continue;
            if (event == MemberScanner::Event::ObjectClosed) {
                m_isTruncated = false;
                addCut(offset + index);
                return;
            }
            complete = offset + index + 1;
            if (event == MemberScanner::Event::Comma && complete - m_cuts.back() >= windowBytes)
                addCut(complete);
        }
    }
    addCut(complete);
}

void JsonChunker::addCut(std::uint64_t offset)
{
    if (offset - m_cuts.back() > jsonLimits::entryBytes) {
        m_file.fail(TranslatableMessage::tr("The entry after byte %1 is larger than the limit of %2 MiB.")
                        .arg(m_cuts.back())
                        .arg(jsonLimits::entryBytes >> 20));
    }
    if (offset > m_cuts.back())
        m_cuts.push_back(offset);
}

void JsonChunker::read(std::size_t window, std::string &text) const
{
    text.resize(m_cuts[window + 1] - m_cuts[window]);
    m_file.read(m_cuts[window], std::as_writable_bytes(std::span(text)));
}

std::vector<std::string_view> JsonChunker::split(std::string_view text) const
{
    std::vector<std::string_view> members;
    MemberScanner scanner;
    std::size_t first = 0;
    for (std::size_t index = 1; index < text.size(); ++index) {
        const bool startsMember = m_memberStart.empty() ? scanner.next(text[index - 1]) == MemberScanner::Event::Comma
                                                        : text.substr(index).starts_with(m_memberStart);
        if (startsMember) {
            members.push_back(text.substr(first, index - first));
            first = index;
        }
    }
    members.push_back(text.substr(first));
    return members;
}

} // namespace driftscope
