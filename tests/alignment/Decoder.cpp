// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/alignment/Decoder.h"

#include <cmath>
#include <numeric>
#include <ranges>

namespace driftscope::test {
namespace {

constexpr std::int64_t decoderTokens = 6;
constexpr std::int64_t decoderWidth = 8;
constexpr std::int64_t decoderHiddenWidth = 12;

class DecoderRun
{
public:
    explicit DecoderRun(const Decoder &style)
        : m_style(style)
        , m_writer(style.options)
    {
    }

    DumpWriter write() &&
    {
        for (int step = 0; step < m_style.microSteps; ++step) {
            m_tape.clear();
            forward(step);
            if (m_style.hasBackward)
                backward();
        }
        return std::move(m_writer);
    }

private:
    struct Taped
    {
        Call *call = nullptr; ///< Null where a module begins.
        bool isModule = false;
        Item input;
        Item output;
        std::optional<Item> weight;
        std::optional<int> layer;
    };

    std::string named(const std::string &name) const
    {
        const auto found = m_style.names.find(name);
        return found == m_style.names.end() ? name : found->second;
    }

    Item activation(std::vector<double> values) const
    {
        Dimensions shape = {decoderTokens, std::ssize(values) / decoderTokens};
        if (!m_style.flattensBatch)
            shape.insert(shape.begin(), 1);
        return tensor(shape, std::move(values)).requiringGrad(m_style.hasBackward);
    }

    /// The same in every style, because it follows from the default path.
    static Item getWeightAt(const std::string &path, const Dimensions &shape)
    {
        std::vector<double> values = *randomTensor(shape, unsigned(std::hash<std::string>()(path))).values;
        for (double &value : values)
            value /= 3;
        return tensor(shape, std::move(values));
    }

    template<typename Body>
    Item inModule(const std::vector<std::string> &attribute, const std::string &className, const Item &input, Body body)
    {
        const auto outer = std::pair(m_path, m_defaultPath);
        for (const std::string &segment : attribute) {
            m_path += (m_path.empty() ? "" : ".") + named(segment);
            if (!segment.starts_with('_'))
                m_defaultPath += (m_defaultPath.empty() ? "" : ".") + segment;
        }
        m_tape.emplace_back();
        Call &call = noted(m_writer.enter(m_path, named(className)).in({input}));
        std::optional<Item> weight;
        Item output = body(weight);
        if (weight)
            call.parameter("weight", *weight);
        m_writer.leave().out({output});
        m_tape.push_back({&call, true, input, output, weight});
        std::tie(m_path, m_defaultPath) = outer;
        return output;
    }

    Call &noted(Call &call) const { return m_isRecomputing ? call.field("is_recompute", "true") : call; }

    Item call(const std::string &name, const std::vector<Item> &inputs, std::vector<double> values)
    {
        Item output = activation(std::move(values));
        m_tape.push_back({&noted(m_writer.api(named(name)).in(inputs).out({output})), false, inputs.front(), output});
        return output;
    }

    template<typename Operation>
    static std::vector<double> combined(const Item &left, const Item &right, Operation operation)
    {
        std::vector<double> values = *left.values;
        std::transform(values.begin(), values.end(), right.values->begin(), values.begin(), operation);
        return values;
    }

    Item add(const Item &left, const Item &right)
    {
        return call("Tensor.__add__", {left, right}, combined(left, right, std::plus()));
    }

    /// One module for the projections @p parts of the open module, with their outputs side by side.
    std::vector<Item> project(const std::string &attribute, const std::vector<std::string> &parts, std::int64_t width,
                              const Item &input)
    {
        const std::int64_t inner = input.shape->back();
        std::vector<double> weights;
        std::vector<double> whole(decoderTokens * width * parts.size());
        std::vector<Item> outputs;
        for (const std::string &part : parts) {
            const std::string path = m_defaultPath + (m_defaultPath.empty() ? "" : ".") + part;
            const std::vector<double> weight = *getWeightAt(path, {width, inner}).values;
            weights.insert(weights.end(), weight.begin(), weight.end());
            std::vector<double> values(decoderTokens * width);
            for (std::int64_t position = 0; position < std::ssize(values); ++position) {
                const auto row = input.values->begin() + position / width * inner;
                values[position] = (path == m_style.fault ? 3 : 1)
                    * std::inner_product(row, row + inner, weight.begin() + position % width * inner, 0.0);
                whole[(position / width * parts.size() + outputs.size()) * width + position % width] = values[position];
            }
            outputs.push_back(activation(std::move(values)));
        }
        inModule({attribute}, "Linear", input, [&](std::optional<Item> &weight) {
            weight = tensor({width * std::ssize(parts), inner}, weights);
            return call("Functional.linear", {input, *weight}, whole);
        });
        return outputs;
    }

    Item linear(const std::string &attribute, std::int64_t width, const Item &input)
    {
        return project(attribute, {attribute}, width, input).front();
    }

    std::vector<Item> branches(const std::string &fused, const std::vector<std::string> &parts, std::int64_t width,
                               const Item &input)
    {
        if (m_style.fusesProjections)
            return project(fused, parts, width, input);
        std::vector<Item> outputs;
        outputs.reserve(parts.size());
        for (const std::string &part : parts)
            outputs.push_back(linear(part, width, input));
        return outputs;
    }

    Item normalise(const std::string &attribute, const Item &input, bool isHidden = false)
    {
        const Item gain = getWeightAt(m_defaultPath + attribute, {decoderWidth});
        std::vector<double> values = *input.values;
        for (std::size_t position = 0; position < values.size(); ++position) {
            const auto row = input.values->begin() + std::int64_t(position - position % decoderWidth);
            values[position] *= (1 + (*gain.values)[position % decoderWidth])
                / std::sqrt(std::inner_product(row, row + decoderWidth, row, 0.0) / decoderWidth);
        }
        if (isHidden)
            return activation(values);
        return inModule({attribute}, "RMSNorm", input, [&](std::optional<Item> &weight) {
            weight = gain;
            return call("Functional.rms_norm", {input, gain}, values);
        });
    }

    Item attend(const Item &input)
    {
        const std::vector<Item> qkv = branches("qkv_proj", {"q_proj", "k_proj", "v_proj"}, decoderWidth, input);
        const Item scores = activation(combined(qkv[0], qkv[1], std::multiplies()));
        if (!m_style.fusesAttention)
            call("Torch.mul", {qkv[0], qkv[1]}, *scores.values);
        const std::vector<double> mixed = combined(scores, qkv[2], std::minus());
        return linear("o_proj", decoderWidth,
                      m_style.fusesAttention ? call("NPU.fused_mixer", qkv, mixed)
                                             : call("Torch.sub", {scores, qkv[2]}, mixed));
    }

    Item feedForward(const Item &input)
    {
        const std::vector<Item> both = branches("gate_up_proj", {"gate_proj", "up_proj"}, decoderHiddenWidth, input);
        return linear("down_proj", decoderWidth,
                      call("Tensor.__mul__", both, combined(both[0], both[1], std::multiplies())));
    }

    Item layerBody(const Item &input)
    {
        const Item first = normalise("input_layernorm", input);
        const Item middle
            = add(input, inModule({"self_attn"}, "Attention", first, [&](auto &) { return attend(first); }));
        const Item second = normalise("post_attention_layernorm", middle, m_style.hidesNorm);
        return add(middle, inModule({"mlp"}, "MLP", second, [&](auto &) { return feedForward(second); }));
    }

    Item layer(int index, const Item &input)
    {
        const auto body = [&](auto &) { return layerBody(input); };
        const auto wrapped = [&](auto &) { return inModule({"_fsdp_wrapped_module"}, "DecoderLayer", input, body); };
        const std::vector<std::string> attribute = {"layers", std::to_string(index)};
        Item output = m_style.wrapsLayers ? inModule(attribute, "FullyShardedDataParallel", input, wrapped)
                                          : inModule(attribute, "DecoderLayer", input, body);
        m_tape.back().layer = index;
        return output;
    }

    void forward(int step)
    {
        std::vector<double> tokens(decoderTokens);
        std::iota(tokens.begin(), tokens.end(), step);
        const Item ids = tensor({decoderTokens}, tokens, DType::Int64);
        const Item last = inModule({"model"}, "Model", ids, [&](auto &) {
            Item hidden = inModule({"embed_tokens"}, "Embedding", ids, [&](std::optional<Item> &weight) {
                weight = getWeightAt("table", {20, decoderWidth});
                const auto first = weight->values->begin() + step * decoderWidth;
                return call("Functional.embedding", {ids, *weight}, {first, first + decoderTokens * decoderWidth});
            });
            for (int index = 0; index < m_style.layers; ++index)
                hidden = layer(index, hidden);
            return normalise("norm", hidden);
        });
        linear("lm_head", 20, last);
    }

    /// Every gradient is a copy of its tensor, which is enough to tell the calls apart.
    void backward()
    {
        const std::vector<Taped> tape = m_tape;
        for (const Taped &taped : std::views::reverse(tape)) {
            if (taped.layer && m_style.recomputes) {
                m_isRecomputing = true;
                m_path = named("model");
                m_defaultPath = "model";
                layer(*taped.layer, taped.input);
                m_path = m_defaultPath = "";
                m_isRecomputing = false;
            }
            if (taped.call)
                m_writer.enterBackward(*taped.call).in({taped.output}).out({taped.input});
            if (taped.weight)
                m_writer.gradient(*taped.call).parameter("weight", *taped.weight);
            if (!taped.isModule)
                m_writer.leave();
        }
    }

    const Decoder &m_style;
    DumpWriter m_writer;
    std::string m_path;
    std::string m_defaultPath;
    std::vector<Taped> m_tape;
    bool m_isRecomputing = false;
};

} // namespace

DumpWriter Decoder::run() const
{
    return DecoderRun(*this).write();
}

std::map<std::string, std::string> foreignNames()
{
    return {{"model", "net"},         {"embed_tokens", "wte"},
            {"layers", "h"},          {"input_layernorm", "ln_1"},
            {"self_attn", "mixer"},   {"q_proj", "wq"},
            {"k_proj", "wk"},         {"v_proj", "wv"},
            {"o_proj", "wo"},         {"post_attention_layernorm", "ln_2"},
            {"mlp", "ffn"},           {"gate_proj", "w1"},
            {"up_proj", "w3"},        {"down_proj", "w2"},
            {"norm", "ln_f"},         {"lm_head", "output"},
            {"Model", "Net"},         {"DecoderLayer", "Block"},
            {"Attention", "Mixer"},   {"MLP", "FeedForward"},
            {"Linear", "Projection"}, {"RMSNorm", "Scale"}};
}

QStringList unpairedIn(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    QStringList target;
    QStringList bench;
    for (const AlignedNodeId id : alignment.pairs.ids()) {
        if (!alignment.pairs[id].isPaired() && alignment.getPrimaryNode(id).hasRecord) {
            (alignment.pairs[id].target ? target : bench)
                << toQString(alignment.getPrimaryDump(id).getName(alignment.getPrimaryNodeId(id)));
        }
    }
    return target + bench;
}

} // namespace driftscope::test
