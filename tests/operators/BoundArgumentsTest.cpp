// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/BoundArguments.h"

#include "compare/operators/OperatorTable.h"
#include "importers/Discovery.h"
#include "importers/DumpImporter.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <algorithm>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

class BoundArgumentsTest : public QObject
{
    Q_OBJECT

    using Integers = std::vector<std::int64_t>;
    const Item m_x = randomTensor({2, 3}, 1);
    Dump m_dump;

    void importRun(const DumpWriter &run)
    {
        const QTemporaryDir directory;
        Diagnostics diagnostics;
        m_dump = importDump(discoverDumps(run.write(directory.path().toStdString()), diagnostics).front());
    }

    BoundArguments bindCall(const std::string &name, std::vector<Item> inputs,
                            const std::vector<std::pair<std::string, Item>> &keywords = {})
    {
        DumpWriter run;
        Call &call = run.api(name).in(std::move(inputs)).out({m_x, m_x});
        for (const auto &[keyword, value] : keywords)
            call.keyword(keyword, value);
        importRun(run);
        return {m_dump, m_dump.findNode(call.name())};
    }

private Q_SLOTS:
    void bindsPositionsKeywordsAndDefaults()
    {
        const BoundArguments arguments = bindCall("Functional.dropout", {m_x, 0.25}, {{"inplace", true}});
        QVERIFY(arguments.isComplete());
        QCOMPARE(arguments["p"].getReal(), 0.25);
        QVERIFY(!arguments["p"].getInteger());
        QCOMPARE(arguments["training"].source, ArgumentSource::Default);
        QCOMPARE(arguments["training"].getBoolean(), true);
        QCOMPARE(arguments["input"].access, ArgumentAccess::ReadWrite);
        QCOMPARE(arguments["absent"].source, ArgumentSource::Missing);
        QVERIFY(!arguments["absent"].hasValue() && !arguments["absent"].isNone());
    }

    void exchangesReversedOperands()
    {
        const BoundArguments arguments = bindCall("Tensor.__rsub__", {m_x, 1});
        QCOMPARE(arguments["input"].getInteger(), 1);
        QVERIFY(arguments["other"].getTensor());
    }

    void selectsOverloadByPrefixAndType()
    {
        QCOMPARE(bindCall("Torch.embedding", {m_x, m_x}).getArguments()[0].name, "weight");
        QCOMPARE(bindCall("Functional.embedding", {m_x, m_x}).getArguments()[0].name, "input");
        QCOMPARE(bindCall("Tensor.where", {m_x, m_x, 0}).getArguments()[1].name, "condition");
        QVERIFY(bindCall("Torch.max", {m_x, m_x})["other"].getTensor());
        QCOMPARE(bindCall("Torch.max", {m_x, 1})["dim"].getInteger(), 1);
        QCOMPARE(bindCall("Torch.var", {m_x, false})["unbiased"].getBoolean(), false);
        QCOMPARE(bindCall("Tensor.add_", {m_x, 0.5, m_x})["alpha"].getReal(), 0.5);
        QCOMPARE(bindCall("Tensor.half", {m_x})["dtype"].getDType(), DType::Float16);
        QCOMPARE(bindCall("Torch.norm", {m_x}, {{"ord", 2}}).getOperator().getName(), "linalg_norm");
    }

    void readsSizesInEveryForm()
    {
        const Integers expected = {3, -1};
        QCOMPARE(bindCall("Tensor.view", {m_x, 3, -1})["shape"].getIntegers(), expected);
        QCOMPARE(bindCall("Tensor.view", {m_x, getList({3, -1})})["shape"].getIntegers(), expected);
        QCOMPARE(bindCall("Torch.reshape", {m_x}, {{"shape", getList({3, -1})}})["shape"].getIntegers(), expected);
        const Item size = rawJson(R"({"type": "torch.Size", "value": [3, -1]})");
        QCOMPARE(bindCall("Tensor.view", {m_x, size})["shape"].getIntegers(), expected);
        QCOMPARE(bindCall("Tensor.view", {m_x, 6})["shape"].getIntegers(), Integers{6});
        QCOMPARE(bindCall("Torch.sum", {m_x}, {{"axis", 1}})["dim"].getIntegers(), Integers{1});
    }

    void marksValuesThatTheDumpOmits()
    {
        const BoundArguments cast = bindCall("Tensor.to", {m_x, rawJson("{}")});
        QVERIFY(cast.isComplete());
        QCOMPARE(cast["dtype"].source, ArgumentSource::Unrecorded);

        DumpWriter run;
        const Call &norm = run.module("norm", "LayerNorm").in({m_x}).parameter("weight", m_x).out({m_x});
        importRun(run);
        const BoundArguments module(m_dump, m_dump.findNode(norm.name()));
        QVERIFY(module.isComplete());
        QVERIFY(module["weight"].getTensor());
        QCOMPARE(module["bias"].source, ArgumentSource::Default);
        QCOMPARE(module["eps"].source, ArgumentSource::Unrecorded);
    }

    void reportsArgumentsThatDoNotFit()
    {
        QVERIFY(!bindCall("Torch.matmul", {m_x}).isComplete());
        QVERIFY(!bindCall("Torch.matmul", {m_x, m_x, m_x}).isComplete());
        QVERIFY(!bindCall("Torch.matmul", {m_x, m_x}, {{"other", m_x}}).isComplete());
        const BoundArguments unknown = bindCall("Custom.kernel", {m_x}, {{"scale", 2}, {"out", m_x}});
        QVERIFY(!unknown.isComplete());
        QCOMPARE(unknown["scale"].getInteger(), 2);
        QCOMPARE(unknown["out"].access, ArgumentAccess::Write);
    }

    void marksWrittenArguments()
    {
        QCOMPARE(bindCall("Tensor.copy_", {m_x, m_x})["input"].access, ArgumentAccess::Write);
        QCOMPARE(bindCall("Torch.zeros_like", {m_x})["input"].access, ArgumentAccess::Read);
        const BoundArguments cache = bindCall("NPU._npu_reshape_and_cache", {m_x, m_x, m_x, m_x, m_x});
        QCOMPARE(cache["key"].access, ArgumentAccess::Read);
        QCOMPARE(cache["key_cache"].access, ArgumentAccess::ReadWrite);
    }

    void splitsForeachCalls()
    {
        const Item tensors = getList({m_x, m_x});
        const auto calls
            = bindCall("Torch._foreach_addcdiv_", {tensors, tensors, tensors, getList({0.5, 0.25})}).splitForeach();
        QCOMPARE(calls.size(), 2U);
        QVERIFY(calls[1].isComplete());
        QCOMPARE(calls[1]["value"].getReal(), 0.25);
        QCOMPARE(formatArgumentName(m_dump, calls[1]["tensor2"].getTensor()), "tensor2.1");
    }

    void formatsNamesAndValues()
    {
        const BoundArguments einsum = bindCall("Torch.einsum", {"ij,ij->", m_x, m_x});
        QCOMPARE(einsum["equation"].formatValue(), "'ij,ij->'");
        QCOMPARE(einsum["operands"].formatValue(), "[tensor, tensor]");
        QCOMPARE(formatArgumentName(m_dump, einsum["operands"].getTensors().at(1)), "operands.1");
        bindCall("NPU.npu_rms_norm", {m_x, m_x});
        QCOMPARE(formatArgumentName(m_dump, ValueId(3)), "rstd");
    }

    /// Whatever prefix of the arguments is passed by position, each value binds to the same name.
    void bindsIndependentlyOfCallingConvention()
    {
        std::mt19937 generator(1);
        DumpWriter run;
        std::vector<std::pair<std::string, const OperatorSignature *>> calls;
        for (const OperatorDefinition &definition : getOperatorTable().operators) {
            if (definition.signatures.size() != 1 || !definition.signatures[0].scope.empty())
                continue;
            const std::vector<OperatorParameter> &parameters = definition.signatures[0].parameters;
            if (std::ranges::any_of(parameters,
                                    [](const auto &other) { return other.isVariadic || !other.type.empty(); }))
                continue;
            const std::size_t positionalCount = generator() % (parameters.size() + 1);
            Call &call = run.api("Torch." + std::string(definition.name));
            std::vector<Item> inputs;
            for (std::size_t index = 0; index < parameters.size(); ++index) {
                if (index < positionalCount && !parameters[index].isKeywordOnly)
                    inputs.emplace_back(static_cast<int>(index));
                else
                    call.keyword(std::string(parameters[index].name), static_cast<int>(index));
            }
            calls.emplace_back(call.in(inputs).name(), definition.signatures.data());
        }
        importRun(run);
        QVERIFY(calls.size() > 500);
        for (const auto &[name, signature] : calls) {
            const BoundArguments arguments(m_dump, m_dump.findNode(name));
            QVERIFY2(arguments.isComplete(), name.c_str());
            for (std::int64_t index = 0; const OperatorParameter &parameter : signature->parameters)
                QVERIFY2(arguments[parameter.name].getInteger() == index++, name.c_str());
        }
    }
};

DRIFTSCOPE_TEST(BoundArgumentsTest)
#include "BoundArgumentsTest.moc"
