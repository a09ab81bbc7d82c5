// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/OperatorRegistry.h"

#include "compare/operators/OperatorNames.h"
#include "compare/operators/OperatorTable.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>

using namespace driftscope;

class OperatorRegistryTest : public QObject
{
    Q_OBJECT

    /// The canonical name of @p name, "Prefix.operation", followed by the form of the call.
    static std::string describeResolution(std::string_view name)
    {
        const std::size_t dot = name.find('.');
        const ResolvedOperator resolved = resolveOperator(name.substr(0, dot), name.substr(dot + 1));
        if (!resolved)
            return "unknown";
        return std::string(resolved.getName()) + (resolved.isInPlace ? " in-place" : "")
            + (resolved.isReversed ? " reversed" : "") + (resolved.isForeach ? " foreach" : "")
            + (resolved.isGenericModule ? " generic" : "");
    }

private Q_SLOTS:
    void resolvesNames_data()
    {
        QTest::addColumn<QByteArray>("expected");
        const auto addRow = [](const char *name, const char *expected) { QTest::newRow(name) << QByteArray(expected); };
        addRow("Torch.add", "add");
        addRow("Tensor.add_", "add in-place");
        addRow("Tensor.__iadd__", "add in-place");
        addRow("Tensor.__invert__", "bitwise_not");
        addRow("Tensor.__rsub__", "sub reversed");
        addRow("Tensor.__rand__", "bitwise_and reversed");
        addRow("Tensor.__bool__", "is_nonzero");
        addRow("Tensor.bool", "to_integer");
        addRow("Tensor.__setitem__", "setitem in-place");
        addRow("Tensor.normal_", "normal_fill in-place");
        addRow("Torch._foreach_addcdiv_", "addcdiv in-place foreach");
        addRow("Torch._fused_adamw_", "fused_adamw in-place");
        addRow("Torch.linalg.vector_norm", "linalg_vector_norm");
        addRow("Torch.vector_norm", "linalg_vector_norm");
        addRow("Aten.mul_.Tensor", "mul in-place");
        addRow("Tensor.unfold", "unfold");
        addRow("Functional.unfold", "im2col");
        addRow("MintFunctional.unfold", "im2col");
        addRow("Primitive.attention.BatchMatMulExt", "bmm");
        addRow("Primitive.update.InplaceAddExt", "add in-place");
        addRow("Primitive.lookup.Gather", "gather_slices");
        addRow("Distributed.gather", "dist_gather");
        addRow("Distributed._all_gather_base", "dist_all_gather_into_tensor");
        addRow("MintDistributed.irecv", "dist_recv");
        addRow("NPU._npu_paged_attention", "npu_paged_attention");
        addRow("MindSpeed.gmm.npu_gmm", "npu_gmm");
        addRow("Module.Conv1d", "conv1d");
        addRow("Module.Conv1D", "transposed_linear");
        addRow("Cell.Dense", "linear");
        addRow("Module.LlamaRMSNorm", "rms_norm");
        addRow("Module.GemmaRMSNorm", "norm_module generic");
        addRow("Module.AttentionPooler", "unknown");
        addRow("Torch.my_matmul", "unknown");
        addRow("Torch.", "unknown");
        addRow("Torch.___", "unknown");
    }

    void resolvesNames()
    {
        QFETCH(QByteArray, expected);
        QCOMPARE(QByteArray::fromStdString(describeResolution(QTest::currentDataTag())), expected);
    }

    void classifiesByWholeName()
    {
        QCOMPARE(resolveOperator("NPU", "npu_quant_matmul").getCategory(), OperatorClass::Contraction);
        QCOMPARE(resolveOperator("NPU", "npu_dynamic_quant").getCategory(), OperatorClass::Discontinuous);
        QCOMPARE(resolveOperator("Functional", "upsample_bilinear").getCategory(), OperatorClass::Average);
        QCOMPARE(resolveOperator("Tensor", "quantile").getCategory(), OperatorClass::PiecewiseLinear);
    }

    void marksAuxiliaryOutputs()
    {
        const OperatorDefinition *definition = findOperator("npu_add_rms_norm");
        QVERIFY(definition);
        QVERIFY(!definition->isAuxiliaryOutput(0));
        QVERIFY(definition->isAuxiliaryOutput(1));
        QVERIFY(!definition->isAuxiliaryOutput(2));
        QVERIFY(!findOperator("__add__"));
    }

    void hasUniqueAliases()
    {
        std::set<std::pair<bool, std::string_view>> names;
        for (const OperatorAlias &alias : getOperatorTable().aliases)
            QVERIFY2(names.emplace(alias.isModuleClass && !alias.isSuffix, alias.name).second || alias.isSuffix,
                     std::string(alias.name).c_str());
    }

    void hasConsistentDefinitions()
    {
        for (const OperatorDefinition &definition : getOperatorTable().operators) {
            const std::string name(definition.name);
            QVERIFY2(findOperator(definition.name) == &definition, name.c_str());
            const OperatorDefinition *family = findOperator(definition.family);
            QVERIFY2(family && family->family == family->name, name.c_str());
            for (const OperatorSignature &signature : definition.signatures) {
                std::set<std::string_view> parameters;
                for (const OperatorParameter &parameter : signature.parameters) {
                    QVERIFY2(parameters.insert(parameter.name).second, name.c_str());
                    QVERIFY2(!parameter.name.contains(' '), name.c_str());
                    QVERIFY2(parameter.type.empty()
                                 || containsItem("tensor number int bool str dtype device", ' ', parameter.type),
                             name.c_str());
                }
            }
        }
    }

    void parsesParameters()
    {
        const OperatorTable table
            = parseOperatorTable("f | Add random | &g | Torch(&a/b:int=[1, 2], *c, !d='x') | y ?z");
        const OperatorSignature &signature = table.operators.at(0).signatures.at(0);
        QCOMPARE(signature.scope, "Torch");
        QCOMPARE(signature.parameters.size(), 3U);
        const OperatorParameter &first = signature.parameters[0];
        QCOMPARE(first.name, "a");
        QCOMPARE(first.aliases, "b");
        QCOMPARE(first.type, "int");
        QCOMPARE(first.defaultText, "[1, 2]");
        QCOMPARE(first.access, ArgumentAccess::ReadWrite);
        QVERIFY(signature.parameters[1].isVariadic);
        QVERIFY(signature.parameters[2].isKeywordOnly);
        QCOMPARE(signature.parameters[2].access, ArgumentAccess::Write);
    }

    void rejectsSyntaxErrors()
    {
        for (const char *line : {"f | Addition", "f | Add unknown-flag", "f | Add | | (input", "f | Add | | (=1)"})
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, parseOperatorTable(line));
    }
};

DRIFTSCOPE_TEST(OperatorRegistryTest)
#include "OperatorRegistryTest.moc"
