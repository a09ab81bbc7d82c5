// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/mapping/YamlFile.h"

#include <QFile>
#include <QFileInfo>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

namespace driftscope {
namespace {

std::size_t computeFootprint(const YamlValue &value, std::size_t depth, std::size_t &deepest)
{
    deepest = std::max(deepest, depth);
    std::size_t bytes = sizeof(YamlValue) + value.key.size() + value.text.size();
    for (const YamlValue &item : value.items)
        bytes += computeFootprint(item, depth + 1, deepest);
    return bytes;
}

/// Builds values from the parser's events, which lets limits apply before anything large exists.
class YamlBuilder final : public YAML::EventHandler
{
public:
    explicit YamlBuilder(std::string file)
        : m_file(std::move(file))
    {
    }

    std::vector<YamlValue> takeDocuments() { return std::move(m_documents); }

    void OnDocumentStart(const YAML::Mark &mark) override
    {
        // The parser reports empty documents for ever at a token that cannot start one, such as a stray comma.
        if (mark.pos == m_documentStart)
            throw makeErrorAtLine(m_file, mark.line + 1, TranslatableMessage::tr("Invalid YAML."));
        m_documentStart = mark.pos;
    }

    void OnDocumentEnd() override { m_anchors.clear(); }
    void OnNull(const YAML::Mark &mark, YAML::anchor_t anchor) override { add(getValueAt(mark, Kind::Null), anchor); }

    void OnAlias(const YAML::Mark &mark, YAML::anchor_t anchor) override
    {
        const auto found = m_anchors.find(anchor);
        if (found == m_anchors.end())
            throw makeErrorAtLine(m_file, mark.line + 1,
                                  TranslatableMessage::tr("An alias refers to the value that contains it."));
        chargeCopyOf(found->second, mark.line + 1);
        add(found->second, YAML::NullAnchor);
    }

    void OnScalar(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor, const std::string &text) override
    {
        YamlValue value = getValueAt(mark, Kind::Scalar);
        value.text = text;
        add(std::move(value), anchor);
    }

    void OnSequenceStart(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override
    {
        open(getValueAt(mark, Kind::List), anchor);
    }

    void OnMapStart(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override
    {
        open(getValueAt(mark, Kind::Map), anchor);
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    using Kind = YamlValue::Kind;

    struct OpenValue
    {
        YamlValue value;
        YAML::anchor_t anchor = YAML::NullAnchor;
        std::optional<YamlValue> key;
    };

    static YamlValue getValueAt(const YAML::Mark &mark, Kind kind) { return {kind, mark.line + 1, {}, {}, {}}; }

    void checkDepth(std::size_t depth, int line) const
    {
        if (depth > maxYamlDepth)
            throw makeErrorAtLine(m_file, line,
                                  TranslatableMessage::tr("Values nest more than %1 levels deep.").arg(maxYamlDepth));
    }

    void chargeCopyOf(const YamlValue &value, int line)
    {
        std::size_t deepest = 0;
        m_copiedBytes += computeFootprint(value, m_open.size(), deepest);
        checkDepth(deepest, line);
        if (m_copiedBytes > maxYamlAliasBytes)
            throw makeErrorAtLine(
                m_file, line, TranslatableMessage::tr("Aliases repeat more than %1 MiB.").arg(maxYamlAliasBytes >> 20));
    }

    void open(YamlValue value, YAML::anchor_t anchor)
    {
        checkDepth(m_open.size() + 1, value.line);
        m_open.push_back({std::move(value), anchor, {}});
    }

    void close()
    {
        OpenValue closed = std::move(m_open.back());
        m_open.pop_back();
        add(std::move(closed.value), closed.anchor);
    }

    void add(YamlValue value, YAML::anchor_t anchor)
    {
        if (anchor != YAML::NullAnchor) {
            chargeCopyOf(value, value.line);
            m_anchors[anchor] = value;
        }
        if (m_open.empty()) {
            m_documents.push_back(std::move(value));
            return;
        }
        OpenValue &parent = m_open.back();
        if (parent.value.kind == Kind::List) {
            parent.value.items.push_back(std::move(value));
        } else if (parent.key) {
            addEntry(parent.value, *parent.key, std::move(value));
            parent.key.reset();
        } else if (value.kind == Kind::Scalar) {
            parent.key = std::move(value);
        } else {
            throw makeErrorAtLine(m_file, value.line, TranslatableMessage::tr("A name is missing before the colon."));
        }
    }

    static void addEntry(YamlValue &map, const YamlValue &key, YamlValue value)
    {
        if (key.text != "<<") {
            value.key = key.text;
            value.line = key.line;
            map.items.push_back(std::move(value));
            return;
        }
        // Merged entries go first, so that the map's own override them.
        const std::vector<YamlValue> sources = value.kind == Kind::List ? value.items : std::vector{value};
        for (const YamlValue &source : sources)
            map.items.insert(map.items.begin(), source.items.begin(), source.items.end());
    }

    std::string m_file;
    std::vector<YamlValue> m_documents;
    std::vector<OpenValue> m_open;
    std::map<YAML::anchor_t, YamlValue> m_anchors;
    std::size_t m_copiedBytes = 0;
    int m_documentStart = -1;
};

} // namespace

const YamlValue *YamlValue::find(std::string_view expected) const
{
    const auto found
        = std::find_if(items.rbegin(), items.rend(), [&](const YamlValue &item) { return item.key == expected; });
    return found == items.rend() ? nullptr : &*found;
}

std::vector<std::string> getTexts(const YamlValue &list, const std::string &file)
{
    if (list.kind == YamlValue::Kind::Scalar)
        return {list.text};
    std::vector<std::string> texts;
    for (const YamlValue &item : list.items) {
        if (list.kind == YamlValue::Kind::Map || item.kind > YamlValue::Kind::Scalar)
            throw makeErrorAtLine(file, item.line,
                                  TranslatableMessage::tr("Write one \"- name\" a line, in quotes if it has a colon."));
        if (!item.text.empty())
            texts.push_back(item.text);
    }
    return texts;
}

Error makeErrorAtLine(const std::string &file, int line, TranslatableMessage cause)
{
    return {file, TranslatableMessage::tr("Line %1: %2").arg(line).arg(std::move(cause))};
}

std::vector<YamlValue> parseYaml(const std::string &text, const std::string &file)
{
    std::istringstream stream(text);
    YamlBuilder builder(file);
    try {
        YAML::Parser parser(stream);
        while (parser.HandleNextDocument(builder)) { }
    } catch (const YAML::Exception &error) {
        throw makeErrorAtLine(
            file, error.mark.line + 1,
            TranslatableMessage::tr("Invalid YAML (%1). Check the colons, and indent with spaces.").arg(error.msg));
    }
    return builder.takeDocuments();
}

std::vector<YamlValue> readYamlFile(const std::string &file)
{
    QFile input(toQString(file));
    if (QFileInfo(input).isDir())
        throw Error(file, TranslatableMessage::tr("This is a directory, not a YAML file."));
    if (!input.open(QIODevice::ReadOnly))
        throw Error(file, TranslatableMessage::tr("Cannot read the file: %1").arg(input.errorString().toStdString()));
    std::string text;
    for (QByteArray block; !(block = input.read(1 << 20)).isEmpty();) {
        text.append(block.constData(), static_cast<std::size_t>(block.size()));
        if (text.size() > maxYamlBytes)
            throw Error(file, TranslatableMessage::tr("A YAML file may hold at most %1 MiB.").arg(maxYamlBytes >> 20));
    }
    return parseYaml(text, file);
}

} // namespace driftscope
