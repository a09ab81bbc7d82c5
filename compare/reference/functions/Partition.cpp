// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "compare/reference/functions/Call.h"
#include "compare/reference/functions/ReferenceFunction.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

/// Splits the tensors of the highest rank, as far as no other tensor varies along the leading axes.
Partition partitionBroadcast(const Arguments &arguments, int trailingAxisCount)
{
    const Sizes *shape = nullptr;
    std::int64_t largestCount = -1;
    for (const auto &[name, value] : arguments) {
        if (value.kind == ArgumentKind::List)
            return {};
        if (value.kind == ArgumentKind::Tensor && name != "out" && value.tensor.elementCount() > largestCount) {
            shape = &value.tensor.shape();
            largestCount = value.tensor.elementCount();
        }
    }
    for (int axisCount = shape != nullptr ? static_cast<int>(shape->size()) - trailingAxisCount : 0; axisCount > 0;
         --axisCount) {
        Partition partition{axisCount};
        bool isValid = true;
        for (const auto &[name, value] : arguments) {
            if (value.kind != ArgumentKind::Tensor || name == "out")
                continue;
            const Sizes &sizes = value.tensor.shape();
            const std::int64_t leadingCount = axisCount - (std::ssize(*shape) - std::ssize(sizes));
            if (sizes.size() == shape->size() && std::equal(sizes.begin(), sizes.begin() + axisCount, shape->begin()))
                partition.argumentNames.push_back(name);
            else if (leadingCount > 0)
                isValid = isValid && leadingCount <= axisCount
                    && std::count(sizes.begin(), sizes.begin() + leadingCount, 1) == leadingCount;
        }
        if (isValid)
            return partition;
    }
    return {};
}

int countLeadingAxes(Independence independence, Call &call)
{
    const int rank = call.get("input").tensor.rank();
    if (independence == Independence::Batch) {
        const Tensor &weight = call.get("weight").tensor;
        return weight.isDefined() && weight.rank() > rank ? 0 : 1;
    }
    if (independence == Independence::Rows) {
        const int normalizedCount = call.has("gamma") ? call.get("gamma").tensor.rank()
                                                      : static_cast<int>(call.getIntegers("normalized_shape").size());
        return rank - std::max(normalizedCount, 1);
    }
    const Sizes axes = call.getIntegers("dim");
    int axisCount = axes.empty() ? 0 : rank;
    for (const std::int64_t axis : axes)
        axisCount = std::min(axisCount, normalizeAxis(axis, rank));
    return axisCount;
}

} // namespace

Partition findPartition(const ReferenceFunction &function, const Arguments &arguments)
{
    try {
        if (function.independence == Independence::None)
            return {};
        if (function.independence == Independence::Elements || function.independence == Independence::Matrices)
            return partitionBroadcast(arguments, function.independence == Independence::Matrices ? 2 : 0);
        const Tensors recordedOutputs;
        Call call(arguments, recordedOutputs);
        const int axisCount = countLeadingAxes(function.independence, call);
        return axisCount > 0 ? Partition{axisCount, {"input"}} : Partition{};
    } catch (const Error &) {
        return {};
    }
}

} // namespace driftscope::reference
