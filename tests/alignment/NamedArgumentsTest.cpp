// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/ArgumentComparison.h"
#include "tests/support/Comparing.h"

#include <functional>

using namespace driftscope;
using namespace driftscope::test;

class NamedArgumentsTest : public QObject
{
    Q_OBJECT

    using MakeCall = std::function<void(DumpWriter &)>;

    Workspace m_workspace;
    ComparisonPtr m_comparison;
    const Item m_x = randomTensor({4, 4}, 1);
    const Item m_y = randomTensor({4, 4}, 2);

    /// The input rows of two one-call runs, as "target slot=bench slot". A covered row ends in "~".
    QString pairInputs(const MakeCall &makeTarget, const MakeCall &makeBench)
    {
        DumpWriter target;
        DumpWriter bench;
        makeTarget(target);
        makeBench(bench);
        m_comparison = m_workspace.compare(target, bench);
        const Alignment &alignment = *m_comparison->alignment;
        const auto getSlot = [](const Dump &dump, ValueId value) {
            return value ? toQString(dump.strings[dump.values[value].slot]) : QString();
        };
        QStringList rows;
        for (const AlignedValueId id : alignment.rows.ids()) {
            const AlignedValue &row = alignment.rows[id];
            if (!isProduced(alignment.getPrimaryValue(id).role))
                rows.append(getSlot(*alignment.target, row.target) + u'=' + getSlot(*alignment.bench, row.bench)
                            + (row.isCovered ? QStringLiteral("~") : QString()));
        }
        return rows.join(u' ');
    }

private Q_SLOTS:
    void pairsPositionalWithKeywordArguments()
    {
        const auto byPosition = [&](DumpWriter &run) { run.api("Torch.topk").in({m_x, 2, 1, true}).out({m_y}); };
        const auto byKeyword = [&](DumpWriter &run) {
            run.api("Torch.topk").in({m_x}).keyword("largest", false).keyword("dim", 2).keyword("k", 1).out({m_y});
        };
        QCOMPARE(pairInputs(byPosition, byKeyword), u"0=0 1=k 2=dim 3=largest");
    }

    void pairsAcrossSignaturesWithAnotherOrder()
    {
        const auto method = [&](DumpWriter &run) { run.api("Tensor.where").in({m_x, m_y, 0}).out({m_y}); };
        const auto function = [&](DumpWriter &run) { run.api("Torch.where").in({m_y, m_x, 0}).out({m_y}); };
        QCOMPARE(pairInputs(method, function), u"0=1 1=0 2=2");
    }

    void comparesAnOmittedArgumentWithItsDefault()
    {
        const auto explicitly
            = [&](DumpWriter &run) { run.api("Functional.dropout").in({m_x, 0.5, false}).out({m_x}); };
        const auto byDefault
            = [&](DumpWriter &run) { run.api("Functional.dropout").in({m_x}).keyword("inplace", false).out({m_x}); };
        QCOMPARE(pairInputs(explicitly, byDefault), u"0=0 1=~ 2= =inplace~");
        const auto arguments = findArgumentPair(*m_comparison->alignment,
                                                rowNamed(*m_comparison, "Functional.dropout.0.forward.input.2"));
        QCOMPARE(arguments.transform([](const ArgumentPair &pair) {
            return std::string(pair.target.name) + ' ' + pair.target.formatValue() + ' ' + pair.bench.formatValue();
        }),
                 std::optional<std::string>("training False True"));
    }

    void acceptsEqualValuesInAnotherForm()
    {
        const auto scalar = [&](DumpWriter &run) { run.api("Functional.avg_pool2d").in({m_x, 2}).out({m_y}); };
        const auto list
            = [&](DumpWriter &run) { run.api("Functional.avg_pool2d").in({m_x, getList({2, 2})}).out({m_y}); };
        QCOMPARE(pairInputs(scalar, list), u"0=0 1=~ =1.0~ =1.1~");
        const auto variadic = [&](DumpWriter &run) { run.api("Tensor.permute").in({m_x, 1, 0}).out({m_y}); };
        const auto tuple = [&](DumpWriter &run) { run.api("Tensor.permute").in({m_x, getList({1, 0})}).out({m_y}); };
        QCOMPARE(pairInputs(variadic, tuple), u"0=0 1=1.0 2=1.1");
    }
};

DRIFTSCOPE_TEST(NamedArgumentsTest)
#include "NamedArgumentsTest.moc"
