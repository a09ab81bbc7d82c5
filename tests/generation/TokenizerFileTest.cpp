// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/TokenizerFile.h"
#include "base/Diagnostic.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <algorithm>
#include <memory>
#include <random>
#include <string>

using namespace driftscope;
using namespace driftscope::test;

namespace {

std::shared_ptr<const Vocabulary> readTokenizerText(const std::string &json)
{
    const QTemporaryDir directory;
    const std::string path = directory.path().toStdString() + "/tokenizer.json";
    writeFile(path, json);
    return readTokenizerFile(path);
}

} // namespace

class TokenizerFileTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void decodesTokens_data();
    void decodesTokens();
    void rejectsInvalidFiles();
    void formatsRandomBytesAsPrintableText();
};

DRIFTSCOPE_TEST(TokenizerFileTest)
#include "TokenizerFileTest.moc"

void TokenizerFileTest::decodesTokens_data()
{
    QTest::addColumn<QByteArray>("json");
    QTest::addColumn<QByteArray>("expected");
    const auto addCase = [](const char *name, const char *json, const char *expected) {
        QTest::newRow(name) << QByteArray(json) << QByteArray(expected);
    };
    addCase("byte-level BPE",
            R"({"decoder": {"type": "ByteLevel"}, "added_tokens": [{"id": 5, "content": "<Ġend>"}],
                "model": {"vocab": {"Ġcat": 0, "Ċ": 1, "ä¸Ń": 2, "ä¸": 3}}})",
            R"( cat|\n|中|\xe4\xb8||<Ġend>|)");
    addCase("SentencePiece BPE",
            R"({"decoder": {"type": "Sequence", "decoders": [
                    {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}, {"type": "ByteFallback"}]},
                "model": {"vocab": {"▁the": 0, "<0x1B>": 1, "é": 2}}})",
            R"( the|\u001b|é|)");
    addCase("Unigram",
            R"({"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
                "model": {"vocab": [["▁a", -1.5], ["\u202eb", -2]]}})",
            R"( a|\u202eb|)");
    addCase("WordPiece", R"({"model": {"continuing_subword_prefix": "##", "vocab": {"play": 0, "##ing": 1}}})",
            " play|ing|");
    addCase("word suffix", R"({"model": {"end_of_word_suffix": "</w>", "vocab": {"lo": 0, "w</w>": 1}}})", "lo|w |");
}

void TokenizerFileTest::decodesTokens()
{
    QFETCH(QByteArray, json);
    QFETCH(QByteArray, expected);
    const std::shared_ptr<const Vocabulary> vocabulary = readTokenizerText(json.toStdString());
    std::string texts;
    for (std::int64_t id = 0; id < std::ssize(vocabulary->tokens); ++id)
        texts += formatTokenText(vocabulary.get(), id) + '|';
    QCOMPARE(texts, expected.toStdString());
    QCOMPARE(formatToken(vocabulary.get(), 99), "99");
}

void TokenizerFileTest::rejectsInvalidFiles()
{
    for (const char *json : {"{", "{}", R"({"model": {"vocab": {"a": -1}}})", R"({"model": {"vocab": {"a": 1e12}}})"})
        QVERIFY_THROWS_EXCEPTION(Error, readTokenizerText(json));
}

void TokenizerFileTest::formatsRandomBytesAsPrintableText()
{
    std::mt19937 random(16);
    for (int index = 0; index < 2000; ++index) {
        std::string bytes(1 + random() % 6, '\0');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
        const Vocabulary vocabulary{{bytes}};
        const std::string text = formatTokenText(&vocabulary, 0);
        QCOMPARE(QString::fromStdString(text).toStdString(), text);
        QVERIFY(!text.empty() && std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; }));
    }
}
