// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/TestRegistry.h"
#include "tests/tensors/KernelCheck.h"

using namespace driftscope;
using namespace driftscope::test;

class KernelTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void agreesWithTheScalarKernel_data()
    {
        QTest::addColumn<qint64>("instructionSet");
        for (const InstructionSet &set : kernelInstructionSets())
            QTest::newRow(set.name.c_str()) << qint64(set.bit);
    }

    void agreesWithTheScalarKernel()
    {
        QFETCH(const qint64, instructionSet);
        const std::vector<std::string> disagreements = kernelDisagreements(instructionSet);
        for (const std::string &line : disagreements)
            qWarning("%s", line.c_str());
        QVERIFY(disagreements.empty());
    }
};

DRIFTSCOPE_TEST(KernelTest)
#include "KernelTest.moc"
