// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "base/OrderedParallelFor.h"
#include "base/Parallel.h"
#include "base/ParallelIds.h"
#include "base/PythonText.h"
#include "base/Tree.h"
#include "model/DType.h"
#include "model/Shape.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <random>

using namespace driftscope;

class ModelTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void internedStringsSurviveGrowth()
    {
        StringPool pool;
        for (int round = 0; round < 2; ++round) {
            for (std::uint32_t number = 0; number < 1000; ++number)
                QCOMPARE(pool.intern(std::to_string(number)).index(), number);
        }
        QCOMPARE(pool[pool.find("512")], "512");
        QVERIFY(!pool.find("1000"));
    }

    void internAllAgreesWithIntern()
    {
        StringPool texts;
        for (int number = 0; number < 100; ++number)
            texts.append(std::to_string(number % 70));
        StringPool pool;
        pool.intern("stale");
        pool.clear();
        const StringId known = pool.intern("33");
        pool.reserve(40, 100);
        const Table<StringId, StringId> ids = pool.internAll(texts);
        QCOMPARE(pool.size(), 70U);
        QCOMPARE(ids[StringId(33)], known);
        QVERIFY(!pool.find("stale"));
        for (const StringId id : ids.ids())
            QCOMPARE(ids[id], pool.find(texts[id]));
    }

    void floatsAreFormattedAsInPython()
    {
        const auto format = [](double number) {
            std::string text;
            appendPythonFloat(text, number);
            return text;
        };
        for (const std::string_view text :
             {"0.0", "-0.0", "1.0", "-1200.0", "12.5", "0.0001", "0.00012", "1e-05", "-1.5e-10", "9999999999999998.0",
              "1e+16", "5e-324", "1.7976931348623157e+308", "-2.2250738585072014e-308", "inf", "-inf", "nan"}) {
            double number = 0;
            std::from_chars(text.begin(), text.end(), number);
            QCOMPARE(format(number), text);
        }
        std::mt19937_64 random(1);
        for (int round = 0; round < 20'000; ++round) {
            const double number = std::ldexp(static_cast<double>(random() >> (random() % 64) | 1),
                                             static_cast<int>(random() % 160) - 120);
            const bool isFixed = number >= 1e-4 && number < 1e16;
            std::string expected(32, ' ');
            const auto style = isFixed ? std::chars_format::fixed : std::chars_format::scientific;
            expected.resize(std::to_chars(expected.data(), expected.data() + 32, number, style).ptr - expected.data());
            QCOMPARE(format(number), isFixed && !expected.contains('.') ? expected + ".0" : expected);
        }
    }

    void hugeShapesSaturate()
    {
        const std::array<std::int64_t, 2> dimensions = {std::int64_t(1) << 40, std::int64_t(1) << 40};
        QCOMPARE(makeShape(dimensions).elementCount, std::numeric_limits<std::int64_t>::max());
    }

    void dtypeNamesOfBothFrameworksAgree()
    {
        QCOMPARE(parseDType("torch.bfloat16"), DType::BFloat16);
        QCOMPARE(parseDType("BFloat16"), DType::BFloat16);
        QCOMPARE(parseDType("Float8E4M3FN"), DType::Float8E4M3);
        QCOMPARE(parseDType("torch_npu.HiFloat8Tensor"), DType::HiFloat8);
        QCOMPARE(parseDType("torch.qint8"), DType::Unknown);
    }

    void argumentsAreNotExpandedAgain()
    {
        QCOMPARE(TranslatableMessage::verbatim("%2 %1%").arg("%2").arg(7).toUtf8(), "7 %2%");
    }

    void selectsPluralFormByArgument()
    {
        const auto format = [](const char *pattern, int first, int second) {
            return TranslatableMessage(pattern, true, {}).arg(first).arg(second).toUtf8();
        };
        QCOMPARE(format("%1 %{call|calls}, %2 %{index|indices}", 1, 0), "1 call, 0 indices");
        QCOMPARE(format("%1 of %2 %{row|rows} %{1:differs|differ}", 1, 11), "1 of 11 rows differs");
        QCOMPARE(format("%{2:The last row|The last %2 rows} of %1", 7, 1), "The last row of 7");
        QCOMPARE(format("%{2:The last row|The last %2 rows} of %1", 7, 3), "The last 3 rows of 7");
        QCOMPARE(format("%1 %{unclosed|", 1, 2), "1 %{unclosed|");
        QCOMPARE(TranslatableMessage("%1", true, {}).arg("%{a|b}").toUtf8(), "%{a|b}");
    }

    void formatsNumbersWithoutPaddedExponent()
    {
        const auto format = [](double number) { return TranslatableMessage::verbatim("%1").arg(number, 2).toUtf8(); };
        QCOMPARE(format(99.9), "100");
        QCOMPARE(format(-12345.0), "-12000");
        QCOMPARE(format(1e-6), "1e-6");
        QCOMPARE(format(2.5e12), "2.5e12");
        QCOMPARE(format(0.25), "0.25");
    }

    void siblingsKeepTheGivenOrder()
    {
        const std::array order = {NodeId(2), NodeId(1), NodeId(0)};
        const Tree<NodeId> tree({NodeId(2), NodeId(2), NodeId()}, order);
        QCOMPARE(tree.topDown(), std::vector(order.begin(), order.end()));
        QCOMPARE(tree.positionInParent(NodeId(0)), 1U);
    }

    void topDownListsSiblingsTogetherAfterTheirParent()
    {
        std::mt19937 random(1);
        for (std::size_t count = 0; count < 200; ++count) {
            Table<NodeId, NodeId> parents(count);
            std::vector<NodeId> order;
            for (const NodeId node : parents.ids()) {
                parents[node] = node.index() > 0 && random() % 8 != 0 ? NodeId(random() % node.index()) : NodeId();
                order.push_back(node);
            }
            std::ranges::shuffle(order, random);
            const Tree<NodeId> tree(parents, order);
            QVERIFY(std::ranges::is_permutation(tree.topDown(), order));
            for (auto node = tree.topDown().begin(); node != tree.topDown().end(); ++node) {
                QVERIFY(!parents[*node] || std::find(tree.topDown().begin(), node, parents[*node]) != node);
                QVERIFY(tree.positionInParent(*node) == 0
                        || node[-1] == tree.children(parents[*node])[tree.positionInParent(*node) - 1]);
            }
        }
    }

    void batchLookupsAgreeWithSingleOnes()
    {
        std::mt19937 random(2);
        StringPool pool;
        StringPool texts;
        for (int index = 0; index < 3000; ++index) {
            std::string text(random() % 20, 'a');
            for (char &character : text)
                character = random() % 8 == 0 ? 'b' : character;
            index % 2 == 0 ? pool.intern(text) : texts.append(text);
        }
        const Table<StringId, StringId> found = pool.findAll(texts);
        QVERIFY(std::ranges::contains(found, StringId()));
        for (const StringId text : found.ids())
            QCOMPARE(found[text], pool.find(texts[text]));
        const Table<StringId, StringId> interned = pool.internAll(texts);
        for (const StringId text : interned.ids()) {
            QCOMPARE(pool[interned[text]], texts[text]);
            QVERIFY(!found[text] || found[text] == interned[text]);
        }
    }

    void parallelScansAgreeWithSerialOnes()
    {
        std::mt19937 random(3);
        for (const std::size_t count : {0, 1, 1024, 8192, 8193, 1'100'000}) {
            Table<ValueId, std::uint32_t> numbers(count); // The largest is prefaulted.
            QCOMPARE(parallelCountIf(numbers, std::logical_not()), count);
            std::vector<ValueId> expected;
            for (const ValueId id : numbers.ids()) {
                numbers[id] = random() % 3;
                if (numbers[id] == 0)
                    expected.push_back(id);
            }
            const auto isZero = [&](ValueId id) { return numbers[id] == 0; };
            QVERIFY(parallelFilterIds(numbers.ids(), isZero) == expected);
            QCOMPARE(parallelAnyOf(numbers, std::logical_not()), !expected.empty());
            std::uint32_t nextIndex = 0;
            orderedParallelForIds<IdRange<ValueId>>(
                numbers.ids(), [](IdRange<ValueId> ids, IdRange<ValueId> &slice) { slice = ids; },
                [&](const IdRange<ValueId> &slice) { nextIndex += slice.first == nextIndex ? slice.count : 0; });
            QCOMPARE(nextIndex, count);
        }
    }

    void nestedLoopsVisitEverythingOnce()
    {
        std::atomic<std::size_t> sum = 0;
        parallelFor(30,
                    [&](std::size_t outer) { parallelFor(30, [&](std::size_t inner) { sum += outer * 30 + inner; }); });
        QCOMPARE(sum.load(), 899U * 900 / 2);
    }

    void aFailureLeavesTheLoop()
    {
        QVERIFY_THROWS_EXCEPTION(Error, parallelFor(9, [](std::size_t) { throw Error("file", {}); }));
    }
};

DRIFTSCOPE_TEST(ModelTest)
#include "ModelTest.moc"
