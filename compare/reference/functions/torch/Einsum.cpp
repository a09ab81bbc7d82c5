// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/torch/Einsum.h"

#include "compare/reference/functions/Call.h"

#include <algorithm>
#include <string>

namespace driftscope::reference {
namespace {

/// Each axis has a label: a letter, or for the axes of an ellipsis, a code that counts from the last of them.
struct LabeledTensor
{
    Tensor tensor;
    std::string labels;
};

std::string makeEllipsisLabels(std::int64_t count)
{
    std::string labels;
    for (; count > 0; --count)
        labels += static_cast<char>(count);
    return labels;
}

std::string parseLabels(std::string term, std::int64_t ellipsisRank)
{
    const std::size_t ellipsis = term.find("...");
    if (ellipsis != std::string::npos)
        term.erase(ellipsis, 3);
    const auto isLetter = [](char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); };
    Call::require(std::all_of(term.begin(), term.end(), isLetter), "equation");
    return ellipsis != std::string::npos ? term.insert(ellipsis, makeEllipsisLabels(ellipsisRank)) : term;
}

LabeledTensor takeRepeatedDiagonals(LabeledTensor operand)
{
    for (std::size_t first = 0; first < operand.labels.size();) {
        const char label = operand.labels[first];
        const std::size_t second = operand.labels.find(label, first + 1);
        if (second == std::string::npos) {
            ++first;
            continue;
        }
        const auto axis = static_cast<int>(first);
        operand.tensor = moveAxis(diagonal(operand.tensor, 0, axis, static_cast<int>(second)), -1, axis);
        operand.labels.erase(second, 1);
    }
    return operand;
}

/// Sums the axes whose labels are not in @p labels, and orders the others as @p labels, adding missing ones at size 1.
Tensor arrangeAxes(const LabeledTensor &operand, const std::string &labels)
{
    Sizes order, shape, summedAxes;
    for (const char label : labels) {
        const std::size_t axis = operand.labels.find(label);
        shape.push_back(axis == std::string::npos ? 1 : operand.tensor.shape()[axis]);
        if (axis != std::string::npos)
            order.push_back(static_cast<int>(axis));
    }
    for (int axis = 0; axis < operand.tensor.rank(); ++axis) {
        if (!labels.contains(operand.labels[axis]))
            summedAxes.push_back(axis);
    }
    const Tensor permuted = permute(operand.tensor, joinSizes(order, summedAxes));
    return reshape(sum(permuted, listAxes(std::ssize(order), permuted.rank())), shape);
}

/// Multiplies two operands and sums the axes whose labels are not in @p keptLabels.
LabeledTensor contractPair(const LabeledTensor &left, const LabeledTensor &right, const std::string &keptLabels)
{
    std::string batch, rows, columns, summed;
    for (const char label : left.labels) {
        if (right.labels.contains(label))
            (keptLabels.contains(label) ? batch : summed) += label;
        else if (keptLabels.contains(label))
            rows += label;
    }
    for (const char label : right.labels) {
        if (!left.labels.contains(label) && keptLabels.contains(label))
            columns += label;
    }
    const Tensor first = arrangeAxes(left, batch + rows + summed),
                 second = arrangeAxes(right, batch + columns + summed);
    const std::int64_t batchRank = std::ssize(batch), summedRank = std::ssize(summed);
    const Sizes rowShape = getSizes(first, batchRank, first.rank() - summedRank);
    const Sizes columnShape = getSizes(second, batchRank, second.rank() - summedRank);
    const Sizes summedShape = broadcastShapes(getSizes(first, first.rank() - summedRank, first.rank()),
                                              getSizes(second, second.rank() - summedRank, second.rank()));
    const auto makeMatrices = [&](const Tensor &operand) {
        const Tensor expanded
            = expand(operand, joinSizes(getSizes(operand, 0, operand.rank() - summedRank), summedShape));
        const Tensor merged = mergeAxesToLast(expanded, listAxes(-summedRank, 0));
        return transpose(mergeAxesToLast(merged, listAxes(batchRank, merged.rank() - 1)));
    };
    const Tensor product = matmul(makeMatrices(first), transpose(makeMatrices(second)));
    return {reshape(product, joinSizes(joinSizes(getSizes(product, 0, batchRank), rowShape), columnShape)),
            batch + rows + columns};
}

Tensor contractTerms(Call &call, const std::vector<LabeledTensor> &terms, const std::string &outputLabels)
{
    LabeledTensor result = terms[0];
    if (terms.size() == 1) { // The last step is a permutation, or a sum of the permuted operand.
        std::string summedLabels = result.labels;
        std::erase_if(summedLabels, [&](char label) { return outputLabels.contains(label); });
        std::sort(summedLabels.begin(), summedLabels.end());
        const std::string labels = outputLabels + summedLabels;
        const Tensor permuted = arrangeAxes({call.markLastStepInput(result.tensor), result.labels}, labels);
        return arrangeAxes({call.markLastStepInput(permuted), labels}, outputLabels);
    }
    for (std::size_t index = 1; index + 1 < terms.size(); ++index) {
        std::string keptLabels = outputLabels;
        for (std::size_t later = index + 1; later < terms.size(); ++later)
            keptLabels += terms[later].labels;
        result = contractPair(result, terms[index], keptLabels);
    }
    const LabeledTensor &last = terms.back();
    const auto isSummed = [&](char label) { return last.labels.contains(label) && !outputLabels.contains(label); };
    if (std::none_of(result.labels.begin(), result.labels.end(), isSummed))
        return call.markLastStepInput(arrangeAxes(result, outputLabels))
            * call.markLastStepInput(arrangeAxes(last, outputLabels));
    return call.markLastStepInput(arrangeAxes(contractPair(result, last, outputLabels), outputLabels));
}

} // namespace

Tensor computeEinsum(Call &call, std::string_view equation, const Tensors &operands)
{
    std::string text(equation);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    std::string inputs = text.substr(0, arrow) + ',';
    Call::require(operands.size() <= 64 && std::count(inputs.begin(), inputs.end(), ',') == std::ssize(operands),
                  "equation");
    std::vector<LabeledTensor> terms;
    std::string allLabels;
    std::int64_t ellipsisRank = 0;
    for (const Tensor &operand : operands) {
        const std::string term = inputs.substr(0, inputs.find(','));
        inputs.erase(0, term.size() + 1);
        const std::int64_t unlabeledRank = operand.rank() - std::ssize(parseLabels(term, 0));
        const std::string labels = parseLabels(term, unlabeledRank);
        Call::require(std::ssize(labels) == operand.rank(), "equation");
        ellipsisRank = std::max(ellipsisRank, unlabeledRank);
        allLabels += labels;
        terms.push_back(takeRepeatedDiagonals({operand, labels}));
    }
    std::string outputLabels = arrow != std::string::npos ? parseLabels(text.substr(arrow + 2), ellipsisRank)
                                                          : makeEllipsisLabels(ellipsisRank);
    for (char label = 'A'; arrow == std::string::npos && label <= 'z'; ++label) {
        if (std::count(allLabels.begin(), allLabels.end(), label) == 1)
            outputLabels += label;
    }
    return contractTerms(call, terms, outputLabels);
}

} // namespace driftscope::reference
