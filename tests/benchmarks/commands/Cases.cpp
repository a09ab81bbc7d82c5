// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/Cases.h"

#include "base/Parallel.h"
#include "tests/benchmarks/commands/SimulatedArchives.h"
#include "tests/benchmarks/commands/SimulatedModels.h"
#include "tests/benchmarks/commands/SimulatedRun.h"
#include "tests/benchmarks/commands/SimulatedShapes.h"
#include "tests/support/Files.h"

namespace driftscope::bench {
namespace {

using Kind = Case::Kind;
using Cases = std::vector<Case>;
using Writer = void (SimulatedRun::*)(const std::string &) const;

Case formatCase(const std::string &format, PeerJob peer = PeerJob::None)
{
    return {format, Kind::Compare, {"--format", format}, peer};
}

Case verdictCase(std::string name, Arguments arguments = {}, Kind kind = Kind::Compare)
{
    arguments.insert(arguments.end(), {"--format", "none"});
    return {std::move(name), kind, std::move(arguments)};
}

Case viewCase(const std::string &view)
{
    return {"window-" + view, Kind::Window, {"--view", view}};
}

Case cancelCase(const std::string &format)
{
    return {"cancel-" + format, Kind::Cancel, {"--format", format}};
}

Cases featureCases()
{
    return {verdictCase("verdict"),
            formatCase("csv"),
            formatCase("xlsx"),
            formatCase("html"),
            formatCase("drift"),
            verdictCase("open-drift", {}, Kind::OpenSaved),
            {"drift-to-csv", Kind::OpenSaved, {"--format", "csv"}},
            verdictCase("rules-exact", {"--rules", "exact"}),
            verdictCase("rules-msprobe", {"--rules", "msprobe"}),
            verdictCase("rules-classic", {"--rules", "msprobe-classic"}),
            verdictCase("noise", {"--noise", "{input}/bench"}),
            verdictCase("next-steps", {"--next-steps"}),
            viewCase("overview"),
            viewCase("tree"),
            viewCase("graph"),
            viewCase("table"),
            {"window-drift", Kind::OpenSavedWindow}};
}

Cases runCases()
{
    return {verdictCase("verdict"),
            formatCase("csv"),
            formatCase("drift"),
            verdictCase("open-drift", {}, Kind::OpenSaved),
            {"merge-parts", Kind::MergeParts, {"--format", "drift"}},
            viewCase("ranks"),
            {"window-drift", Kind::OpenSavedWindow}};
}

class Catalogue
{
public:
    explicit Catalogue(std::uint64_t seed)
        : m_seed(seed)
    {
    }

    /// The bench is @p target without its faults, unless @p adjustBench makes it differ further.
    void add(std::string name, SimulatedRun target, Cases cases, Writer write = &SimulatedRun::write,
             const std::function<void(SimulatedRun &)> &adjustBench = {})
    {
        target.seed = m_seed;
        SimulatedRun bench = target;
        target.isTarget = true;
        bench.isRenamed = bench.hasExtraCalls = false;
        if (adjustBench)
            adjustBench(bench);
        const auto writeBoth = [=](const std::string &directory) {
            parallelInvoke(
                {[&] { (target.*write)(directory + "/target"); }, [&] { (bench.*write)(directory + "/bench"); }});
            test::writeFile(directory + "/layers.yaml", renamingYaml());
        };
        workloads.push_back({suite, std::move(name), writeBoth, std::move(cases)});
    }

    void addSized(std::string name, int size, void (*write)(const std::string &, int, bool), Cases cases)
    {
        const auto writeBoth = [=](const std::string &directory) {
            parallelInvoke(
                {[&] { write(directory + "/target", size, true); }, [&] { write(directory + "/bench", size, false); }});
        };
        workloads.push_back({suite, std::move(name), writeBoth, std::move(cases)});
    }

    std::string suite;
    std::vector<Workload> workloads;

private:
    std::uint64_t m_seed;
};

SimulatedRun tensorRun(int nodeCount, std::int64_t width, DType dtype = DType::Float32)
{
    return {.nodeCount = nodeCount, .width = width, .dtype = dtype, .savesTensors = true};
}

void addFeatures(Catalogue &catalogue, const std::string &size, int nodeCount)
{
    catalogue.add("features-" + size, {.nodeCount = nodeCount}, featureCases());
    catalogue.add("renamed-" + size, {.nodeCount = nodeCount, .isRenamed = true, .hasExtraCalls = true},
                  {verdictCase("automatic"), verdictCase("mapping", {"-lm", "{input}/layers.yaml"}), viewCase("tree")});
    catalogue.add("calls-only-" + size, {.nodeCount = nodeCount, .hasExtraCalls = true, .hasModules = false},
                  {verdictCase("verdict"), viewCase("graph")});
    catalogue.add("overflow-" + size, {.nodeCount = nodeCount, .overflows = true},
                  {verdictCase("both-runs"), verdictCase("one-run", {}, Kind::SingleRun)});
    catalogue.add("pipelined-" + size, {.nodeCount = nodeCount / 4, .ranks = 4, .isPipelined = true},
                  {verdictCase("merge-ranks"), viewCase("tree")}, &SimulatedRun::write, [&](SimulatedRun &bench) {
                      bench.nodeCount = nodeCount;
                      bench.ranks = 1;
                  });
}

/// @p scale is 1 for the small inputs and 10 for the large ones.
void addAnalyses(Catalogue &catalogue, const std::string &size, int scale)
{
    const Case window = {"window", Kind::Window};
    const Cases bothPrograms = {verdictCase("verdict"), formatCase("html"), window};
    catalogue.addSized("training-" + size, 10 * scale, writeTraining,
                       {verdictCase("verdict"),
                        formatCase("html"),
                        window,
                        verdictCase("one-run", {}, Kind::SingleRun),
                        {"window-one-run", Kind::WindowCommand, {"{input}/target"}},
                        {"precheck",
                         Kind::CliCommand,
                         {"acc_check", "-api_info", "{input}/target/step1/rank0/dump.json", "-o", "{output}"}}});
    catalogue.addSized("fused-" + size, 300 * scale, writeFusedLayers, bothPrograms);
    catalogue.addSized("generation-" + size, 50 * scale, writeGeneration, bothPrograms);
    catalogue.addSized("batching-" + size, 8 * scale, writeBatching, bothPrograms);
    catalogue.addSized("checkpoint-" + size, 100 * scale, writeCheckpoint,
                       {verdictCase("verdict"),
                        window,
                        {"config-check",
                         Kind::CliCommand,
                         {"config_check", "-c", "{input}/bench", "{input}/target", "-o", "{output}/result.json"}}});
    const std::string target = "{input}/target/config.zip";
    const std::string bench = "{input}/bench/config.zip";
    catalogue.addSized("configuration-" + size, 2000 * scale, writeConfiguration,
                       {{"config-check", Kind::CliCommand, {"config_check", "-c", bench, target, "-o", "{output}"}},
                        {"window", Kind::WindowCommand, {target, bench}}});
}

void addTensorTypes(Catalogue &catalogue)
{
    const Cases cases = {formatCase("csv", PeerJob::Csv), viewCase("tensor")};
    catalogue.add("bf16", tensorRun(300, 400, DType::BFloat16), cases);
    catalogue.add("fp16", tensorRun(300, 400, DType::Float16), cases);
    catalogue.add("float8", tensorRun(300, 400, DType::Float8E4M3), {formatCase("csv")});
    catalogue.add("bf16-against-fp32", tensorRun(300, 400, DType::BFloat16), cases, &SimulatedRun::write,
                  [](SimulatedRun &bench) { bench.dtype = DType::Float32; });
}

} // namespace

std::vector<Case> generalCases()
{
    return {formatCase("csv", PeerJob::Csv),
            formatCase("xlsx", PeerJob::Xlsx),
            {"window", Kind::Window, {}, PeerJob::Graph}};
}

std::vector<Workload> simulatedWorkloads(std::uint64_t seed, int nodeCount)
{
    Catalogue catalogue(seed);
    catalogue.suite = "main";
    catalogue.add("small-statistics", {.nodeCount = 1120}, {formatCase("csv", PeerJob::Csv)});
    catalogue.add("large-statistics", {.nodeCount = 22'400}, generalCases());
    catalogue.add("fp32", tensorRun(336, 572),
                  {formatCase("csv", PeerJob::Csv), {"cold", Kind::Cold, {"--format", "csv"}}});

    catalogue.suite = "width";
    addFeatures(catalogue, "small", 2240);
    addFeatures(catalogue, "large", 44'800);
    addAnalyses(catalogue, "small", 1);
    addAnalyses(catalogue, "large", 10);
    addTensorTypes(catalogue);
    catalogue.add("monitor", {.nodeCount = 500, .steps = 10'000},
                  {verdictCase("both-runs"), verdictCase("one-run", {}, Kind::SingleRun), {"window", Kind::Window}},
                  &SimulatedRun::writeMonitor);

    catalogue.suite = "scale";
    const Cases growing = {verdictCase("verdict"), formatCase("csv"), formatCase("xlsx"), viewCase("tree")};
    catalogue.add("nodes-5k", {.nodeCount = 4480}, growing);
    catalogue.add("nodes-50k", {.nodeCount = 49'280}, growing);
    Cases largest = growing;
    largest.insert(largest.end(),
                   {formatCase("drift"), cancelCase("csv"), cancelCase("xlsx"), cancelCase("html,drift")});
    catalogue.add("nodes-500k", {.nodeCount = 501'760}, largest);
    catalogue.add("files-10k", tensorRun(4480, 4), {formatCase("csv")});
    catalogue.add("files-100k", tensorRun(44'800, 4), {formatCase("csv"), {"cold", Kind::Cold, {"--format", "csv"}}});
    catalogue.add("tensor-400MB", tensorRun(1, 10'500), {formatCase("csv")}, &SimulatedRun::writeOneTensor);
    catalogue.add("tensor-4GB", tensorRun(1, 33'200), {formatCase("csv"), cancelCase("csv")},
                  &SimulatedRun::writeOneTensor);
    catalogue.add("ranks-8x4", {.nodeCount = 2240, .steps = 4, .ranks = 8}, runCases());
    catalogue.add("ranks-64x4", {.nodeCount = 2240, .steps = 4, .ranks = 64}, runCases());

    catalogue.suite = "growth";
    for (const SimulatedShape &shape : getSimulatedShapes()) {
        for (const int size : {shape.maxSize / 10, shape.maxSize}) {
            catalogue.addSized(std::string(shape.name) + '-' + std::to_string(size), size, shape.write,
                               {verdictCase("verdict"), formatCase("csv"), formatCase("html"), viewCase("tree"),
                                viewCase("graph"), cancelCase("csv")});
        }
    }

    catalogue.suite = "sized";
    catalogue.add("statistics", {.nodeCount = nodeCount}, generalCases());
    return std::move(catalogue.workloads);
}

} // namespace driftscope::bench
