// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/Comparing.h"

namespace driftscope::test {

/// A simulated language model with real arithmetic in its forward pass, written in any of several styles that all
/// compute the same. By default: model.embed_tokens, model.layers.N (input_layernorm, self_attn with q_proj, k_proj,
/// v_proj and o_proj, post_attention_layernorm, mlp with gate_proj, up_proj and down_proj), model.norm and lm_head.
struct Decoder
{
    DumpOptions options;
    int layers = 2;
    int microSteps = 1;
    std::map<std::string, std::string> names; ///< Other names for attributes, classes and operators.
    bool wrapsLayers = false; ///< Each layer sits in a module that only calls it.
    bool fusesProjections = false; ///< qkv_proj and gate_up_proj.
    bool fusesAttention = false; ///< One operator for two.
    bool hidesNorm = false; ///< post_attention_layernorm happens inside a kernel, unrecorded.
    bool flattensBatch = false; ///< [tokens, width] for [1, tokens, width].
    bool hasBackward = false;
    bool recomputes = false; ///< Each layer runs again before its backward pass.
    std::string fault; ///< The default path of a projection whose result is three times too large.

    DumpWriter run() const;
};

/// Attribute and class names that share nothing with Decoder's own.
std::map<std::string, std::string> foreignNames();

/// The names of the nodes with a record that have no partner, the target's first.
QStringList unpairedIn(const Comparison &comparison);

} // namespace driftscope::test
