// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/DerivedTensors.h"
#include "compare/metrics/MatrixProduct.h"
#include "importers/tensors/MatrixTransformFile.h"
#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/TensorFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class PostProcessingTest : public QObject
{
    Q_OBJECT

    /// The target works in a basis whose axes are exchanged, which the matrix undoes.
    static ComparisonOptions rotatedRuns(TensorRuns &runs, double lastElement)
    {
        runs.target.api("Torch.matmul").in({randomTensor({2, 2}, 1)}).out({tensor({2, 2}, {2, 1, 8, lastElement})});
        runs.bench.api("Torch.matmul").in({randomTensor({2, 2}, 1)}).out({tensor({2, 2}, {1, 2, 3, 8})});
        writeFile(runs.path("swap.npy"), npyBytes("<f4", "(2, 2)", getBytes<float>({0, 1, 1, 0})));
        writeFile(runs.path("matmul.yaml"),
                  "right_matmul:\n  target_tensor_map:\n    swap.npy:\n      - Torch.matmul.0.forward.output.0.pt\n");
        ComparisonOptions request = runs.write();
        request.postProcessing = readMatrixTransformFile(runs.path("matmul.yaml"));
        return request;
    }

    /// Groups cover three of four rows, and the target's last row holds whatever was in memory.
    static ComparisonOptions paddedRuns(TensorRuns &runs, double firstElement)
    {
        const auto add = [](DumpWriter &run, const Numbers &output) {
            run.api("NPU.npu_grouped_matmul")
                .in({randomTensor({4, 2}, 1), randomTensor({2, 2, 2}, 2)})
                .keyword("group_list", tensor({2}, {1, 2}, DType::Int64))
                .keyword("group_list_type", 1)
                .out({tensor({4, 2}, output)});
            run.api("Torch.abs").in({tensor({4, 2}, output)}).out({tensor({4, 2}, output)});
        };
        add(runs.target, {firstElement, 2, 3, 4, 5, 6, 1e30, std::nan("")});
        add(runs.bench, {1, 2, 3, 4, 5, 6, 0, 0});
        return runs.write();
    }

    static Verdict getVerdict(const ComparisonOptions &request)
    {
        return ComparisonPipeline(request).compare(0)->evaluation->verdict;
    }

private Q_SLOTS:
    void aTransformedHealthyPairMatches()
    {
        TensorRuns runs;
        ComparisonOptions request = rotatedRuns(runs, 3);
        const ComparisonPtr comparison = ComparisonPipeline(request).compare(0);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Match);
        QVERIFY(comparison->measurements->of(AlignedValueId(0)).note.empty());
        QVERIFY(comparison->measurements->of(AlignedValueId(1)).note.toQString().contains(u"T × swap.npy"));
        request.postProcessing = {};
        QCOMPARE(getVerdict(request), Verdict::Diverged);
    }

    void aTransformedFaultyPairDiverges()
    {
        TensorRuns runs;
        const ComparisonPtr comparison = ComparisonPipeline(rotatedRuns(runs, 5)).compare(0);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Diverged);
        QCOMPARE(comparison->measurements->of(AlignedValueId(1)).maxAbsoluteError, 2.0);
    }

    void aMatrixThatDoesNotFitPassesNothing()
    {
        TensorRuns runs;
        const ComparisonOptions request = rotatedRuns(runs, 3);
        writeFile(runs.path("swap.npy"), npyBytes("<f4", "(3, 1)", getBytes<float>({0, 1, 1})));
        const ComparisonPtr comparison = ComparisonPipeline(request).compare(0);
        QVERIFY(comparison->evaluation->verdict != Verdict::Match);
        QVERIFY(comparison->measurements->of(AlignedValueId(1)).note.toQString().contains(u"[3, 1]"));
    }

    void aBadMatrixTransformFileNamesItsLine()
    {
        const TensorRuns runs;
        for (const char *text :
             {"mode: right_matmul\ntarget_map: {}\n", "golden_tensor_map:\n  absent.npy: [a.pt]\n"}) {
            writeFile(runs.path("matmul.yaml"), text);
            const QString error = captureErrorMessage([&] { readMatrixTransformFile(runs.path("matmul.yaml")); });
            QVERIFY2(error.contains(u"matmul.yaml") && error.contains(u"Line 2"), qPrintable(error));
        }
    }

    void productsAreThoseOfMatmul()
    {
        constexpr std::size_t depth = 11;
        const Numbers left = normalNumbers(6 * depth, 1);
        const Numbers right = normalNumbers(depth * 5, 2);
        const auto product = multiplyMatrices(getReader({2, 3, depth}, left), getReader({depth, 5}, right));
        QCOMPARE(product->shape().text, "[2, 3, 5]");
        const Numbers actual = getNumbers(*product);
        for (std::size_t index = 0; index < actual.size(); ++index) {
            double expected = 0;
            for (std::size_t inner = 0; inner < depth; ++inner)
                expected += left[index / 5 * depth + inner] * right[inner * 5 + index % 5];
            QCOMPARE(actual[index], expected);
        }
        QCOMPARE(getNumbers(*multiplyMatrices(getReader({1, 2}, {1, 10}), getReader({2, 2, 1}, {1, 2, 3, 4}))),
                 Numbers({21, 43}));
    }

    void shardsAreJoinedOrSummed()
    {
        const auto shards = [] {
            TensorReaders parts;
            parts.push_back(getReader({2, 2}, {1, 2, 3, 4}));
            parts.push_back(getReader({2, 2}, {5, 6, 7, 8}));
            return parts;
        };
        QCOMPARE(getNumbers(*concatenateTensors(shards(), -1)), Numbers({1, 2, 5, 6, 3, 4, 7, 8}));
        QCOMPARE(getNumbers(*concatenateTensors(shards(), 1, 2)), Numbers({1, 5, 2, 6, 3, 7, 4, 8}));
        QCOMPARE(getNumbers(*sumTensors(shards())), Numbers({6, 8, 10, 12}));
    }

    void paddingRaisesNoAlarm()
    {
        TensorRuns runs;
        ComparisonOptions request = paddedRuns(runs, 1);
        const ComparisonPipeline run(request);
        const ComparisonPtr comparison = run.compare(0);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Match);
        for (const char *name : {"NPU.npu_grouped_matmul.0.forward.output.0", "Torch.abs.0.forward.output.0"}) {
            const AlignedValueId row = rowNamed(*comparison, name);
            QCOMPARE(comparison->measurements->of(row).elementCount, 6);
            QVERIFY(comparison->measurements->of(row).note.toQString().contains(u"first 3 rows"));
            QCOMPARE(openForInspection(*comparison, row, *run.tensors()).shape().text, "[3, 2]");
        }
        request.postProcessing.cropsPadding = false;
        QCOMPARE(getVerdict(request), Verdict::Diverged);
    }

    void aFaultBeforeThePaddingIsFound()
    {
        TensorRuns runs;
        const ComparisonPtr comparison = ComparisonPipeline(paddedRuns(runs, 9)).compare(0);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Diverged);
        QCOMPARE(comparison->evaluation->findings.at(0).node, "NPU.npu_grouped_matmul.0.forward");
    }

    void groupIndexGivesThePaddingOfDequantSwigluQuant()
    {
        // group_index holds counts, so the groups cover three of four rows.
        const auto compareWithDifferentRow = [](std::size_t differentRow) {
            const auto add = [](DumpWriter &run, const Numbers &input, const Numbers &scale) {
                run.api("NPU.npu_dequant_swiglu_quant")
                    .in({tensor({4, 1}, input, DType::Int32)})
                    .keyword("activation_scale", tensor({4}, scale))
                    .keyword("group_index", tensor({2}, {1, 2}, DType::Int64))
                    .out({tensor({4, 1}, input, DType::Int8), tensor({4}, scale)});
            };
            Numbers numbers = {1, 2, 3, 4};
            TensorRuns runs;
            add(runs.bench, numbers, numbers);
            numbers[differentRow] = 100;
            add(runs.target, numbers, numbers);
            return getVerdict(runs.write());
        };
        QCOMPARE(compareWithDifferentRow(3), Verdict::Match);
        QCOMPARE(compareWithDifferentRow(2), Verdict::Diverged);
    }
};

DRIFTSCOPE_TEST(PostProcessingTest)
#include "PostProcessingTest.moc"
