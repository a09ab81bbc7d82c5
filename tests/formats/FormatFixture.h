// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/formats/FormatWriters.h"
#include "tests/support/Comparing.h"

#include <QProcess>

#include <filesystem>

/// Shows the whole text when it lacks the expected part.
#define VERIFY_TEXT_CONTAINS(text, part)                                                                               \
    do {                                                                                                               \
        const QString &actualText = (text);                                                                            \
        QVERIFY2(actualText.contains(driftscope::toQString(part)), qPrintable(actualText));                            \
    } while (false)

namespace driftscope::test {

/// The verdict, the first finding's node and the headline: "diverged at fc.weight: ...". An Error gives "error: ...".
inline QString summarizePaths(const std::string &target, const std::string &bench, ComparisonOptions options = {})
{
    options.target = target;
    options.bench = bench;
    try {
        const ComparisonReport report = ComparisonPipeline(std::move(options)).compareAll();
        std::string text(getKeyword(report.verdict));
        if (!report.findings.empty())
            text += " at " + report.findings.front().finding.node;
        text += ": " + report.headline.toUtf8();
        for (const Diagnostic &diagnostic : report.diagnostics)
            text += '\n' + diagnostic.file + ": " + diagnostic.message.toUtf8();
        return toQString(text);
    } catch (const Error &error) {
        return toQString(std::string("error: ") + error.what());
    }
}

/// Runs driftscope-cli in @p directory. Returns the exit status and everything that it printed.
inline std::pair<int, QString> runCli(const std::string &directory, const std::vector<std::string> &arguments)
{
    QStringList words;
    for (const std::string &argument : arguments)
        words.append(toQString(argument));
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setWorkingDirectory(toQString(directory));
    process.start(QStringLiteral(DRIFTSCOPE_BINARY_DIR "/bin/driftscope-cli"), words);
    process.waitForFinished(-1);
    return {process.exitCode(), QString::fromUtf8(process.readAll())};
}

/// A decoder of two layers with four query heads and two key heads of size 4, under transformers' names.
inline Arrays makeDecoderWeights()
{
    Arrays weights;
    unsigned seed = 0;
    const auto add = [&](const std::string &module, const Sizes &shape) {
        weights[module + ".weight"] = makeRandomArray(shape, ++seed);
    };
    add("model.embed_tokens", {20, 16});
    add("model.norm", {16});
    add("lm_head", {20, 16});
    for (const std::string layer : {"model.layers.0.", "model.layers.1."}) {
        for (const char *module : {"input_layernorm", "post_attention_layernorm"})
            add(layer + module, {16});
        for (const char *module : {"self_attn.q_proj", "self_attn.o_proj"})
            add(layer + module, {16, 16});
        for (const char *module : {"self_attn.k_proj", "self_attn.v_proj"})
            add(layer + module, {8, 16});
        for (const char *module : {"mlp.gate_proj", "mlp.up_proj"})
            add(layer + module, {24, 16});
        add(layer + "mlp.down_proj", {16, 24});
    }
    return weights;
}

} // namespace driftscope::test
