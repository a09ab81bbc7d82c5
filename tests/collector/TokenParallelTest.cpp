// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/collector/CollectorFixture.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/ErrorMessage.h"

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class TokenParallelTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    static DumpWriter makeUpdate(const Item &weight, double gain)
    {
        DumpWriter run({.task = "tensor", .level = "L1"});
        run.api("Tensor.mul_").in({weight, 0.5}).out({scaled(weight, 0.5 * gain)});
        return run;
    }

    /// A linear module and its backward pass, with the loss averaged over the rank's own tokens.
    static DumpWriter makeStep(const std::vector<std::int64_t> &tokens, double gain = 1)
    {
        const Item weight = randomTensor({4, 4}, 1);
        const Item input = selectIndices(randomTensor({8, 4}, 2), 0, tokens);
        const Item gradient
            = scaled(selectIndices(randomTensor({8, 4}, 3), 0, tokens), 1 / static_cast<double>(tokens.size()));
        DumpWriter run({.task = "tensor", .level = "L0"});
        const Call &module = run.module("fc", "Linear")
                                 .in({input})
                                 .parameter("weight", weight)
                                 .out({scaled(linear(input, weight), gain)});
        run.gradient(module).parameter("weight", linear(transposed(gradient), transposed(input)));
        run.backward(module).in({gradient}).out({linear(gradient, transposed(weight))});
        return run;
    }

    /// Token i goes to expert i % 2. A rank calls its @p experts, numbered from 0, on @p expertTokens.
    static DumpWriter makeExpertStep(const std::vector<std::int64_t> &tokens, const std::vector<int> &experts,
                                     const std::vector<std::int64_t> &expertTokens)
    {
        const Item input = randomTensor({8, 4}, 1);
        const Item own = selectIndices(input, 0, tokens);
        DumpWriter run({.task = "tensor"});
        run.module("norm", "Norm").in({own}).parameter("weight", randomTensor({4, 4}, 2)).out({own});
        run.enter("moe", "Moe").in({own}).out({scaled(own, 2)});
        run.api("Tensor.index_select")
            .in({own})
            .out({randomTensor(own.shape.value(), static_cast<unsigned>(experts.size()))});
        int number = 0;
        for (const int expert : experts) {
            std::vector<std::int64_t> routed = expertTokens;
            std::erase_if(routed, [&](std::int64_t token) { return token % 2 != expert; });
            const Item rows = selectIndices(input, 0, routed);
            const Item weight = randomTensor({4, 4}, 10 + static_cast<unsigned>(expert));
            run.module("moe.local_experts." + std::to_string(number++), "Linear")
                .in({rows})
                .parameter("weight", weight)
                .out({linear(rows, weight)});
        }
        run.leave();
        return run;
    }

    std::string writeRanks(const std::string &name, const std::vector<const DumpWriter *> &ranks) const
    {
        for (std::size_t rank = 0; rank < ranks.size(); ++rank)
            ranks[rank]->write(m_space.path(name + "/step0/rank" + std::to_string(rank)));
        return m_space.path(name);
    }

    std::string writeRanks(const std::string &name, const DumpWriter &first, const DumpWriter &second) const
    {
        return writeRanks(name, {&first, &second});
    }

    const std::vector<std::int64_t> m_allTokens = {0, 1, 2, 3, 4, 5, 6, 7};

private Q_SLOTS:
    void gathersDTensorShardsAgainstWholeTensors()
    {
        const Item weight = randomTensor({5, 4}, 1);
        const std::string bench = writeRanks("ddp", makeUpdate(weight, 1), makeUpdate(weight, 1));
        const auto writeShardedRun = [&](const std::string &name, double gain) {
            const std::string directory = writeRanks(name, makeUpdate(selectIndices(weight, 0, {0, 1, 2}), 1),
                                                     makeUpdate(selectIndices(weight, 0, {3, 4}), gain));
            for (const char *file : {"/step0/rank0/dump.json", "/step0/rank1/dump.json"})
                replaceInFile(
                    directory + file, R"("requires_grad")",
                    R"("device_mesh": [[0, 1]], "placements": [{"Replicate": {}}, {"Shard": {"dim": 0}}], "requires_grad")");
            return directory;
        };
        const std::string healthy = writeShardedRun("fsdp", 1);
        QCOMPARE(listEqualRows(*compareDirectories(healthy, bench), "Tensor.mul_.0.forward"),
                 u"input.0 input.1 output.0");
        const ComparisonPtr faulty = compareDirectories(writeShardedRun("fsdp-faulty", 2), bench);
        QCOMPARE(getOutcome(*faulty), u"Tensor.mul_.0.forward");
        QCOMPARE(faulty->evaluation->findings.front().rank, 1);
        std::filesystem::remove_all(healthy + "/step0/rank1");
        QCOMPARE(getOutcome(*compareDirectories(healthy + "/step0/rank0", bench + "/step0/rank0")), u"inconclusive");
    }

    void mergesRanksThatSplitTheTokens()
    {
        const std::string bench = makeStep(m_allTokens).write(m_space.path("whole/step0/rank0"));
        const std::string batches = writeRanks("batches", makeStep({0, 1, 2, 3}), makeStep({4, 5, 6, 7}));
        const std::string zigzag = writeRanks("zigzag", makeStep({0, 1, 6, 7}), makeStep({2, 3, 4, 5}));
        for (const std::string &target : {batches, zigzag}) {
            const ComparisonPtr comparison = compareDirectories(target, bench);
            QCOMPARE(listRowsAbove(*comparison, 1e-6), u"");
            QCOMPARE(listEqualRows(*comparison, "Module.fc.Linear.parameters_grad.0"), u"weight");
        }
        ComparisonOptions stated;
        stated.layouts = {ParallelConfig{.contextParallel = 2}, ParallelConfig()};
        const ComparisonPtr faulty = compareDirectories(
            writeRanks("zigzag-faulty", makeStep({0, 1, 6, 7}), makeStep({2, 3, 4, 5}, 1.5)), bench, stated);
        QCOMPARE(getOutcome(*faulty), u"Module.fc.Linear.forward.0");
        QCOMPARE(faulty->evaluation->findings.front().rank, 1);
    }

    void mergesExpertsFromTheirRanks()
    {
        const std::vector<std::int64_t> firstHalf = {0, 1, 2, 3};
        const std::vector<std::int64_t> secondHalf = {4, 5, 6, 7};
        const std::string target = writeRanks("ep2", makeExpertStep(firstHalf, {0}, m_allTokens),
                                              makeExpertStep(secondHalf, {1}, m_allTokens));
        ComparisonOptions stated;
        stated.layouts = {ParallelConfig{.expertParallel = 2}, ParallelConfig()};
        for (const ComparisonPtr &comparison :
             {compareDirectories(
                  target, makeExpertStep(m_allTokens, {0, 1}, m_allTokens).write(m_space.path("ep1/step0/rank0"))),
              compareDirectories(target,
                                 writeRanks("dp2", makeExpertStep(firstHalf, {0, 1}, firstHalf),
                                            makeExpertStep(secondHalf, {0, 1}, secondHalf)),
                                 stated)}) {
            QCOMPARE(listRowsAbove(*comparison, 1e-6), u"");
            const Alignment &alignment = *comparison->alignment;
            QVERIFY(alignment
                        .pairs[alignment.pairOfBench[comparison->bench().findNode(
                            "Module.moe.local_experts.1.Linear.forward.0")]]
                        .isPaired());
        }
    }

    void refusesRunsThatDifferInTwoParallelisms()
    {
        const std::array layouts = {ParallelConfig{.tensorParallel = 2, .contextParallel = 2}, ParallelConfig()};
        QVERIFY(
            captureErrorMessage([&] { makeRankGrids(layouts, {4, 1}, {"target", "bench"}); }).contains(u"only one of"));
        const auto grids
            = makeRankGrids({layouts[0], ParallelConfig{.tensorParallel = 2}}, {4, 2}, {"target", "bench"});
        QCOMPARE(grids[0].models, (std::vector<std::vector<std::size_t>>{{0, 2}, {1, 3}}));
    }
};

DRIFTSCOPE_TEST(TokenParallelTest)
#include "TokenParallelTest.moc"
