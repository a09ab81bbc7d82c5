// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/importers/ImportFixture.h"

#include "importers/Discovery.h"
#include "importers/DumpImporter.h"
#include "model/Names.h"

#include <algorithm>
#include <ranges>
#include <sstream>

namespace driftscope::test {

Dump DumpDirectory::read() const
{
    Diagnostics ignored;
    return importDump(discoverDumps(path(), ignored).front());
}

Dump DumpDirectory::read(const DumpWriter &run) const
{
    run.write(path());
    return read();
}

Dump DumpDirectory::readRecords(const std::string &members, const std::string &task) const
{
    writeFile(path("dump.json"), R"({"task": ")" + task + R"(", "level": "mix", "data": {)" + members + "}}");
    writeFile(path("construct.json"), "{}");
    writeFile(path("stack.json"), "{}");
    return read();
}

const Node &nodeNamed(const Dump &dump, std::string_view name)
{
    return dump.nodes.at(dump.findNode(name).index());
}

std::string_view getParent(const Dump &dump, std::string_view name)
{
    return dump.getName(dump.tree.parent(NodeId(&nodeNamed(dump, name) - dump.nodes.data())));
}

std::string_view getForward(const Dump &dump, std::string_view name)
{
    return dump.getName(nodeNamed(dump, name).forward);
}

std::string_view findOriginal(const Dump &dump, std::string_view name)
{
    return dump.getName(nodeNamed(dump, name).original);
}

std::string executionOrder(const Dump &dump)
{
    std::string names;
    for (const NodeId node : dump.nodes.ids())
        names.append(names.empty() ? "" : " ").append(dump.getName(node));
    return names;
}

std::string describeDump(const Dump &dump)
{
    std::ostringstream text;
    text.precision(17);
    text << dump.task << dump.level << int(dump.mode) << int(dump.framework) << dump.diagnostics.size() << '\n';
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        text << dump.getName(id) << " < " << dump.getName(dump.tree.parent(id)) << ' ' << dump.getName(node.forward);
        if (const FrameId frame = dump.findUserFrame(id))
            text << dump.strings[dump.frames[frame].text];
        for (const ValueId valueId : node.values) {
            const Value &value = dump.values[valueId];
            text << "\n  " << formatSlotLabel(dump, valueId) << ' ' << dump.strings[value.typeName]
                 << dump.getShape(valueId).text << dump.strings[value.text];
            for (const double statistic : value.statistics)
                text << ' ' << statistic;
        }
        text << '\n';
    }
    return text.str();
}

bool reports(const Diagnostics &diagnostics, Severity severity, std::string_view words)
{
    return std::any_of(diagnostics.begin(), diagnostics.end(), [&](const Diagnostic &diagnostic) {
        return diagnostic.severity == severity
            && (diagnostic.file + ": " + diagnostic.message.toUtf8()).contains(words);
    });
}

DumpWriter trainingStep(int layers, DumpOptions options)
{
    DumpWriter run(std::move(options));
    std::vector<std::pair<Call *, Call *>> calls;
    for (int layer = 0; layer < layers; ++layer) {
        const Item x = randomTensor({2, 3}, layer);
        const Item y = randomTensor({2, 3}, layer + 1);
        Call &block = run.enter("blocks." + std::to_string(layer), "Block").in({x}).out({y});
        Call &add = run.api("Torch.add").in({x, "}\"],\\ {\n  \"层"}).keyword("alpha", 0.5).out({y});
        add.at("/home/me/model.py", 7, "return x + f(x)");
        run.leave();
        calls.emplace_back(&block, &add);
    }
    for (const auto &[block, add] : std::views::reverse(calls)) {
        const Item gradient = randomTensor({2, 3}, 1000);
        run.enterBackward(*block).in({gradient}).out({gradient});
        run.backward(*add).in({gradient}).out({gradient, nullptr});
        run.leave();
    }
    return run;
}

} // namespace driftscope::test
