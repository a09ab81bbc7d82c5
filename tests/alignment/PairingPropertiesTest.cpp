// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/Align.h"
#include "compare/alignment/NodeFeatureTable.h"
#include "importers/Discovery.h"
#include "importers/DumpImporter.h"
#include "tests/alignment/Decoder.h"

#include <random>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// A call of a random network. Equal identities in two runs are the true pairs.
struct Planned
{
    unsigned identity = 0;
    std::string name; ///< An attribute or an operator.
    std::string className; ///< Empty for an operator.
    std::int64_t width = 0;
    bool hasWeight = false;
    std::vector<Planned> children;
};

/// Repeats one random layer, so that many calls differ only in their place, their weights and their inputs.
class RandomNetwork
{
public:
    explicit RandomNetwork(unsigned seed)
        : m_random(seed)
    {
    }

    Planned plan()
    {
        const Planned layer = randomModule(0);
        Planned model{0, "model", "Model", 8};
        for (int index = 0, count = 3 + int(below(4)); index < count; ++index) {
            model.children.push_back(layer);
            model.children.back().name = "layers." + std::to_string(index);
        }
        identify(model);
        return model;
    }

    /// Renames half of the modules and a third of their classes, and drops and inserts one call in twenty.
    void mutate(Planned &node)
    {
        if (!node.className.empty() && below(2) == 0)
            node.name = "renamed" + std::to_string(node.identity);
        if (!node.className.empty() && below(3) == 0)
            node.className = "Other" + node.className;
        std::vector<Planned> children;
        for (Planned &child : node.children) {
            if (const Planned extra = randomOperator(); below(20) == 0 && mayEdit(extra, Edit::Insert))
                identify(children.emplace_back(extra));
            mutate(child);
            if (child.className.empty() && below(20) == 0 && mayEdit(child, Edit::Drop))
                continue;
            if (child.className.empty())
                m_editsInGap.clear();
            children.push_back(std::move(child));
        }
        node.children = std::move(children);
    }

private:
    enum class Edit : std::uint8_t { Insert, Drop };

    /// Dropping an operator and inserting the same in its place is one call with another input, which must pair.
    bool mayEdit(const Planned &call, Edit edit)
    {
        return m_editsInGap.try_emplace(call.name, edit).first->second == edit;
    }

    unsigned below(unsigned count) { return m_random() % count; }

    Planned randomOperator()
    {
        constexpr std::array names = {"Torch.add", "Torch.mul", "Torch.matmul", "Functional.gelu", "Tensor.sum"};
        return {0, names[below(names.size())], "", 8 << below(2)};
    }

    Planned randomModule(int depth)
    {
        const bool isLeaf = depth == 2 || (depth == 1 && below(2) == 0);
        Planned node{0, "", (isLeaf ? "Leaf" : "Block") + std::to_string(below(2)), 8 << below(2)};
        node.hasWeight = isLeaf && below(4) != 0;
        for (unsigned index = 0, count = isLeaf ? 1 + below(3) : 4 + below(6); index < count; ++index) {
            const bool isModule = !isLeaf && below(2) == 0;
            node.children.push_back(isModule ? randomModule(depth + 1) : randomOperator());
            if (isModule)
                node.children.back().name = "part" + std::to_string(index);
        }
        return node;
    }

    void identify(Planned &node)
    {
        node.identity = ++m_identities;
        for (Planned &child : node.children)
            identify(child);
    }

    std::mt19937 m_random;
    unsigned m_identities = 0;
    std::map<std::string, Edit> m_editsInGap; ///< Since the last call that both runs make.
};

/// A run of a plan, forward and backward, with the identity behind each node's name.
struct PlannedRun
{
    /// Every activation is off by @p noise, as on another device.
    PlannedRun(const Planned &model, const std::string &level, double noise, bool hasBackward = true)
        : writer({.level = level})
        , m_noise(noise)
    {
        forward(model, "");
        if (hasBackward)
            backward(model);
    }

    DumpWriter writer;
    std::map<std::string, unsigned, std::less<>> identities;

private:
    static Item getSummary(unsigned seed, std::int64_t width, double noise)
    {
        const auto number = [&](unsigned which) {
            const auto scrambled = pairing::mixKeys(pairing::mixKeys(seed, which), 0) >> 44;
            return (1 + noise) * (1 + static_cast<double>(scrambled) / 1e6);
        };
        return summarized({4, width}, {number(0), -number(1), 0, 4 * number(2)});
    }

    void forward(const Planned &node, const std::string &outer)
    {
        const bool isModule = !node.className.empty();
        const std::string path = outer + node.name;
        Call &call = isModule ? writer.enter(path, node.className) : writer.api(node.name);
        // Outputs agree nowhere, since they must play no part.
        call.in({getSummary(node.identity, node.width, m_noise)}).out({getSummary(1, node.width, m_noise * 1e4)});
        if (node.hasWeight)
            call.parameter("weight", getSummary(node.identity + 100'000, node.width, 0));
        for (const Planned &child : node.children)
            forward(child, path + '.');
        if (isModule)
            writer.leave();
        m_calls[node.identity] = &call;
        identities[call.name()] = 2 * node.identity;
    }

    void backward(const Planned &node)
    {
        identities[writer.enterBackward(*m_calls[node.identity]).name()] = 2 * node.identity + 1;
        std::for_each(node.children.rbegin(), node.children.rend(), [&](const Planned &child) { backward(child); });
        writer.leave().in({1});
    }

    double m_noise;
    std::map<unsigned, const Call *> m_calls;
};

struct Recovery
{
    int truePairs = 0;
    int right = 0;
    int wrong = 0;

    void count(const Alignment &alignment, const PlannedRun &target, const PlannedRun &bench)
    {
        std::set<unsigned> onBench;
        for (const NodeId node : alignment.bench->nodes.ids())
            onBench.insert(bench.identities.find(alignment.bench->getName(node))->second);
        for (const AlignedNode &pair : alignment.pairs) {
            if (!pair.target)
                continue;
            const unsigned identity = target.identities.find(alignment.target->getName(pair.target))->second;
            truePairs += int(onBench.contains(identity));
            if (pair.bench)
                ++(bench.identities.find(alignment.bench->getName(pair.bench))->second == identity ? right : wrong);
        }
    }
};

std::set<std::pair<NodeId, NodeId>> getPairedNodes(const Alignment &alignment, bool isSwapped = false)
{
    std::set<std::pair<NodeId, NodeId>> pairs;
    for (const AlignedNode &pair : alignment.pairs)
        pairs.emplace(isSwapped ? pair.bench : pair.target, isSwapped ? pair.target : pair.bench);
    return pairs;
}

} // namespace

class PairingPropertiesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    DumpPtr imported(const DumpWriter &run)
    {
        Diagnostics ignored;
        return std::make_shared<const Dump>(importDump(discoverDumps(run.write(m_space.path("run")), ignored).front()));
    }

private Q_SLOTS:
    void randomEditsAreRecovered_data()
    {
        QTest::addColumn<QString>("level");
        for (const char *level : {"mix", "L0", "L1"})
            QTest::newRow(level) << QString::fromLatin1(level);
    }

    void randomEditsAreRecovered()
    {
        QFETCH(QString, level);
        Recovery recovery;
        for (unsigned seed = 0; seed < 30; ++seed) {
            RandomNetwork network(seed);
            Planned model = network.plan();
            const PlannedRun bench(model, level.toStdString(), 0);
            network.mutate(model);
            const PlannedRun target(model, level.toStdString(), 1e-3);
            const Alignment alignment = align(imported(target.writer), imported(bench.writer));
            recovery.count(alignment, target, bench);
            QVERIFY2(getPairedNodes(alignment) == getPairedNodes(align(alignment.bench, alignment.target), true),
                     qPrintable(QStringLiteral("Swapping sides changes the pairs of seed %1").arg(seed)));
        }
        qInfo("%d of %d true pairs, %d wrong", recovery.right, recovery.truePairs, recovery.wrong);
        QVERIFY(recovery.truePairs > 1000);
        QVERIFY(recovery.right >= 0.99 * recovery.truePairs);
        QVERIFY(recovery.wrong <= 0.001 * (recovery.right + recovery.wrong));
    }

    void aDumpMatchesItself()
    {
        // A rule that matches nothing keeps the alignment from its short cut for equal runs.
        const Mapping idle{.cells = {{"absent", "missing"}}};
        for (unsigned seed = 0; seed < 10; ++seed) {
            const PlannedRun run(RandomNetwork(seed).plan(), seed % 2 == 0 ? "mix" : "L1", 0);
            for (const Mapping &mapping : {Mapping(), idle}) {
                const auto result = m_space.compare(run.writer, run.writer, {.mapping = mapping});
                for (const AlignedNode &pair : result->alignment->pairs)
                    QVERIFY(pair.target == pair.bench);
                for (const AlignedValue &row : result->alignment->rows)
                    QVERIFY(row.target == row.bench);
                QCOMPARE(getOutcome(*result), u"match");
            }
        }
    }

    void swappingSidesKeepsFusedAndRecomputedPairs()
    {
        const DumpPtr first = imported(Decoder{.hasBackward = true, .recomputes = true}.run());
        const DumpPtr second = imported(
            Decoder{.names = foreignNames(), .wrapsLayers = true, .fusesProjections = true, .hasBackward = true}.run());
        QVERIFY(getPairedNodes(align(first, second)) == getPairedNodes(align(second, first), true));
    }

    void aParentWithTwentyThousandChildren_data()
    {
        QTest::addColumn<bool>("areModules");
        QTest::newRow("calls") << false;
        QTest::newRow("renamed modules") << true;
    }

    void aParentWithTwentyThousandChildren()
    {
        QFETCH(bool, areModules);
        Planned model{1, "model", "Model", 8};
        Planned edited = model;
        for (unsigned index = 0; index < 20'000; ++index) {
            const std::string operation = index % 3 == 0 ? "Torch.mul" : "Torch.add";
            Planned child{index + 2, areModules ? "experts." + std::to_string(index) : operation,
                          areModules ? "Expert" : "", 8 << (index % 7), areModules};
            if (index % 997 != 0)
                model.children.push_back(child);
            child.name = areModules ? "local" + std::to_string(index) : operation;
            if (index < 5000 || index >= 5300)
                edited.children.push_back(child);
        }
        const PlannedRun target(edited, "mix", 1e-3, false);
        const PlannedRun bench(model, "mix", 0, false);
        Recovery recovery;
        recovery.count(align(imported(target.writer), imported(bench.writer)), target, bench);
        qInfo("%d of %d true pairs, %d wrong", recovery.right, recovery.truePairs, recovery.wrong);
        QVERIFY(recovery.right >= 0.99 * recovery.truePairs);
        QVERIFY(recovery.wrong <= 0.001 * recovery.right);
    }
};

DRIFTSCOPE_TEST(PairingPropertiesTest)
#include "PairingPropertiesTest.moc"
