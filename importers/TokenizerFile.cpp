// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/TokenizerFile.h"

#include "importers/archives/JsonDocument.h"

#include <QByteArray>
#include <QString>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

using namespace Qt::StringLiterals;

constexpr std::uint64_t maxTokenizerFileSize = std::uint64_t(256) << 20U;
constexpr qint64 maxTokenizerId = 2'000'000;

/// A byte-level vocabulary spells the printable Latin-1 bytes as themselves, and the others in order from U+0100 on.
std::map<char16_t, char> makeByteLevelAlphabet()
{
    std::map<char16_t, char> alphabet;
    char16_t substitute = 0x100;
    for (char16_t byte = 0; byte < 0x100; ++byte) {
        const bool isPrintable = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
        alphabet[isPrintable ? byte : substitute++] = static_cast<char>(byte);
    }
    return alphabet;
}

/// Converts the spelling of a token in the vocabulary to the bytes that it stands for.
class TokenDecoder
{
public:
    explicit TokenDecoder(const QJsonObject &tokenizer)
    {
        const QJsonObject model = tokenizer["model"_L1].toObject();
        m_hasByteFallback = model["byte_fallback"_L1].toBool();
        m_continuationPrefix = model["continuing_subword_prefix"_L1].toString();
        m_wordSuffix = model["end_of_word_suffix"_L1].toString();
        addComponent(tokenizer["decoder"_L1].toObject());
        addComponent(tokenizer["pre_tokenizer"_L1].toObject());
    }

    std::string decodeToken(QString token) const
    {
        if (m_hasByteFallback && token.size() == 6 && token.startsWith("<0x"_L1) && token.endsWith(u'>'))
            return QByteArray::fromHex(token.sliced(3, 2).toLatin1()).toStdString();
        const bool endsWord = !m_wordSuffix.isEmpty() && token.endsWith(m_wordSuffix);
        const bool startsWord = !m_continuationPrefix.isEmpty() && !token.startsWith(m_continuationPrefix);
        token.chop(endsWord ? m_wordSuffix.size() : 0);
        token.remove(0, startsWord ? 0 : m_continuationPrefix.size());
        for (const QChar marker : m_spaceMarkers)
            token.replace(marker, u' ');
        return (startsWord ? " " : "") + decodeByteLevel(token).value_or(token.toStdString()) + (endsWord ? " " : "");
    }

private:
    /// The JSON parser limits the depth of the recursion.
    void addComponent(const QJsonObject &component)
    {
        const QString type = component["type"_L1].toString();
        QString marker;
        if (type == "ByteLevel"_L1 && m_alphabet.empty())
            m_alphabet = makeByteLevelAlphabet();
        else if (type == "ByteFallback"_L1)
            m_hasByteFallback = true;
        else if (type == "Metaspace"_L1)
            marker = component["replacement"_L1].toString();
        else if (type == "Replace"_L1 && component["content"_L1].toString() == " "_L1)
            marker = component["pattern"_L1]["String"_L1].toString();
        if (marker.size() == 1 && m_spaceMarkers.size() < 2)
            m_spaceMarkers.push_back(marker.front());
        for (const QLatin1StringView key : {"decoders"_L1, "pretokenizers"_L1}) {
            const QJsonArray members = component[key].toArray();
            for (const auto &member : members)
                addComponent(member.toObject());
        }
    }

    std::optional<std::string> decodeByteLevel(const QString &token) const
    {
        std::string bytes;
        for (const QChar character : token) {
            const auto entry = m_alphabet.find(character.unicode());
            if (entry == m_alphabet.end())
                return std::nullopt;
            bytes += entry->second;
        }
        return bytes;
    }

    std::map<char16_t, char> m_alphabet; ///< Empty unless the vocabulary is byte-level.
    std::vector<QChar> m_spaceMarkers; ///< Of the decoder and of the pre-tokenizer.
    QString m_continuationPrefix;
    QString m_wordSuffix;
    bool m_hasByteFallback = false;
};

} // namespace

std::shared_ptr<const Vocabulary> readTokenizerFile(const std::string &path)
{
    return readTokenizerFile(FileBytes(path));
}

std::shared_ptr<const Vocabulary> readTokenizerFile(const FileBytes &file)
{
    const QJsonObject tokenizer = readJsonObject(file, maxTokenizerFileSize);
    const TokenDecoder decoder(tokenizer);
    Vocabulary vocabulary;
    const auto addToken = [&](qint64 id, std::string bytes) {
        if (id < 0 || id > maxTokenizerId)
            file.fail(
                TranslatableMessage::tr("Invalid token id: expected an integer from 0 to %1.").arg(maxTokenizerId));
        const auto index = static_cast<std::size_t>(id);
        if (index >= vocabulary.tokens.size())
            vocabulary.tokens.resize(index + 1);
        vocabulary.tokens[index] = std::move(bytes);
    };
    const QJsonValue entries = tokenizer["model"_L1]["vocab"_L1];
    const QJsonObject idsByToken = entries.toObject();
    for (auto entry = idsByToken.begin(); entry != idsByToken.end(); ++entry)
        addToken(entry.value().toInteger(-1), decoder.decodeToken(entry.key()));
    const QJsonArray scoredTokens = entries.toArray(); // Unigram lists [token, score] in the order of the ids.
    for (qsizetype id = 0; id < scoredTokens.size(); ++id)
        addToken(id, decoder.decodeToken(scoredTokens[id][0].toString()));
    if (vocabulary.tokens.empty())
        file.fail(TranslatableMessage::tr("The file has no tokens under \"model.vocab\", so it is no tokenizer.json."));
    const QJsonArray addedTokens = tokenizer["added_tokens"_L1].toArray();
    for (const auto &token : addedTokens)
        addToken(token["id"_L1].toInteger(-1), token["content"_L1].toString().toStdString());
    return std::make_shared<const Vocabulary>(std::move(vocabulary));
}

} // namespace driftscope
