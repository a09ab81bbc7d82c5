// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Recomputation.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/Comparing.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace driftscope::test {

inline DumpWriter makeTensorRun(const std::string &level = "mix")
{
    return DumpWriter({.task = "tensor", .level = level});
}

inline ComparisonPtr checkSingleRun(Workspace &workspace, const DumpWriter &run, const std::string &name = "run")
{
    return compareDirectories(run.write(workspace.path(name)), {});
}

inline const RecomputedNode &getRecomputedNode(const Comparison &comparison, std::string_view name)
{
    return comparison.recomputation->target.nodes.at(comparison.target().findNode(name).index());
}

/// A copy of @p item whose elements went through @p edit and were rounded again.
inline Item editElements(const Item &item, const std::function<void(std::vector<double> &)> &edit)
{
    std::vector<double> elements = item.values.value();
    edit(elements);
    return tensor(item.shape.value(), std::move(elements), item.dtype);
}

inline Item reshapeItem(const Item &item, Dimensions shape)
{
    return tensor(std::move(shape), item.values.value(), item.dtype);
}

inline Item castItem(const Item &item, DType dtype)
{
    return tensor(item.shape.value(), item.values.value(), dtype);
}

} // namespace driftscope::test
