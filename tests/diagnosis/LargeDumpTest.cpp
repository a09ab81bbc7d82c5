// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/Arithmetic.h"
#include "tests/support/Comparing.h"

#include <string>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

/// Dumps that are larger than the slices in which they are imported, aligned and evaluated.
class LargeDumpTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void findsTheOneWrongResultOfAForeachCall()
    {
        constexpr int tensorCount = 3000;
        const auto writeRun = [](int faultyIndex) {
            std::vector<Item> operands;
            std::vector<Item> sums;
            for (int index = 0; index < tensorCount; ++index) {
                operands.push_back(randomTensor({8}, index));
                sums.push_back(scaled(operands.back(), index == faultyIndex ? 3 : 2));
            }
            DumpWriter run;
            run.api("Torch._foreach_add").in({getList(operands), getList(operands)}).out(sums);
            return run;
        };
        const ComparisonPtr comparison = Workspace().compare(writeRun(2500), writeRun(-1));
        QCOMPARE(comparison->evaluation->findings.size(), 1U);
        QCOMPARE(comparison->evaluation->findings.front().row,
                 rowNamed(*comparison, "Torch._foreach_add.0.forward.output.2500"));
    }

    void gradientsFollowTensorsThatMovedInAnEarlierSlice()
    {
        const auto writeRun = [](bool isSwapped) {
            const auto order = [&](const Item &first, const Item &second) {
                return isSwapped ? std::vector{second, first} : std::vector{first, second};
            };
            const Item left = randomTensor({8}, 1);
            const Item right = randomTensor({8}, 2);
            DumpWriter run;
            const Call &product = run.api("Torch.mul").in(order(left, right)).out({randomTensor({8}, 3)});
            for (int index = 0; index < 9000; ++index)
                run.api(index % 2 == 0 ? "Torch.sin" : "Torch.cos");
            run.backward(product).in({randomTensor({8}, 4)}).out(order(randomTensor({8}, 5), randomTensor({8}, 6)));
            return run;
        };
        const ComparisonPtr comparison = Workspace().compare(writeRun(true), writeRun(false));
        QCOMPARE(getCell(*comparison, "Torch.mul.0.backward.output.0", "Bench Name"), u"Torch.mul.0.backward.output.1");
        const Dump &dump = comparison->target();
        const Node &last = dump.nodes[dump.findNode("Torch.cos.4499.forward")];
        QCOMPARE(dump.strings[last.operation], "cos");
        QCOMPARE(last.call, 4499);
    }
};

DRIFTSCOPE_TEST(LargeDumpTest)
#include "LargeDumpTest.moc"
