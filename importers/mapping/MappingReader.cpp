// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/mapping/MappingReader.h"

#include <QString>

#include <algorithm>
#include <span>

namespace driftscope {
namespace {

using YamlKind = YamlValue::Kind;

/// A list's items, or a lone value that was typed without its dash or brackets.
std::span<const YamlValue> itemsOrSelf(const YamlValue *value)
{
    if (!value || value->kind == YamlKind::Null)
        return {};
    return value->kind == YamlKind::List ? std::span(value->items) : std::span(value, 1);
}

class RuleReader
{
public:
    RuleReader(const std::string &file, Mapping &mapping)
        : m_file(file)
        , m_mapping(mapping)
    {
    }

    void readNames(const YamlValue &map, std::vector<NameRule> &rules) const
    {
        for (const YamlValue &item : itemsOrSelf(&map)) {
            if (item.kind != YamlKind::Map)
                fail(item,
                     TranslatableMessage::tr("Expected \"target name: bench name\", with a space after the colon."));
            for (const YamlValue &entry : item.items)
                rules.push_back({entry.key, nameIn(entry), {m_file, entry.line}});
        }
    }

    void readLayers(const YamlValue &document) const
    {
        if (document.kind != YamlKind::Map)
            fail(document, TranslatableMessage::tr("A layer mapping lists class names, each followed by a colon."));
        for (const YamlValue &layer : document.items) {
            if (layer.kind == YamlKind::Scalar) {
                fail(layer,
                     TranslatableMessage::tr("Expected indented \"target name: bench name\" lines under the class %1.")
                         .arg(layer.key));
            }
            std::vector<NameRule> rules;
            readNames(layer, rules);
            for (NameRule &rule : rules) {
                rule.bench = toQString(rule.bench.substr(0, rule.bench.find('('))).trimmed().toStdString();
                m_mapping.layers.push_back({layer.key == "Cell" ? "TopLayer" : layer.key, std::move(rule)});
            }
        }
    }

    void readApi(const YamlValue &entry) const
    {
        const YamlValue *target = entry.find("ms_api");
        const YamlValue *bench = entry.find("pt_api");
        if (!target || !bench)
            fail(entry, TranslatableMessage::tr("Each entry of an API mapping requires ms_api and pt_api."));
        ApiRule rule{{nameIn(*target), nameIn(*bench), {m_file, target->line}}, {}};
        for (const YamlValue &list : entry.items) {
            if (list.key != "ms_api" && list.key != "pt_api")
                readSlots(entry, list, rule);
        }
        m_mapping.apis.push_back(std::move(rule));
    }

    void readSavedPairs(const YamlValue &document) const
    {
        if (const YamlValue &version = *document.find("driftscope_pairs"); version.text != "1")
            fail(version, TranslatableMessage::tr("These pairs were saved by a newer Driftscope."));
        rejectUnknownKeys(document, {"driftscope_pairs", "pairs"});
        for (const YamlValue &entry : itemsOrSelf(document.find("pairs"))) {
            rejectUnknownKeys(entry, {"target", "bench", "children", "repeated_layers", "reason"});
            const auto side = [&](std::string_view key) {
                const YamlValue *name = entry.find(key);
                return name && name->kind != YamlKind::Null ? nameIn(*name) : std::string();
            };
            ManualPair pair{side("target"), side("bench"), flagIn(entry.find("children"), true),
                            flagIn(entry.find("repeated_layers"), false)};
            if (pair.target.empty() && pair.bench.empty())
                fail(entry, TranslatableMessage::tr("A pair requires a target, a bench or both."));
            m_mapping.savedPairs.push_back({std::move(pair), {m_file, entry.line}});
        }
    }

    void readViewerPairs(const YamlValue &document) const
    {
        std::vector<NameRule> rules;
        readNames(document, rules);
        for (const NameRule &rule : rules)
            m_mapping.savedPairs.push_back({{rule.target, rule.bench}, rule.origin});
    }

private:
    [[noreturn]] void fail(const YamlValue &where, TranslatableMessage cause) const
    {
        throw makeErrorAtLine(m_file, where.line, std::move(cause));
    }

    [[noreturn]] void failForUnknownKey(const YamlValue &entry) const
    {
        fail(entry, TranslatableMessage::tr("Unknown key \"%1\".").arg(entry.key));
    }

    void rejectUnknownKeys(const YamlValue &map, std::initializer_list<std::string_view> known) const
    {
        for (const YamlValue &entry : map.items) {
            if (std::ranges::find(known, entry.key) == known.end())
                failForUnknownKey(entry);
        }
    }

    const std::string &nameIn(const YamlValue &value) const
    {
        if (value.kind != YamlKind::Scalar || value.text.empty())
            fail(value, TranslatableMessage::tr("Expected one name here."));
        return value.text;
    }

    bool flagIn(const YamlValue *value, bool fallback) const
    {
        if (!value)
            return fallback;
        const QString word = toQString(value->text).toLower();
        if (word == u"true" || word == u"yes" || word == u"on")
            return true;
        if (word != u"false" && word != u"no" && word != u"off")
            fail(*value, TranslatableMessage::tr("Expected true or false here."));
        return false;
    }

    void readSlots(const YamlValue &entry, const YamlValue &list, ApiRule &rule) const
    {
        // msprobe's manual and its code spell the outputs differently.
        static constexpr std::array<std::pair<std::string_view, ValueRole>, 5> roles
            = {{{"args", ValueRole::Input},
                {"output", ValueRole::Output},
                {"outputs", ValueRole::Output},
                {"parameters", ValueRole::Parameter},
                {"parameters_grad", ValueRole::Result}}};
        const bool isTarget = list.key.starts_with("ms_");
        const std::string name = isTarget || list.key.starts_with("pt_") ? list.key.substr(3) : std::string();
        const auto *role = std::ranges::find_if(roles, [&](const auto &it) { return it.first == name; });
        if (role == roles.end())
            failForUnknownKey(list);
        std::span<const YamlValue> others;
        for (const auto &spelling : roles) {
            if (spelling.second == role->second && others.empty())
                others = itemsOrSelf(entry.find((isTarget ? "pt_" : "ms_") + std::string(spelling.first)));
        }
        const auto own = itemsOrSelf(&list);
        if (own.size() != others.size())
            fail(list, TranslatableMessage::tr("ms_%1 and pt_%1 must list the same number of items.").arg(name));
        for (std::size_t index = 0; isTarget && index < own.size(); ++index)
            rule.slotRules.push_back({role->second, nameIn(own[index]), nameIn(others[index])});
    }

    const std::string &m_file;
    Mapping &m_mapping;
};

} // namespace

void readMapping(const YamlValue &document, MappingKind kind, const std::string &file, Mapping &mapping)
{
    if (document.kind == YamlKind::Null)
        return;
    const RuleReader reader(file, mapping);
    if (document.find("driftscope_pairs")) {
        reader.readSavedPairs(document);
        return;
    }
    switch (kind) {
    case MappingKind::Layer:
        reader.readLayers(document);
        break;
    case MappingKind::Cell:
        reader.readNames(document, mapping.cells);
        break;
    case MappingKind::Api:
        for (const YamlValue &entry : itemsOrSelf(&document))
            reader.readApi(entry);
        break;
    case MappingKind::Data:
        reader.readNames(document, mapping.rows);
        break;
    case MappingKind::Pairs:
        reader.readViewerPairs(document);
        break;
    }
}

} // namespace driftscope
