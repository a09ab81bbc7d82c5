// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/reports/ReportFixture.h"

#include <QProcess>

#include <cmath>

namespace driftscope::test {
namespace {

DumpWriter awkwardRun(const std::string &task, bool isTarget)
{
    const auto scaled = [&](double factor) {
        std::vector<double> values = *randomTensor({4, 8}, 2).values;
        for (double &value : values)
            value *= factor * (isTarget ? 3 : 1);
        return tensor({4, 8}, values);
    };
    DumpWriter run({.task = task});
    const Item x = randomTensor({4, 8}, 1);
    const Item mask = tensor({2}, {0, -INFINITY});
    run.api("Torch.clone").in({mask, summarized({2}, {}), 1e-300}).out({mask});
    run.api(isTarget ? "Torch.sin" : "Torch.cos").in({1});
    run.enter("<img src=x>", "=Block").in({x}).out({scaled(1)});
    std::vector<Item> arguments = {x};
    for (const std::string &text : activeTexts())
        arguments.emplace_back(text.c_str());
    Call &faulty = run.api("Torch.tanh").in(arguments).out({scaled(1)});
    std::string code;
    for (const std::string &text : activeTexts())
        code += text;
    faulty.at("=cmd|'/c calc'!A1.py", 7, code);
    run.leave();
    run.api("Torch.neg").in({scaled(1)}).out({scaled(-1)});
    return run;
}

std::unique_ptr<QProcess> finishedPython(const QStringList &arguments)
{
    auto process = std::make_unique<QProcess>();
    process->start(QStringLiteral("/usr/bin/python3"), arguments);
    return process->waitForFinished(120'000) ? std::move(process) : nullptr;
}

} // namespace

const std::vector<std::string> &activeTexts()
{
    static const std::vector<std::string> texts = {"=1+1",
                                                   "@SUM(A1)",
                                                   "-cmd",
                                                   "+A1",
                                                   "a,\"b\"\nc",
                                                   "</code><script>alert(1)</script>",
                                                   "\x1b[2J\x1b]0;title\x07",
                                                   "'''\"\"\");import os#\\",
                                                   "_x0041_ &amp; %1 层"};
    return texts;
}

ComparisonPtr awkwardComparison(Workspace &space, const std::string &task)
{
    return space.compare(awkwardRun(task, true), awkwardRun(task, false));
}

bool pythonHas(const std::string &module)
{
    const auto process = finishedPython({QStringLiteral("-c"), toQString("import " + module)});
    return process && process->exitCode() == 0;
}

QJsonDocument askPython(const std::string &program, const std::string &argument)
{
    const auto process = finishedPython({QStringLiteral("-c"), toQString(program), toQString(argument)});
    if (!process || process->exitCode() != 0)
        throw std::runtime_error(process ? process->readAllStandardError().toStdString() : "Python did not run.");
    return QJsonDocument::fromJson(process->readAllStandardOutput());
}

} // namespace driftscope::test
