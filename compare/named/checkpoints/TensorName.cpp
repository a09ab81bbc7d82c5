// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/TensorName.h"

#include "base/TranslatableMessage.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <map>
#include <ranges>
#include <set>

namespace driftscope {
namespace {

std::vector<std::string_view> splitTensorName(std::string_view name)
{
    std::vector<std::string_view> segments;
    for (const auto segment : std::views::split(name, '.'))
        segments.emplace_back(segment);
    return segments;
}

bool isNumericSegment(std::string_view segment)
{
    return !segment.empty() && segment.find_first_not_of("0123456789") == std::string_view::npos;
}

bool isWrapperSegment(std::string_view segment)
{
    static const std::set<std::string_view> wrappers
        = {"model",       "module",    "state_dict",           "model_state_dict",           "base_model",
           "base_layer",  "_orig_mod", "_fsdp_wrapped_module", "_checkpoint_wrapped_module", "language_model",
           "transformer", "decoder",   "local_experts"};
    return wrappers.contains(segment);
}

/// The names of Megatron, Meta's Llama, GPT-2, GPT-NeoX, InternLM and Mixtral.
std::string_view findCanonicalWord(std::string_view word)
{
    static const std::map<std::string_view, std::string_view> words = {
        {"h", "layers"},
        {"layer", "layers"},
        {"blocks", "layers"},
        {"word_embeddings", "embed_tokens"},
        {"tok_embeddings", "embed_tokens"},
        {"wte", "embed_tokens"},
        {"embed_in", "embed_tokens"},
        {"shared", "embed_tokens"},
        {"output_layer", "lm_head"},
        {"embed_out", "lm_head"},
        {"final_layernorm", "norm"},
        {"final_layer_norm", "norm"},
        {"ln_f", "norm"},
        {"self_attention", "self_attn"},
        {"attention", "self_attn"},
        {"attn", "self_attn"},
        {"wq", "q_proj"},
        {"wk", "k_proj"},
        {"wv", "v_proj"},
        {"query", "q_proj"},
        {"key", "k_proj"},
        {"value", "v_proj"},
        {"linear_qkv", "qkv_proj"},
        {"query_key_value", "qkv_proj"},
        {"wqkv", "qkv_proj"},
        {"Wqkv", "qkv_proj"},
        {"qkv", "qkv_proj"},
        {"W_pack", "qkv_proj"},
        {"c_attn", "qkv_proj"},
        {"linear_proj", "o_proj"},
        {"wo", "o_proj"},
        {"out_proj", "o_proj"},
        {"q_layernorm", "q_norm"},
        {"k_layernorm", "k_norm"},
        {"attention_norm", "input_layernorm"},
        {"ln_1", "input_layernorm"},
        {"pre_mlp_layernorm", "post_attention_layernorm"},
        {"ffn_norm", "post_attention_layernorm"},
        {"ln_2", "post_attention_layernorm"},
        {"feed_forward", "mlp"},
        {"block_sparse_moe", "mlp"},
        {"router", "gate"},
        {"shared_expert", "shared_experts"},
        {"w1", "gate_proj"},
        {"w3", "up_proj"},
        {"w2", "down_proj"},
        {"linear_fc1", "gate_up_proj"},
        {"w13", "gate_up_proj"},
        {"linear_fc2", "down_proj"},
        {"gamma", "weight"},
        {"beta", "bias"},
    };
    const auto found = words.find(word);
    return found == words.end() ? word : found->second;
}

} // namespace

bool TensorName::hasWord(std::string_view word) const
{
    return std::ranges::contains(words, word);
}

std::optional<std::size_t> TensorName::findLayerIndex() const
{
    if (indices.empty())
        return std::nullopt;
    const std::string &text = indices.front();
    std::uint32_t layerIndex = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), layerIndex).ec != std::errc())
        return std::nullopt;
    return layerIndex;
}

std::string TensorName::makeKey(std::size_t wordCount) const
{
    std::string key;
    for (const std::string &index : indices)
        key.append(index).append(".");
    for (const std::string &word : words | std::views::drop(words.size() - std::min(wordCount, words.size())))
        key.append("/").append(word);
    return key;
}

TensorName parseTensorName(std::string_view name)
{
    TensorName parsed;
    for (const std::string_view segment : splitTensorName(name)) {
        if (isNumericSegment(segment))
            parsed.indices.emplace_back(segment);
        else if (!isWrapperSegment(segment))
            parsed.words.emplace_back(findCanonicalWord(segment));
    }
    std::vector<std::string> &words = parsed.words;
    // Transformer Engine keeps a norm's parameters in the projection that follows it.
    if (constexpr std::string_view fusedNorm = "layer_norm_"; words.size() > 2 && words.back().starts_with(fusedNorm)) {
        const std::string leaf = words.back().substr(fusedNorm.size());
        const bool precedesAttention = parsed.getModule() == "qkv_proj";
        if (precedesAttention || parsed.getModule() == "gate_up_proj") {
            words.resize(words.size() - 3);
            words.insert(words.end(), {precedesAttention ? "input_layernorm" : "post_attention_layernorm", leaf});
        }
    }
    if (parsed.getLeaf().ends_with("_proj")) // Stacked experts are bare parameters.
        words.emplace_back("weight");
    if (words.size() == 2 && words.front() == "output" && parsed.indices.empty())
        words.front() = "lm_head";
    return parsed;
}

bool isTrainingState(std::string_view name)
{
    constexpr std::array<std::string_view, 6> prefixes
        = {"opt_param_scheduler", "lr_scheduler", "scheduler", "rng", "scaler", "rerun_state"};
    const std::string_view root = name.substr(0, name.find('.'));
    if (root == "optim" || root.starts_with("optimizer") || root.starts_with("optim_state"))
        return true; // Its states may be named after their parameters.
    return !isParameterName(name)
        && (root.ends_with("rng_state")
            || std::ranges::any_of(prefixes, [&](std::string_view prefix) { return root.starts_with(prefix); }));
}

bool isDerivedBuffer(std::string_view name, std::size_t axisCount)
{
    constexpr std::array<std::string_view, 7> suffixes = {
        "inv_freq", "rope.freqs", ".position_ids", ".masked_bias", "cos_cached", "sin_cached", ".num_batches_tracked"};
    const bool isCausalMask = axisCount == 4 && (name.ends_with(".attn.bias") || name.ends_with(".attention.bias"));
    return isCausalMask || name.contains("_extra_state")
        || std::ranges::any_of(suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
}

bool isParameterName(std::string_view name)
{
    const std::string_view leaf = name.substr(name.rfind('.') + 1);
    return leaf.ends_with("weight") || leaf.ends_with("bias") || leaf == "gamma" || leaf == "beta" || leaf == "kernel";
}

bool isActivationName(std::string_view name)
{
    static const QRegularExpression pattern(
        QStringLiteral("(^|[^a-z])(in|input|out|output|result|act|activation|hidden|state|feature|logit|logprob|prob|"
                       "score|loss|grad|gradient|forward|backward|fwd|bwd)s?($|[^a-z])"),
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(toQString(name)).hasMatch();
}

std::string replaceIndices(std::string_view name)
{
    std::string pattern;
    for (const std::string_view segment : splitTensorName(name))
        pattern.append(pattern.empty() ? "" : ".").append(isNumericSegment(segment) ? "*" : segment);
    return pattern;
}

} // namespace driftscope
