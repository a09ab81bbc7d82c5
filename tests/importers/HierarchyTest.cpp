// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/importers/ImportFixture.h"

#include <algorithm>
#include <filesystem>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

class HierarchyTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void callsWithoutRecordsStandWhereTheyRan()
    {
        DumpWriter run;
        run.enter("a", "A");
        run.api("T.first").withoutRecord();
        run.enter("a.b", "B");
        run.api("T.inner");
        run.api("T.last").withoutRecord();
        run.leave();
        run.api("T.after").withoutRecord();
        run.leave();
        run.api("T.step").under("optimizer");
        const Dump dump = DumpDirectory().read(run);
        QCOMPARE(executionOrder(dump),
                 "T.first.0.forward T.inner.0.forward T.last.0.forward Module.a.b.B.forward.0 T.after.0.forward "
                 "Module.a.A.forward.0 T.step.0.forward optimizer");
        QVERIFY(!nodeNamed(dump, "T.last.0.forward").hasRecord);
        QCOMPARE(nodeNamed(dump, "optimizer").kind, NodeKind::Group);
    }

    void aStructureDumpHasTheSameOrder()
    {
        const Dump structure = DumpDirectory().read(trainingStep(3, {.task = "structure"}));
        QCOMPARE(structure.mode, DumpMode::Structure);
        QVERIFY(structure.diagnostics.empty());
        QCOMPARE(executionOrder(structure), executionOrder(DumpDirectory().read(trainingStep(3))));
    }

    void backwardNodesMirrorTheForwardTree()
    {
        DumpWriter run;
        Call &block = run.enter("block", "Block");
        run.enter("block.bn", "Norm");
        Call &norm = run.api("F.norm");
        Call &bn = run.leave();
        Call &relu = run.module("block.relu", "ReLU");
        run.leave();
        run.enterBackward(block);
        run.enterBackward(relu).under("");
        run.backward(norm); // An in-place activation swallows its neighbour's backward pass.
        run.gradient(bn);
        run.api("Distributed.all_reduce");
        run.leave();
        run.leave();
        const Dump dump = DumpDirectory().read(run);
        QCOMPARE(getParent(dump, "Module.block.relu.ReLU.backward.0"), "Module.block.Block.backward.0");
        QCOMPARE(getParent(dump, "F.norm.0.backward"), "Module.block.Block.backward.0");
        QVERIFY(nodeNamed(dump, "F.norm.0.backward").hasRepairedParent);
        QCOMPARE(getParent(dump, "Module.block.bn.Norm.parameters_grad.0"), "Module.block.Block.backward.0");
        QCOMPARE(getParent(dump, "Distributed.all_reduce.0.forward"), "Module.block.relu.ReLU.backward.0");
        QVERIFY(!nodeNamed(dump, "Distributed.all_reduce.0.forward").isRecomputed);
    }

    void eachMicroStepHasItsOwnGradients()
    {
        DumpWriter run;
        for (int step = 0; step < 2; ++step) {
            Call &embed = run.module("embed", "E");
            run.module("head", "H");
            Call &head = run.module("head", "H");
            run.gradient(head);
            run.backward(head);
            run.backward(embed);
            run.gradient(embed);
        }
        const Dump dump = DumpDirectory().read(run);
        QCOMPARE(getForward(dump, "Module.embed.E.parameters_grad.0"), "Module.embed.E.forward.0");
        QCOMPARE(getForward(dump, "Module.head.H.parameters_grad.1"), "Module.head.H.forward.3");
        QCOMPARE(getParent(dump, "Module.head.H.parameters_grad.1"), "Module.head.H.backward.3");
        QCOMPARE(nodeNamed(dump, "Module.embed.E.parameters_grad.0").microStep, 0);
        QCOMPARE(nodeNamed(dump, "Module.embed.E.parameters_grad.1").microStep, 1);
    }

    void megatronStatesItsMicroSteps()
    {
        DumpWriter run;
        Call &first = run.module("net", "N");
        run.module("net", "N").inMicroStep(1);
        run.backward(first);
        const Dump dump = DumpDirectory().read(run);
        QCOMPARE(nodeNamed(dump, "Module.net.N.forward.1").microStep, 1);
        QCOMPARE(nodeNamed(dump, "Module.net.N.backward.0").microStep, 0);
    }

    void oldReleasesCountBackwardCallsSeparately()
    {
        const Dump dump = DumpDirectory().readRecords(R"("Module.act.A.forward.0": {},
            "Module.act.A.parameters_grad": {"w": [null]}, "Module.act.A.forward.1": {"output": [null]},
            "Module.act.A.backward.0": {}, "Module.act.A.backward.1": {})");
        QCOMPARE(getForward(dump, "Module.act.A.backward.0"), "Module.act.A.forward.1");
        QCOMPARE(getForward(dump, "Module.act.A.backward.1"), "Module.act.A.forward.0");
        QCOMPARE(dump.getName(NodeId(3)), "Module.act.A.parameters_grad");
        QCOMPARE(dump.values[dump.nodes[NodeId(3)].values[0]].role, ValueRole::Result);
    }

    void inOldPipelinesTheChildrenKnowTheForwardCall()
    {
        DumpWriter run({.framework = ""});
        std::vector<std::pair<Call *, Call *>> calls;
        for (int step = 0; step < 2; ++step) {
            Call &net = run.enter("net", "N");
            calls.emplace_back(&net, &run.api("F.linear"));
            run.leave();
        }
        for (const auto &call : calls) {
            run.enterBackward(*call.first);
            run.backward(*call.second);
            run.leave();
        }
        QCOMPARE(getForward(DumpDirectory().read(run), "Module.net.N.backward.0"), "Module.net.N.forward.0");
    }

    void aMissingHierarchyIsInferred()
    {
        const DumpDirectory directory;
        const Dump whole = directory.read(trainingStep(3));
        std::filesystem::remove(directory.path("construct.json"));
        std::filesystem::remove(directory.path("stack.json"));
        const Dump dump = directory.read();
        for (const NodeId node : whole.nodes.ids())
            QCOMPARE(getParent(dump, whole.getName(node)), getParent(whole, whole.getName(node)));
        QVERIFY(reports(dump.diagnostics, Severity::Warning, "construct.json: The file is missing"));
        QVERIFY(reports(dump.diagnostics, Severity::Warning, "stack.json: The file is missing"));
    }

    void repeatedNamesAreKeptAndReported()
    {
        const Dump dump = DumpDirectory().readRecords(R"("T.a.0.forward": {}, "T.a.0.forward": {"output": [null]})");
        QCOMPARE(dump.nodes.size(), 2U);
        QVERIFY(reports(dump.diagnostics, Severity::Warning, "T.a.0.forward"));
    }

    void parentCyclesAreRemoved()
    {
        DumpWriter run;
        run.module("a", "A").under("Module.b.B.forward.0");
        run.module("b", "B").under("Module.a.A.forward.0");
        run.module("c", "C").under("Module.c.C.forward.0");
        const Dump dump = DumpDirectory().read(run);
        QCOMPARE(dump.tree.topDown().size(), 3U);
        QVERIFY(nodeNamed(dump, "Module.c.C.forward.0").hasRepairedParent);
        QVERIFY(reports(dump.diagnostics, Severity::Warning, "were removed: 2"));
    }

    void anyParentsLeaveEveryRecordInTheTreeOnce()
    {
        std::mt19937 random(11);
        for (int round = 0; round < 100; ++round) {
            DumpWriter run({.framework = round % 2 == 0 ? "pytorch" : ""});
            std::vector<Call *> forward = {&run.module("m", "M")};
            std::vector<Call *> all = forward;
            while (all.size() < 40) {
                const std::string name = "m" + std::to_string(random() % 4);
                const auto choice = random() % 3;
                if (choice == 0)
                    all.push_back(&run.backward(*forward[random() % forward.size()]));
                else
                    all.push_back(forward.emplace_back(choice == 1 ? &run.api("T." + name) : &run.module(name, "M")));
            }
            for (Call *call : all)
                call->under(random() % 4 == 0 ? "" : all[random() % all.size()]->name());
            const Dump dump = DumpDirectory().read(run);
            QCOMPARE(dump.nodes.size(), all.size());
            QCOMPARE(dump.tree.topDown().size(), all.size());
        }
    }

    void deepAndWideTreesKeepTheirOrder()
    {
        DumpWriter run;
        for (int depth = 0; depth < 1000; ++depth)
            run.enter("m" + std::to_string(depth), "M");
        for (int child = 0; child < 20000; ++child)
            run.api("T.add");
        for (int depth = 0; depth < 1000; ++depth)
            run.leave();
        const Dump dump = DumpDirectory().read(run);
        QCOMPARE(dump.tree.roots().size(), 1U);
        const std::span<const NodeId> children = dump.tree.children(dump.findNode("Module.m999.M.forward.0"));
        QCOMPARE(children.size(), 20000U);
        QVERIFY(std::all_of(children.begin(), children.end(),
                            [&](NodeId child) { return NodeId(dump.nodes[child].call) == child; }));
    }
};

DRIFTSCOPE_TEST(HierarchyTest)
#include "HierarchyTest.moc"
