// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/SimulatedRun.h"

#include "tests/benchmarks/commands/SimulatedTensor.h"
#include "tests/support/Files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <ranges>
#include <utility>

namespace driftscope::bench {
namespace {

using test::Call;
using Tensor = SimulatedTensor;
using Tensors = std::vector<Tensor>;

constexpr int nodesPerLayer = 56;
constexpr int maxLayers = 80;
constexpr double faultSize = 0.01;

/// Writes the dump of one step and rank.
class Trainer
{
public:
    Trainer(const SimulatedRun &run, int step, int rank, std::string directory)
        : m_run(run)
        , m_rank(rank)
        , m_directory(std::move(directory))
        , m_batch(run.seed * 1'000'003 + step * 1009 + (run.isPipelined ? 0 : rank))
        , m_isFaulty(run.isTarget && step == run.steps - 1 && (run.isPipelined || rank == run.ranks / 2))
        , m_writer({.task = run.savesTensors ? "tensor" : "statistics", .level = run.hasModules ? "mix" : "L1"})
    {
    }

    void write()
    {
        if (m_run.savesTensors)
            std::filesystem::create_directories(m_directory + "/dump_tensor_data");
        const int stages = m_run.isPipelined ? m_run.ranks : 1;
        const int layerCalls = std::max(1, m_run.nodeCount * stages / nodesPerLayer);
        const int microSteps = (layerCalls + maxLayers - 1) / maxLayers;
        m_layerCount = layerCalls / microSteps;
        const int stage = m_run.isPipelined ? m_rank : 0;
        for (m_microStep = 0; m_microStep < microSteps; ++m_microStep)
            microStep(m_layerCount * stage / stages, m_layerCount * (stage + 1) / stages);
        if (m_run.ranks > 1 && !m_run.isPipelined) {
            test::Dimensions group(m_run.ranks);
            std::iota(group.begin(), group.end(), 0);
            const Tensor sum = {square(), m_batch - m_rank, m_run.isTarget ? rounding() : 0, m_run.dtype};
            m_writer.api("Distributed.all_reduce")
                .in(record({m_gradient}))
                .keyword("group", test::processGroup(group))
                .out(record({sum}));
        }
        m_writer.write(m_directory);
    }

private:
    /// What the backward pass needs of a forward call. An entry without a call stands where a module began.
    struct Taped
    {
        Call *call = nullptr;
        bool isModule = false;
        bool hasWeight = false;
        std::size_t inputCount = 0;
    };

    test::Dimensions square() const { return {m_run.width, m_run.width}; }
    double rounding() const { return std::min(1e-6, 2 * getTraits(m_run.dtype).unitRoundoff); }
    std::string named(const char *plain, const char *renamed) const { return m_run.isRenamed ? renamed : plain; }

    /// Tensors are numbered within their layer, so that a stage makes the same ones as the whole model.
    void startLayer(int layer, int pass)
    {
        m_layer = layer;
        m_nextSeed = ((m_batch * 4096 + m_microStep) * 256 + layer * 2 + pass) * 64;
        const bool isAfterFault = pass == 1 || layer > m_layerCount / 2;
        m_error = m_isFaulty && isAfterFault ? faultError() : (m_run.isTarget ? rounding() : 0);
    }

    double faultError() const
    {
        return m_run.overflows ? NAN : std::max(faultSize, 64 * getTraits(m_run.dtype).unitRoundoff) / 2;
    }
    Tensor fresh() { return {square(), ++m_nextSeed, m_error, m_run.dtype}; }

    /// The last tensor of a layer's pass, which the next layer takes in.
    Tensor boundary(int layer, int pass)
    {
        startLayer(layer + (pass == 0 ? 1 : 0), pass);
        m_nextSeed += 62;
        return fresh();
    }

    std::vector<test::Item> record(const Tensors &tensors)
    {
        std::vector<test::Item> items;
        for (const Tensor &tensor : tensors) {
            items.push_back(m_run.savesTensors
                                ? tensor.save(m_directory + "/dump_tensor_data", std::to_string(m_fileCount++) + ".pt")
                                : tensor.summary());
        }
        return items;
    }

    void addStack(Call &call, const std::string &code)
    {
        const auto line = static_cast<int>(std::hash<std::string>()(code) % 400);
        call.at("/home/user/train/model.py", line, "hidden = " + code + "(hidden)");
        for (int depth = 0; depth < 8; ++depth) {
            call.at("/opt/venv/lib/python3.11/site-packages/torch/nn/modules/module.py", 1751 + depth,
                    "return forward_call(*args, **kwargs)", "_call_impl");
        }
        call.at("/home/user/train/train.py", 26, "loss = model(tokens)", "main");
    }

    Tensor api(const std::string &name, const Tensors &inputs, std::optional<Tensor> result = {})
    {
        Tensor output = result ? *result : fresh();
        Call &call = m_writer.api(name).in(record(inputs)).out(record({output}));
        addStack(call, name);
        m_tape.push_back({&call, false, false, inputs.size()});
        return output;
    }

    template<typename Body>
    Tensor module(const std::string &path, const std::string &className, const Tensor &input, const Body &body)
    {
        Call &call = m_writer.enter(path, className).in(record({input}));
        addStack(call, className);
        m_tape.emplace_back();
        Tensor output = body(call);
        m_writer.leave().out(record({output}));
        m_tape.push_back({&call, true, className == "Linear" || className == "LayerNorm", 1});
        return output;
    }

    Tensor weighted(const std::string &path, const std::string &className, const Tensor &input)
    {
        const Tensor weight = {square(), m_run.seed + m_layer * 64 + m_nextSeed % 64, 0, m_run.dtype};
        return module(path, className, input, [&](Call &call) {
            call.parameter("weight", record({weight}).front());
            return api(className == "Linear" ? "Functional.linear" : "Functional.layer_norm", {input, weight});
        });
    }

    Tensor attention(const std::string &path, const Tensor &input)
    {
        return module(path, "Attention", input, [&](Call &) {
            const Tensor query = weighted(path + ".q", "Linear", input);
            const Tensor key = weighted(path + ".k", "Linear", input);
            const Tensor value = weighted(path + ".v", "Linear", input);
            const Tensor scores = api("Functional.softmax", {api("Torch.matmul", {query, key})});
            return weighted(path + named(".out", ".dense"), "Linear", api("Torch.matmul", {scores, value}));
        });
    }

    Tensor layer(int index, const Tensor &input)
    {
        const Tensor result = boundary(index, 0);
        startLayer(index, 0);
        const std::string path
            = named("layers.", "blocks.") + std::to_string(m_run.isPipelined ? m_localLayer++ : index);
        return module(path, "Block", input, [&](Call &) {
            const Tensor normed = weighted(path + ".norm1", "LayerNorm", input);
            Tensor hidden = api("Tensor.__add__", {input, attention(path + named(".attn", ".mixer"), normed)});
            if (m_run.hasExtraCalls && uniformFrom(m_nextSeed) > 0.5) {
                api("Torch.clone", {hidden}, hidden);
                m_tape.pop_back();
            }
            const Tensor wide = weighted(path + ".up", "Linear", weighted(path + ".norm2", "LayerNorm", hidden));
            if (m_isFaulty && index == m_layerCount / 2)
                m_error = faultError();
            const Tensor narrow = weighted(path + ".down", "Linear", api("Functional.gelu", {wide}));
            return api("Tensor.__add__", {hidden, narrow}, result);
        });
    }

    void differentiate(const std::vector<Taped> &tape)
    {
        std::vector<const Taped *> open;
        for (const Taped &entry : std::views::reverse(tape)) {
            if (entry.isModule) {
                m_writer.enterBackward(*entry.call).in(record({m_gradient}));
                open.push_back(&entry);
            } else if (entry.call) {
                Tensors gradients(entry.inputCount);
                std::ranges::generate(gradients, [&] { return fresh(); });
                m_writer.backward(*entry.call).in(record({m_gradient})).out(record(gradients));
                m_gradient = gradients.front();
                m_weightGradient = gradients.back();
            } else {
                m_writer.leave().out(record({m_gradient}));
                if (open.back()->hasWeight)
                    m_writer.gradient(*open.back()->call).parameter("weight", record({m_weightGradient}).front());
                open.pop_back();
            }
        }
    }

    void microStep(int firstLayer, int lastLayer)
    {
        m_localLayer = 0;
        Tensor hidden = boundary(firstLayer - 1, 0);
        if (firstLayer == 0)
            hidden.error = 0;
        else
            m_writer.api("Distributed.recv").in(record({hidden})).keyword("src", m_rank - 1).out(record({hidden}));
        std::vector<std::vector<Taped>> tapes;
        for (int index = firstLayer; index < lastLayer; ++index) {
            hidden = layer(index, hidden);
            tapes.push_back(std::exchange(m_tape, {}));
        }
        if (lastLayer < m_layerCount)
            m_writer.api("Distributed.send").in(record({hidden})).keyword("dst", m_rank + 1);
        for (int index = lastLayer; index-- > firstLayer;) {
            m_gradient = boundary(index, 1);
            startLayer(index, 1);
            differentiate(tapes[index - firstLayer]);
        }
    }

    const SimulatedRun &m_run;
    int m_rank;
    std::string m_directory;
    std::uint64_t m_batch;
    bool m_isFaulty;
    test::DumpWriter m_writer;
    std::vector<Taped> m_tape;
    Tensor m_gradient;
    Tensor m_weightGradient;
    std::uint64_t m_nextSeed = 0;
    double m_error = 0;
    int m_layerCount = 0;
    int m_layer = 0;
    int m_localLayer = 0;
    int m_microStep = 0;
    int m_fileCount = 0;
};

} // namespace

void SimulatedRun::write(const std::string &root) const
{
    for (int step = 0; step < steps; ++step) {
        for (int rank = 0; rank < ranks; ++rank)
            Trainer(*this, step, rank, root + "/step" + std::to_string(step) + "/rank" + std::to_string(rank)).write();
    }
}

void SimulatedRun::writeOneTensor(const std::string &root) const
{
    const std::string directory = root + "/step0/rank0";
    std::filesystem::create_directories(directory + "/dump_tensor_data");
    const Tensor tensor = {{width, width}, seed, isTarget ? faultSize : 0, dtype};
    test::DumpWriter writer({.task = "tensor"});
    writer.api("Functional.softmax").out({tensor.save(directory + "/dump_tensor_data", "0.pt")});
    writer.write(directory);
}

void SimulatedRun::writeMonitor(const std::string &root) const
{
    constexpr int stepsPerFile = 100;
    for (int first = 0; first < steps; first += stepsPerFile) {
        const int last = std::min(first + stepsPerFile, steps) - 1;
        std::string text = "vpp_stage,name,step,norm,min,max,mean\n";
        for (int step = first; step <= last; ++step) {
            for (int index = 0; index < nodeCount; ++index) {
                const bool hasParted = isTarget && step > steps / 2 && index >= nodeCount / 2;
                const double size
                    = (1 + uniformFrom((seed * steps + step) * nodeCount + index) / 8) * (hasParted ? 2 : 1);
                text += "0,layers." + std::to_string(index) + ".weight," + std::to_string(step);
                for (const double typical : {5.0, -0.25, 0.25, 0.01})
                    text += ',' + std::to_string(size * typical);
                text += '\n';
            }
        }
        test::writeFile(root + "/Jan01_00-00-00-rank0-0a1b2c3d/grad_reduced_" + std::to_string(first) + '-'
                            + std::to_string(last) + ".csv",
                        text);
    }
}

std::string renamingYaml()
{
    return "TopLayer:\n  blocks: layers\nBlock:\n  mixer: attn\nAttention:\n  dense: out\n";
}

} // namespace driftscope::bench
