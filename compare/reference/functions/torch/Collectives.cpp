// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"

#include <string>

namespace driftscope::reference {
namespace {

/// `inputs` holds the tensor of each rank, and `op` names the reduction: "RedOpType.SUM", "sum"...
Tensor reduceRanks(Call &call)
{
    const Tensor ranks = stack(call.getTensors("inputs"), -1);
    std::string operation = call.has("op") ? call.get("op").text : "sum";
    operation.erase(0, operation.rfind('.') + 1);
    for (char &letter : operation)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    if (operation == "max" || operation == "min")
        return (operation == "max" ? amax : amin)(ranks, {-1}, false);
    if (operation == "avg" && isInexact(ranks.dtype()))
        return mean(ranks, {-1});
    Call::require(operation == "sum" || operation == "product" || operation == "prod", "op");
    const Tensor first = padConstant(slice(ranks, -1, 0, 1), -1, 0, ranks.size(-1) - 1);
    return relabelDType(operation == "sum" ? sum(ranks, {-1}) : select(scanLinear(ranks, first), -1, -1),
                        ranks.dtype());
}

/// The part of the reduction, along the first axis, that the group's member `rank` receives.
Tensor reduceAndScatter(Call &call)
{
    const Tensor parts = unflatten(reduceRanks(call), 0, {std::ssize(call.getTensors("inputs")), -1});
    return select(parts, 0, call.getInteger("rank"));
}

} // namespace

void addCollectiveFunctions(FunctionTable &table)
{
    table.add("dist_all_reduce", reduceRanks);
    table.add("dist_reduce", reduceRanks);
    table.add("dist_reduce_scatter", reduceAndScatter);
    table.add("dist_reduce_scatter_tensor", reduceAndScatter);
}

} // namespace driftscope::reference
