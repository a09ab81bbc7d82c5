// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace driftscope {

/// A tensor's name in the vocabulary of transformers' Llama, without the segments that only wrap a model.
struct TensorName
{
    std::vector<std::string> words; ///< The last is "weight", "bias" or their like; the one before it, the module.
    std::vector<std::string> indices; ///< Layer and expert numbers.

    std::string_view getLeaf() const { return words.empty() ? std::string_view() : words.back(); }
    std::string_view getModule() const { return words.size() < 2 ? std::string_view() : words[words.size() - 2]; }
    std::optional<std::size_t> findLayerIndex() const;
    bool hasWord(std::string_view word) const;
    /// The indices, and at most the last @p wordCount words.
    std::string makeKey(std::size_t wordCount) const;
};

TensorName parseTensorName(std::string_view name);

/// The state of an optimizer, a scheduler or a random generator, which a training checkpoint has beside its model.
bool isTrainingState(std::string_view name);
/// A buffer that a model computes for itself, and that only some releases save.
bool isDerivedBuffer(std::string_view name, std::size_t axisCount);
/// Whether @p name is that of a model's parameter, and not of an activation.
bool isParameterName(std::string_view name);
/// Whether @p name has a word that marks a computed value, such as "output", "logits" or "grad".
bool isActivationName(std::string_view name);
/// "layers.*.mlp.weight" for "layers.3.mlp.weight".
std::string replaceIndices(std::string_view name);

} // namespace driftscope
