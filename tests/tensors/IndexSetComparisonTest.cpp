// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/IndexSetComparison.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/TensorFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class IndexSetComparisonTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void anotherOrderIsNoIndexMismatch()
    {
        const IndexSetDifference difference
            = compareIndexSets(*getReader({3, 2}, {0, 1, 2, 3, 1, 3}), *getReader({3, 2}, {0, 1, 3, 2, 1, 2}));
        QCOMPARE(difference.rowCount, 3);
        QCOMPARE(difference.reorderedRowCount, 1);
        QCOMPARE(difference.changedRowCount, 1);
        QCOMPARE(difference.firstChangedRow, 2);
        QVERIFY(!difference.margin);
    }

    void scoresTellATieFromAWrongChoice()
    {
        const auto scores = getReader({2, 3}, {4, 4, 1, 8, 2, 1});
        const auto bench = getReader({2}, {0, 0});
        QCOMPARE(compareIndexSets(*getReader({2}, {1, 0}), *bench, scores.get(), scores.get()).margin, 0.0);
        const IndexSetDifference wrong = compareIndexSets(*getReader({2}, {0, 1}), *bench, scores.get(), scores.get());
        QCOMPARE(wrong.rowCount, 2);
        QCOMPARE(wrong.margin, 6.0);
        QCOMPARE(wrong.relativeMargin, 0.75);
    }

    void idsWithoutAScoreGiveNoMargin()
    {
        const auto scores = getReader({1, 3}, {3, 2, 1});
        for (const double id : {-1.0, 3.0, std::nan("")}) {
            const IndexSetDifference difference
                = compareIndexSets(*getReader({1}, {id}), *getReader({1}, {0}), scores.get(), scores.get());
            QCOMPARE(difference.changedRowCount, 1);
            QVERIFY(!difference.margin);
        }
    }

    void unequalCountsGiveNoRows()
    {
        QCOMPARE(compareIndexSets(*getReader({2}, {0, 1}), *getReader({1}, {0})).rowCount, 0);
    }
};

DRIFTSCOPE_TEST(IndexSetComparisonTest)
#include "IndexSetComparisonTest.moc"
