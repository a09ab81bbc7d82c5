// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/collector/CollectorFixture.h"
#include "tests/support/Arithmetic.h"

#include <cstdint>
#include <functional>
#include <random>
#include <string_view>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

/// Attention over sequences of different lengths: packed, padded, or with a prefix.
class AttentionSequencesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    static constexpr std::string_view fusedAttention = "NPU.npu_fusion_attention.0.forward";
    static constexpr const char *plainAttention = "Functional.scaled_dot_product_attention";

    /// [batch, 1, query, key].
    static Item makeMask(int batchSize, int queryCount, int keyCount, const std::function<bool(int, int, int)> &isKept)
    {
        std::vector<double> elements(static_cast<std::size_t>(batchSize) * queryCount * keyCount);
        for (int index = 0; index < std::ssize(elements); ++index)
            elements[index] = isKept(index / keyCount / queryCount, index / keyCount % queryCount, index % keyCount);
        return tensor({batchSize, 1, queryCount, keyCount}, elements, DType::Bool);
    }

    static Item makeTemplate()
    {
        return reshapeItem(makeMask(1, 16, 16, [](int, int query, int key) { return key > query; }), {16, 16});
    }

    static Call &addPackedAttention(DumpWriter &run, const Item &tokens, const std::vector<Item> &ends, int sparseMode)
    {
        return run.api("NPU.npu_fusion_attention")
            .in({tokens, tokens, tokens, 2, "TND"})
            .keyword("atten_mask", makeTemplate())
            .keyword("scale", 0.5)
            .keyword("actual_seq_qlen", getList(ends))
            .keyword("actual_seq_kvlen", getList(ends))
            .keyword("sparse_mode", sparseMode)
            .out({tokens});
    }

    /// @p tokens is [batch, sequence, head, feature].
    static Call &addPlainAttention(DumpWriter &run, const Item &tokens)
    {
        const Item heads = permuteAxes(tokens, {0, 2, 1, 3});
        return run.api(plainAttention).in({heads, heads, heads}).out({heads});
    }

private Q_SLOTS:
    void comparesPackedSequencesWithABlockDiagonalMask()
    {
        std::mt19937 random(15);
        const Item tokens = randomTensor({9, 2, 4}, 1);
        for (int round = 0; round < 12; ++round) {
            const int boundary = std::uniform_int_distribution(3, 6)(random);
            const int sparseMode = 6 + round % 3;
            const bool isFaulty = round >= 6;
            DumpWriter target({.task = "tensor"});
            addPackedAttention(target, tokens, {boundary, 9}, sparseMode)
                .keyword("prefix", getList({3, 2}))
                .keyword("pre_tockens", 1)
                .keyword("next_tockens", 0);
            const auto isKept = [&](int, int query, int key) {
                const int start = boundary + (isFaulty ? 1 : 0);
                const bool isLast = query >= start;
                if (isLast != (key >= start))
                    return false;
                if (sparseMode == 6)
                    return key <= query || key < (isLast ? start + 2 : 3);
                return key <= query && (isLast != (sparseMode == 7) || key >= query - 1);
            };
            DumpWriter bench({.task = "tensor"});
            addPlainAttention(bench, reshapeItem(tokens, {1, 9, 2, 4})).keyword("attn_mask", makeMask(1, 9, 9, isKept));
            const ComparisonPtr comparison = m_space.compare(target, bench);
            QCOMPARE(listDifferentRows(*comparison, fusedAttention), QString::fromLatin1(isFaulty ? "input.mask" : ""));
            QCOMPARE(listEqualRows(*comparison, fusedAttention).contains(u"input.mask"), !isFaulty);
        }
    }

    void reportsSequenceBoundariesThatOnlyOneSideHas()
    {
        const Item tokens = randomTensor({9, 2, 4}, 1);
        DumpWriter target;
        addPackedAttention(target, tokens, {4, 9}, 2);
        DumpWriter bench;
        addPlainAttention(bench, reshapeItem(tokens, {1, 9, 2, 4})).keyword("is_causal", true);
        QCOMPARE(listDifferentRows(*m_space.compare(target, bench), fusedAttention), u"input.mask");
    }

    void comparesPackedSequencesWithAPaddedBatch()
    {
        const Item padded = randomTensor({8, 2, 4}, 1);
        const auto compareRows = [&](const std::vector<std::int64_t> &indices, bool recordsIndices, bool isCausal) {
            const Item tokens = selectIndices(padded, 0, indices);
            DumpWriter target({.task = "tensor"});
            if (recordsIndices)
                target.api("Torch.index_select")
                    .in({padded, 0, tensor({6}, {indices.begin(), indices.end()}, DType::Int64)})
                    .out({tokens});
            addPackedAttention(target, tokens, {4, 6}, 2);
            DumpWriter bench({.task = "tensor"});
            addPlainAttention(bench, reshapeItem(padded, {2, 4, 2, 4}))
                .keyword(isCausal ? "is_causal" : "attn_mask",
                         isCausal ? Item(true)
                                  : makeMask(2, 4, 4, [](int, int query, int key) { return key <= query; }));
            const ComparisonPtr comparison = m_space.compare(target, bench);
            return listEqualRows(*comparison, fusedAttention) + u'|' + listDifferentRows(*comparison, fusedAttention);
        };
        QCOMPARE(compareRows({0, 1, 2, 3, 4, 5}, false, true),
                 u"input.0 input.1 input.2 input.scale input.dropout_p input.mask output.0|");
        for (const std::vector<std::int64_t> &indices :
             {std::vector<std::int64_t>{0, 1, 2, 3, 4, 5}, std::vector<std::int64_t>{0, 1, 2, 3, 6, 7}}) {
            QCOMPARE(compareRows(indices, true, false),
                     u"input.0 input.1 input.2 input.scale input.dropout_p output.0|");
            // Nothing shows which end is padded.
            QCOMPARE(compareRows(indices, false, false), u"input.scale input.dropout_p|");
        }
    }

    void comparesKeyLengthsWithAPaddingMask()
    {
        const Item query = randomTensor({2, 1, 2, 4}, 1);
        const Item key = randomTensor({2, 5, 2, 4}, 2);
        for (const int length : {3, 4}) {
            DumpWriter target({.task = "tensor"});
            target.api("NPU.npu_incre_flash_attention")
                .in({query, key, key})
                .keyword("actual_seq_lengths", getList({5, length}))
                .keyword("num_heads", 2)
                .keyword("input_layout", "BSND")
                .keyword("scale_value", 0.5)
                .out({query});
            const Item heads = permuteAxes(query, {0, 2, 1, 3});
            DumpWriter bench({.task = "tensor"});
            bench.api(plainAttention)
                .in({heads, permuteAxes(key, {0, 2, 1, 3}), permuteAxes(key, {0, 2, 1, 3})})
                .keyword("attn_mask",
                         makeMask(2, 1, 5, [](int batch, int, int index) { return batch == 0 || index < 3; }))
                .out({heads});
            QCOMPARE(listDifferentRows(*m_space.compare(target, bench), "NPU.npu_incre_flash_attention.0.forward"),
                     QString::fromLatin1(length == 3 ? "" : "input.mask"));
        }
    }

    void comparesAPagedKernelWhoseResultIsReadInAnotherShape()
    {
        const Item query = randomTensor({2, 2, 4}, 1);
        const Item cache = randomTensor({4, 4, 2, 4}, 2);
        const Item key = randomTensor({2, 2, 5, 4}, 3);
        const Item result = randomTensor({2, 1, 8}, 4);
        const auto comparePaged = [&](double gain, double contextLength) {
            DumpWriter target({.level = "L1"});
            target.api("NPU._npu_paged_attention")
                .in({query, cache, cache, 2, 2, 0.5, tensor({2, 2}, {0, 1, 2, 3}, DType::Int32),
                     tensor({2}, {contextLength, contextLength}, DType::Int32), randomTensor({2, 2, 4}, 5)})
                .out({nullptr});
            target.api("Tensor.__mul__").in({scaled(result, gain), 2}).out({scaled(result, 2 * gain)});
            DumpWriter bench({.level = "L1"});
            bench.api(plainAttention)
                .in({reshapeItem(query, {2, 2, 1, 4}), key, key})
                .out({reshapeItem(result, {2, 2, 1, 4})});
            bench.api("Tensor.__mul__").in({result, 2}).out({scaled(result, 2)});
            return m_space.compare(target, bench);
        };
        const char *kernel = "NPU._npu_paged_attention.0.forward";
        QCOMPARE(getOutcome(*comparePaged(1, 5)), u"match");
        QCOMPARE(listDifferentRows(*comparePaged(1, 4), kernel), u"input.mask");
        const ComparisonPtr faulty = comparePaged(1.3, 5);
        QCOMPARE(getOutcome(*faulty), QString::fromLatin1(kernel));
        QVERIFY(faulty->evaluation->findings.front().kind == FindingKind::WrongResult);
    }
};

DRIFTSCOPE_TEST(AttentionSequencesTest)
#include "AttentionSequencesTest.moc"
