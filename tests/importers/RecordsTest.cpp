// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/NodeName.h"
#include "importers/tensors/TensorFiles.h"
#include "model/Names.h"
#include "tests/importers/ImportFixture.h"

#include <cmath>

using namespace driftscope;
using namespace driftscope::test;

class RecordsTest : public QObject
{
    Q_OBJECT

    static std::string rowNames(const Dump &dump)
    {
        std::string names;
        for (const ValueId value : dump.values.ids())
            names += formatSlotLabel(dump, value) + ' ';
        return names;
    }

    static Dump withInputs(std::vector<Item> inputs, DumpOptions options = {})
    {
        DumpWriter run(std::move(options));
        run.api("Torch.f").in(std::move(inputs));
        return DumpDirectory().read(run);
    }

private Q_SLOTS:
    void namesAreParsedFromTheRight()
    {
        const auto parts = [](std::string_view name) {
            const NodeName parsed = parseNodeName(name);
            return std::string(parsed.prefix) + '|' + std::string(parsed.path) + '|' + std::string(parsed.operation)
                + '|' + std::to_string(parsed.call.value_or(-1));
        };
        QCOMPARE(parts("Torch.linalg.norm.2.forward"), "Torch||linalg.norm|2");
        QCOMPARE(parts("Module.0.forward.output.Linear.backward.3"), "Module|0.forward.output|Linear|3");
        QCOMPARE(parts("Cell.fc.Dense.parameters_grad"), "Cell|fc|Dense|-1");
        QCOMPARE(parts("Jit.step.forward"), "Jit||step|-1");
        QCOMPARE(parts("layer.out.4.debug"), "||layer.out|4");
        QCOMPARE(parseNodeName("MintDistributed.all_reduce.0.forward").kind, NodeKind::Api);
        QCOMPARE(parseNodeName("optimizer").kind, NodeKind::Group);
    }

    void rowsFollowTheReportsOrder()
    {
        DumpWriter run;
        const Item x = randomTensor({2}, 1);
        Call &fc = run.module("fc", "Linear").in({x, getList({1, getList({}), getList({2})}), rawJson("{}")});
        fc.keyword("type", "max").keyword("mask", rawJson(R"({"a": null})")).parameter("weight", x).out({x});
        run.gradient(fc).parameter("weight", x).field("is_recompute", "false");
        QCOMPARE(rowNames(DumpDirectory().read(run)),
                 "input.0 input.1.0 input.1.2.0 input.type input.mask.a parameters.weight output.0 weight ");
    }

    void absentNanAndZeroStayDistinct()
    {
        const Dump dump = withInputs({summarized({4}, {INFINITY, -INFINITY, NAN, {}}, DType::Float8E4M3),
                                      summarized({4}, {1.25e-9, 0, 5e-324, 1e308}), tensor({2}, {0, 1}, DType::Bool)});
        const Value &odd = dump.values[ValueId(0)];
        QCOMPARE(odd.dtype, DType::Float8E4M3);
        QVERIFY(odd.statistic(Statistic::Max) == INFINITY && odd.statistic(Statistic::Min) == -INFINITY);
        QVERIFY(std::isnan(odd.statistic(Statistic::Mean).value()));
        QVERIFY(!odd.statistic(Statistic::Norm));
        QVERIFY((dump.values[ValueId(1)].statistics == std::array{1.25e-9, 0.0, 5e-324, 1e308}));
        QCOMPARE(dump.values[ValueId(2)].forms[0], NumberForm::Boolean);
    }

    void hugeIntegersKeepTheirDigits()
    {
        const Dump dump = withInputs({rawJson(
            R"({"shape": [2], "Min": 1, "Max": 9007199254740993, "dtype": "torch.int64", "type": "torch.Tensor"})")});
        QCOMPARE(dump.strings[dump.values.at(0).text], "9007199254740993 1");
        QCOMPARE(dump.values.at(0).dtype, DType::Int64);
    }

    void nonTensorValuesReadAsInPython()
    {
        const Dump dump = withInputs({true, 3, 1e-05, double(NAN), "层\n", processGroup({0, 2}),
                                      rawJson(R"({"type": "slice", "value": [1, null, 2]})"),
                                      rawJson(R"({"type": "torch.Size", "value": [4, 6]})"),
                                      rawJson(R"({"type": "torch.dtype", "value": "torch.float16"})")});
        std::string texts;
        for (const Value &value : dump.values)
            texts.append(dump.strings[value.typeName]).append(dump.strings[value.text]).append("|");
        QCOMPARE(texts,
                 "<class 'bool'>True|<class 'int'>3|<class 'float'>1e-05|<class 'float'>nan|<class 'str'>层\n|"
                 "torch.ProcessGroup[0, 2]|slice[1, None, 2]|torch.Size[4, 6]|<class 'str'>torch.float16|");
        QCOMPARE(dump.getShape(ValueId(5)).text, "[0, 2]");
        QCOMPARE(dump.values.back().kind, ValueKind::DTypeName);
    }

    void aPointToPointOperationGivesItsTensor()
    {
        const Dump dump = withInputs({rawJson(R"({"class_type": "torch.distributed.P2POp", "op": "isend", "peer": 3,
            "tensor": {"type": "torch.Tensor", "dtype": "torch.float16", "shape": [8]}, "group_id": "ab"})")});
        QCOMPARE(rowNames(dump), "input.0 ");
        QVERIFY(dump.values.front().isTensor());
        QCOMPARE(dump.strings[dump.values.front().text], "isend 3 ab");
    }

    void nonTensorValuesGetChecksumsInChecksumDumps()
    {
        const Dump dump = withInputs({2.0, false, nullptr, randomTensor({2}, 1)}, {.checksums = true});
        QCOMPARE(dump.mode, DumpMode::Checksum);
        QCOMPARE(dump.strings[dump.values[ValueId(0)].checksum], "f570d16c"); // zlib.crc32(b"2.0")
        QCOMPARE(dump.strings[dump.values[ValueId(1)].checksum], "ea0c4734");
        QVERIFY(!dump.values[ValueId(2)].checksum);
        QVERIFY(!withInputs({2.0}).values.front().checksum);
    }

    void tensorsAreFoundBesideTheDump()
    {
        DumpWriter run({.task = "tensor", .framework = "mindspore"});
        run.module("fc", "Dense").out({tensor({1, 2}, {1.5, -2}, DType::BFloat16)});
        const DumpDirectory directory;
        const Dump dump = directory.read(run);
        QCOMPARE(dump.mode, DumpMode::Tensor);
        QCOMPARE(dump.framework, Framework::MindSpore);
        QCOMPARE(dump.values.at(0).dtype, DType::BFloat16);
        std::array<float, 2> elements = {};
        TensorFiles()
            .open(dump.sources.front().tensorDirectory, dump.strings[dump.values.front().file])
            ->read(0, 2, reinterpret_cast<std::byte *>(elements.data()));
        QVERIFY((elements == std::array{1.5F, -2.0F}));
    }

    void oldDumpsShowTheirFrameworkInTensorTypes()
    {
        QCOMPARE(withInputs({1, randomTensor({1}, 1)}, {.framework = ""}).framework, Framework::PyTorch);
    }

    void savedGradientsComeLastAndInReverse()
    {
        const DumpDirectory directory;
        writeFile(directory.path("debug.json"), R"({"task": "statistics", "level": "debug", "data": {
            "a.0.debug": {"type": "int", "value": 1}, "a_grad.0.debug": null,
            "b.0.debug": {"x": [null]}, "b_grad.0.debug": null, "c_grad.0.debug": null}})");
        const Dump dump = directory.read();
        QCOMPARE(executionOrder(dump), "a.0.debug b.0.debug c_grad.0.debug b_grad.0.debug a_grad.0.debug");
        QCOMPARE(getForward(dump, "a_grad.0.debug"), "a.0.debug");
        QCOMPARE(formatRowName(dump, ValueId(1)), "b.0.debug.x.0");
        QVERIFY(dump.diagnostics.empty());
    }

    void theUsersFrameIsTheFirstOutsideTheFramework()
    {
        DumpWriter run;
        Call &call = run.api("Torch.add").at("/envs/torch/lib/python3.11/site-packages/torch/nn/modules/module.py", 1);
        call.at("/usr/lib/python3.11/contextlib.py", 2).at("<frozen runpy>", 3);
        call.at("/envs/torch/lib/python3.11/site-packages/zoo/a, b.py", 42, "y = f(a, b)", "<lambda>");
        run.backward(call);
        const Dump dump = DumpDirectory().read(run);
        const Frame &frame = dump.frames[dump.findUserFrame(dump.findNode("Torch.add.0.backward"))];
        QVERIFY(dump.strings[frame.file].ends_with("zoo/a, b.py"));
        QCOMPARE(frame.line, 42);
        QCOMPARE(dump.strings[frame.function], "<lambda>");
        QCOMPARE(dump.strings[frame.code], "y = f(a, b)");
    }

    void oldStackFilesShareEqualStacks()
    {
        const DumpDirectory directory;
        trainingStep(3).write(directory.path());
        writeFile(directory.path("stack.json"), R"({"Torch.add.0.forward": ["File a.py, line 3, in f, \n pass"],
            "Torch.add.1.forward": ["File a.py, line 3, in f, \n pass"], "Torch.add.2.forward": null})");
        const Dump dump = directory.read();
        QCOMPARE(dump.stacks.size(), 1U);
        QVERIFY(nodeNamed(dump, "Torch.add.1.forward").stack);
        QVERIFY(!nodeNamed(dump, "Torch.add.2.forward").stack);
    }
};

DRIFTSCOPE_TEST(RecordsTest)
#include "RecordsTest.moc"
