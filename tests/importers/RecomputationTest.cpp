// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/importers/ImportFixture.h"

#include <algorithm>

using namespace driftscope;
using namespace driftscope::test;

namespace {

enum class Checkpointing : std::uint8_t { None, Reentrant, NonReentrant };

struct RuleInput
{
    bool stacks = false;
    bool hint = false;
    unsigned recomputedSeed = 0; ///< Other than 0, the recomputation goes wrong.
};

/// Two micro-steps on the same data, through two blocks inside one module.
class CheckpointedRun
{
public:
    CheckpointedRun(const std::string &level, Checkpointing mode, RuleInput ruleInput)
        : writer({.level = level})
        , m_mode(mode)
        , m_ruleInput(ruleInput)
    {
        for (int step = 0; step < 2; ++step) {
            Call &net = writer.enter("net", "Net").in({randomTensor({4}, 0)});
            const std::array blocks = {forward(0, false), forward(1, false)};
            writer.leave();
            Call &loss = writer.api("F.loss").in({randomTensor({4}, 20)});
            Call &head = writer.module("head", "Head");
            writer.backward(head);
            writer.backward(loss);
            writer.enterBackward(net);
            for (const int index : {1, 0}) {
                const Block again = mode == Checkpointing::None ? blocks[index] : forward(index, true);
                backward(mode == Checkpointing::Reentrant ? again : blocks[index]);
            }
            writer.leave();
            writer.api("Distributed.all_reduce").in({randomTensor({4}, 99)});
        }
    }

    DumpWriter writer;

private:
    using Block = std::array<Call *, 3>;

    Block forward(int index, bool isAgain)
    {
        const Item x = randomTensor({4}, index * 10);
        const Item y = randomTensor({4}, index * 10 + 1 + (isAgain ? m_ruleInput.recomputedSeed : 0));
        const Block block = {&writer.enter("net." + std::to_string(index), "Block").in({x}),
                             &writer.api("F.dropout").in({x}), &writer.api("F.gelu").in({y})};
        writer.leave();
        for (Call *call : block) {
            call->out({y.requiringGrad(isAgain || m_mode != Checkpointing::Reentrant)});
            if (m_ruleInput.stacks)
                call->at("model.py", 3);
            if (m_ruleInput.stacks && isAgain)
                call->at("torch/utils/checkpoint.py", 9, "",
                         m_mode == Checkpointing::Reentrant ? "backward" : "recompute_fn");
            if (m_ruleInput.hint && isAgain)
                call->field("is_recompute", "true");
        }
        return block;
    }

    void backward(const Block &block)
    {
        writer.enterBackward(*block[0]);
        writer.backward(*block[2]);
        writer.backward(*block[1]);
        writer.leave();
    }

    Checkpointing m_mode;
    RuleInput m_ruleInput;
};

std::ptrdiff_t countRecomputed(const Dump &dump)
{
    return std::count_if(dump.nodes.begin(), dump.nodes.end(), [](const Node &node) { return node.isRecomputed; });
}

} // namespace

class RecomputationTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void recomputedBlocksFindTheirOriginals()
    {
        for (const Checkpointing mode : {Checkpointing::Reentrant, Checkpointing::NonReentrant}) {
            for (const RuleInput ruleInput : {RuleInput{.stacks = true}, RuleInput{.hint = true}, RuleInput{}}) {
                const Dump dump = DumpDirectory().read(CheckpointedRun("mix", mode, ruleInput).writer);
                QCOMPARE(countRecomputed(dump), 12);
                QCOMPARE(findOriginal(dump, "Module.net.0.Block.forward.3"), "Module.net.0.Block.forward.2");
                QCOMPARE(findOriginal(dump, "F.gelu.3.forward"), "F.gelu.0.forward");
                QCOMPARE(getParent(dump, "Module.net.0.Block.forward.3"), "Module.net.Net.backward.1");
                QCOMPARE(nodeNamed(dump, "Module.net.0.Block.forward.1").microStep, 0);
                QCOMPARE(nodeNamed(dump, "Module.net.0.Block.forward.3").microStep, 1);
            }
        }
    }

    void dumpsWithoutModulesShowItToo()
    {
        for (const Checkpointing mode : {Checkpointing::Reentrant, Checkpointing::NonReentrant}) {
            for (const RuleInput ruleInput : {RuleInput{}, RuleInput{.stacks = true, .recomputedSeed = 5},
                                              RuleInput{.hint = true, .recomputedSeed = 5}}) {
                const Dump dump = DumpDirectory().read(CheckpointedRun("L1", mode, ruleInput).writer);
                QCOMPARE(countRecomputed(dump), 8);
                QCOMPARE(findOriginal(dump, "F.gelu.2.forward"), "F.gelu.1.forward");
                QCOMPARE(findOriginal(dump, "F.gelu.7.forward"), "F.gelu.4.forward");
            }
        }
    }

    void aSecondMicroStepIsNoRecomputation()
    {
        for (const char *level : {"mix", "L0", "L1"}) {
            const Dump dump = DumpDirectory().read(CheckpointedRun(level, Checkpointing::None, {}).writer);
            QCOMPARE(countRecomputed(dump), 0);
            QCOMPARE(dump.nodes.back().microStep, 1);
            if (dump.level != "L0") {
                QCOMPARE(nodeNamed(dump, "Distributed.all_reduce.0.forward").microStep, 0);
                QCOMPARE(nodeNamed(dump, "F.dropout.2.forward").microStep, 1);
            }
        }
    }

    void aHandWrittenGradientIsNoRecomputation()
    {
        DumpWriter run({.level = "L1"});
        run.backward(run.api("Torch.matmul").in({randomTensor({2}, 1)}));
        Call &call = run.api("Torch.matmul").in({randomTensor({2}, 2)}).field("is_recompute", "true");
        call.at("layers.py", 1, "", "backward").at("torch/utils/checkpoint.py", 2, "", "backward");
        QCOMPARE(countRecomputed(DumpDirectory().read(run)), 0);
    }
};

DRIFTSCOPE_TEST(RecomputationTest)
#include "RecomputationTest.moc"
