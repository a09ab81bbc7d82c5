// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/SequenceDiff.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <random>

using namespace driftscope;
using namespace driftscope::pairing;

class SequenceDiffTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void repeatedCallsKeepALongLoopInPhase_data()
    {
        QTest::addColumn<int>("period");
        QTest::newRow("seldom") << 300;
        QTest::newRow("always") << 1;
    }

    /// In a long loop of one operator no input is unique, so there are no landmarks.
    void repeatedCallsKeepALongLoopInPhase()
    {
        QFETCH(const int, period);
        std::mt19937 random(1);
        PerSide<std::vector<SequenceItem>> items;
        for (int index = 0; index < 3000; ++index) {
            const SequenceItem item{.exact = 1, .loose = 1, .hint = 1 + random() % 50};
            items[BenchSide].push_back(item);
            items[TargetSide].insert(items[TargetSide].end(), index % period == period / 2 ? 2 : 1, item);
        }
        const auto haveSameData = [&](const Match &match) {
            return items[TargetSide][match[TargetSide]].hint == items[BenchSide][match[BenchSide]].hint;
        };
        const std::vector<Match> matches
            = diffSequences(items, [&](const Match &match) { return haveSameData(match) ? 9.0F : 7.0F; }, {});
        QCOMPARE(matches.size(), items[BenchSide].size());
        QVERIFY(std::ranges::all_of(matches, haveSameData));
    }
};

DRIFTSCOPE_TEST(SequenceDiffTest)
#include "SequenceDiffTest.moc"
