// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/tensors/KernelCheck.h"

#include "compare/metrics/VectorKernel.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

namespace driftscope::test {
namespace {

using KernelInput = std::vector<std::byte>;

/// More than a block, and no multiple of any vector.
constexpr std::size_t kernelInputLength = 2048 + 211;

enum class KernelDiet : std::uint8_t { Ordinary, AnyBits };

/// Random bits hold NaN, infinities, subnormals and huge integers. Ordinary numbers are finite, and often 0.
KernelInput randomElements(DType dtype, KernelDiet diet, std::mt19937_64 &random)
{
    const std::size_t size = getTraits(dtype).bytes;
    KernelInput bytes(kernelInputLength * size);
    for (std::size_t index = 0; index < kernelInputLength; ++index) {
        for (bool fits = false; !fits;) {
            const std::uint64_t bits = diet == KernelDiet::AnyBits || isInexact(dtype) ? random() : random() % 5;
            std::memcpy(&bytes[index * size], &bits, size);
            const auto magnitude = std::abs(decodeExactly({dtype, &bytes[index * size]}).real);
            // Squares of larger doubles overflow, and the sums then depend on their order.
            fits = diet == KernelDiet::Ordinary ? magnitude < 1e4 && (magnitude > 1e-20 || magnitude == 0)
                                                : !std::isfinite(magnitude) || magnitude < 1e150;
        }
        if (random() % 16 == 0)
            std::fill_n(&bytes[index * size], size, std::byte());
    }
    return bytes;
}

/// Most elements stay, and the others move by a few units in the last place or by a few thousandths.
KernelInput perturbedElements(KernelInput bytes, DType dtype, std::mt19937_64 &random)
{
    const std::size_t size = getTraits(dtype).bytes;
    for (std::size_t index = 0; index < kernelInputLength; index += 1 + random() % 3)
        bytes[index * size + (random() % 2 == 0 ? 0 : size / 2)] ^= static_cast<std::byte>(random() % 4);
    return bytes;
}

void checkKernel(const std::string &label, Elements target, Elements bench, std::size_t count, FillLimits fill,
                 std::vector<std::string> &disagreements)
{
    TensorMetrics plain;
    TensorMetrics vector;
    accumulateScalar(target, bench, count, fill, plain);
    accumulate(target, bench, count, fill, vector);
    const auto expect = [&](const char *name, double actual, double expected, double slack) {
        if (actual != expected && !(std::abs(actual - expected) <= slack)) {
            disagreements.push_back(label + " " + std::string(getTraits(target.dtype).name) + " against "
                                    + std::string(getTraits(bench.dtype).name) + ": " + name + " is "
                                    + std::to_string(actual) + ", not " + std::to_string(expected));
        }
    };
    for (const auto sums : {&TensorMetrics::all, &TensorMetrics::live}) {
        const ProductSums &expected = plain.*sums;
        for (const auto sum : {&ProductSums::targetSquares, &ProductSums::benchSquares, &ProductSums::errorSquares})
            expect("a sum of squares", vector.*sums.*sum, expected.*sum, 1e-12 * (expected.*sum));
        expect("the sum of products", (vector.*sums).products, expected.products,
               1e-12 * std::sqrt(expected.targetSquares) * std::sqrt(expected.benchSquares));
    }
    expect("the sum of errors", vector.errorSum, plain.errorSum, 1e-10 * plain.live.distance());
    expect("the largest error", vector.maxAbsoluteError, plain.maxAbsoluteError, 1e-15 * plain.maxAbsoluteError);
    expect("the largest relative error", vector.maxRelativeError, plain.maxRelativeError,
           2e-7 * plain.maxRelativeError);
    using M = TensorMetrics;
    for (const auto &[name, counter] : {std::pair("elements", &M::elementCount),
                                        {"differing", &M::differingCount},
                                        {"within 0.001", &M::withinOneThousandth},
                                        {"within 0.005", &M::withinFiveThousandths},
                                        {"zero bench", &M::zeroBenchCount},
                                        {"masked", &M::maskedCount},
                                        {"target NaN", &M::targetNanCount},
                                        {"target Inf", &M::targetInfCount},
                                        {"bench NaN", &M::benchNanCount},
                                        {"bench Inf", &M::benchInfCount},
                                        {"mismatched NaN or Inf", &M::nonFiniteMismatchCount}})
        expect(name, static_cast<double>(vector.*counter), static_cast<double>(plain.*counter), 0);
}

void checkWidening(Elements elements, std::vector<std::string> &disagreements)
{
    std::vector<double> expected(kernelInputLength);
    std::vector<double> actual(kernelInputLength);
    decode(elements, expected);
    widenElements(elements, actual);
    if (!std::ranges::equal(actual, expected, [](double one, double other) {
            return one == other || (std::isnan(one) && std::isnan(other));
        }))
        disagreements.push_back("widening " + std::string(getTraits(elements.dtype).name));
}

void checkEveryHalf(std::vector<std::string> &disagreements)
{
    std::vector<std::uint16_t> patterns(1 << 16);
    std::iota(patterns.begin(), patterns.end(), 0);
    const auto *bytes = reinterpret_cast<const std::byte *>(patterns.data());
    for (const DType dtype : {DType::Float16, DType::BFloat16}) {
        // In small pieces, so that large numbers do not drown a wrong small one.
        for (std::size_t first = 0; first + 65 <= patterns.size(); first += 64)
            checkKernel("every pattern,", Elements{dtype, bytes}.from(first), Elements{dtype, bytes}.from(first + 1),
                        64, {}, disagreements);
    }
}

} // namespace

std::vector<InstructionSet> kernelInstructionSets()
{
    std::vector<InstructionSet> sets;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets())
        sets.push_back({target, hwy::TargetName(target)});
    return sets;
}

void selectInstructionSet(std::int64_t instructionSet)
{
    hwy::SetSupportedTargetsForTest(instructionSet);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

std::vector<std::string> kernelDisagreements(std::int64_t instructionSet)
{
    selectInstructionSet(instructionSet);
    std::vector<std::string> disagreements;
    std::mt19937_64 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
    for (const KernelDiet diet : {KernelDiet::Ordinary, KernelDiet::AnyBits}) {
        const std::string label = diet == KernelDiet::Ordinary ? "ordinary" : "any bits,";
        std::vector<std::pair<DType, KernelInput>> inputs;
        for (int type = static_cast<int>(DType::Bool); type <= static_cast<int>(DType::Float64); ++type)
            inputs.emplace_back(static_cast<DType>(type), randomElements(static_cast<DType>(type), diet, random));
        for (const auto &[targetType, target] : inputs) {
            const KernelInput near = perturbedElements(target, targetType, random);
            for (const auto &[benchType, bench] : inputs) {
                const Elements other = {benchType, benchType == targetType ? near.data() : bench.data()};
                const bool areCommon
                    = benchType == targetType || (fitsFloat(targetType) && benchType >= DType::Float16);
                checkKernel(label, {targetType, target.data()}, other, areCommon ? kernelInputLength : 83, {},
                            disagreements);
                checkKernel(label + " masked", {targetType, target.data()}, other, areCommon ? 531 : 83, {-1, -2},
                            disagreements);
            }
            for (const FillLimits fill : {FillLimits(), FillLimits{-1, -2}, FillLimits{-1e7, -1e7}})
                checkKernel(label + " identical", {targetType, target.data()}, {targetType, target.data()},
                            kernelInputLength, fill, disagreements);
            checkWidening({targetType, target.data()}, disagreements);
            for (std::size_t count = 0; count < 20; ++count)
                checkKernel(label + " short", Elements{targetType, target.data()}.from(1),
                            Elements{targetType, near.data()}.from(1), count, {}, disagreements);
        }
    }
    checkEveryHalf(disagreements);
    selectInstructionSet(0);
    return disagreements;
}

} // namespace driftscope::test
