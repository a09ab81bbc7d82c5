// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/SimulatedShapes.h"

#include "tests/benchmarks/commands/SimulatedTensor.h"

#include <cstdint>

namespace driftscope::bench {
namespace {

using test::Call;
using test::DumpWriter;
using test::Item;

constexpr double shapeRoundingError = 1e-6;
constexpr double shapeFaultError = 0.05;

/// The tensor number @p index of the series @p series. Only the target has @p error.
Item makeSummary(int series, int index, bool isTarget, double error = shapeRoundingError)
{
    const std::uint64_t seed = static_cast<std::uint64_t>(series) << 24U | static_cast<std::uint64_t>(index);
    return SimulatedTensor{{64, 64}, seed, isTarget ? error : 0}.summary();
}

std::vector<Item> makeSummaries(int series, int count, bool isTarget, double error = shapeRoundingError)
{
    std::vector<Item> tensors;
    tensors.reserve(count);
    for (int index = 0; index < count; ++index)
        tensors.push_back(makeSummary(series, index, isTarget, error));
    return tensors;
}

/// One call with @p size tensors in each list, all of whose results are wrong.
void writeForeachCall(const std::string &root, int size, bool isTarget)
{
    DumpWriter run;
    run.api("Torch._foreach_add")
        .in({test::getList(makeSummaries(1, size, isTarget)), test::getList(makeSummaries(2, size, isTarget))})
        .out(makeSummaries(3, size, isTarget, shapeFaultError));
    run.write(root);
}

/// A concatenation of @p size wrong tensors, with its backward call. The runs spell it differently.
void writeWideBackwardCall(const std::string &root, int size, bool isTarget)
{
    DumpWriter run;
    const Call &forward = run.api(isTarget ? "Torch.concat" : "Torch.cat")
                              .in({test::getList(makeSummaries(1, size, isTarget, shapeFaultError))})
                              .out({makeSummary(2, 0, isTarget, shapeFaultError)});
    run.backward(forward).in({makeSummary(3, 0, isTarget)}).out(makeSummaries(4, size, isTarget, shapeFaultError));
    run.write(root);
}

/// One module with @p size parameters, their gradients and their update.
void writeManyParameters(const std::string &root, int size, bool isTarget)
{
    const std::vector<Item> weights = makeSummaries(1, size, false);
    const std::vector<Item> gradients = makeSummaries(2, size, isTarget, shapeFaultError);
    DumpWriter run;
    Call &module = run.module("experts", "Experts").in({makeSummary(3, 0, false)}).out({makeSummary(3, 1, isTarget)});
    run.backward(module).in({makeSummary(4, 0, isTarget)}).out({makeSummary(4, 1, isTarget)});
    Call &gradient = run.gradient(module);
    for (int index = 0; index < size; ++index) {
        module.parameter("weight" + std::to_string(index), weights[index]);
        gradient.parameter("weight" + std::to_string(index), gradients[index]);
    }
    run.api("Torch._foreach_add_")
        .in({test::getList(weights), test::getList(gradients)})
        .keyword("alpha", -0.01)
        .out({nullptr})
        .under("optimizer");
    run.write(root);
}

/// @p size nested modules, each with one call. The innermost call is wrong.
void writeDeepHierarchy(const std::string &root, int size, bool isTarget)
{
    const auto getHidden = [&](int depth) {
        return makeSummary(1, depth, isTarget && depth > 0, depth == size ? shapeFaultError : shapeRoundingError);
    };
    DumpWriter run;
    for (int depth = 0; depth < size; ++depth) {
        run.enter("level" + std::to_string(depth), "Level").in({getHidden(depth)}).out({getHidden(size)});
        run.api("Torch.tanh").in({getHidden(depth)}).out({getHidden(depth + 1)});
    }
    for (int depth = 0; depth < size; ++depth)
        run.leave();
    run.write(root);
}

/// @p size calls of one operator in one module. The target makes every hundredth call twice.
void writeRepeatedCalls(const std::string &root, int size, bool isTarget)
{
    DumpWriter run;
    run.enter("cell", "Cell").in({makeSummary(1, 0, false)}).out({makeSummary(1, size, isTarget)});
    for (int index = 0; index < size; ++index) {
        for (int repeat = isTarget && index % 100 == 50 ? 2 : 1; repeat > 0; --repeat) {
            run.api("Torch.tanh")
                .in({makeSummary(1, index, isTarget && index > 0)})
                .out({makeSummary(1, index + 1, isTarget)});
        }
    }
    run.leave();
    run.write(root);
}

/// @p size independent modules of different classes, each with a wrong argument and a wrong result.
void writeManyFindings(const std::string &root, int size, bool isTarget)
{
    DumpWriter run;
    for (int index = 0; index < size; ++index) {
        run.module("branch" + std::to_string(index), "Branch" + std::to_string(index))
            .in({makeSummary(1, index, false)})
            .keyword("scale", isTarget ? index + 2 : 1)
            .out({makeSummary(2, index, isTarget, index % 50 == 0 ? 0.5 : shapeRoundingError)});
    }
    run.write(root);
}

/// @p size steps of one module, whose weight is wrong in the second half.
void writeManySteps(const std::string &root, int size, bool isTarget)
{
    for (int step = 0; step < size; ++step) {
        const double error = step > size / 2 ? shapeFaultError : shapeRoundingError;
        DumpWriter run;
        const Call &module = run.module("fc", "Linear")
                                 .in({makeSummary(1, step, false)})
                                 .parameter("weight", makeSummary(2, step, isTarget, error))
                                 .out({makeSummary(3, step, isTarget, error)});
        run.backward(module).in({makeSummary(4, step, isTarget, error)}).out({makeSummary(5, step, isTarget, error)});
        run.gradient(module).parameter("weight", makeSummary(6, step, isTarget, error));
        run.write(root + "/step" + std::to_string(step) + "/rank0");
    }
}

} // namespace

std::vector<SimulatedShape> getSimulatedShapes()
{
    return {{"foreach", 100'000, writeForeachCall},
            {"wide-backward", 100'000, writeWideBackwardCall},
            {"parameters", 100'000, writeManyParameters},
            {"depth", 100'000, writeDeepHierarchy},
            {"repeated", 100'000, writeRepeatedCalls},
            {"findings", 100'000, writeManyFindings},
            {"steps", 5000, writeManySteps}};
}

} // namespace driftscope::bench
