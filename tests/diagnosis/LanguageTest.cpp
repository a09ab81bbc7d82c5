// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Language.h"
#include "tests/diagnosis/SimulatedRun.h"
#include "tests/support/TestRegistry.h"

using namespace driftscope;
using namespace driftscope::test;

class LanguageTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { useLanguage("en"); }

    void aPhraseButNoNameGetsACapital()
    {
        QCOMPARE(TranslatableMessage::tr("%1 is off.").arg(TranslatableMessage::tr("the module %1").arg(2)).toUtf8(),
                 "The module 2 is off.");
        QCOMPARE(TranslatableMessage::tr("%1 is off.").arg("the name").toUtf8(), "the name is off.");
    }

    void translatesStoredPatternWithoutPluralForms()
    {
        const TranslatableMessage stored = TranslatableMessage("%1 calls", true, {}).arg(3);
        QCOMPARE(stored.toUtf8(), "3 calls");
        useLanguage("zh_CN");
        QVERIFY(!stored.toUtf8().contains("calls"));
    }

    void aFindingFollowsTheReadersLanguage()
    {
        SimulatedRun target({.noiseSeed = 1});
        SimulatedRun bench({});
        target.scale(target.input({4, 8}), 2);
        bench.scale(bench.input({4, 8}), 0.5);
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_MESSAGE_CONTAINS(result, "multiplies by 2.0, the bench by 0.5.");
        useLanguage("zh_CN");
        VERIFY_MESSAGE_CONTAINS(result, "乘以 2.0，而标杆侧乘以 0.5。");
        QCOMPARE(TranslatableMessage::tr("Usage:").toUtf8(), "用法：");
    }
};

DRIFTSCOPE_TEST(LanguageTest)
#include "LanguageTest.moc"
