// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

namespace driftscope {

/// How an operator passes error on.
enum class OperatorClass : std::uint8_t {
    Unknown,
    DataMovement, ///< Copies, selects or rearranges elements.
    Lookup, ///< Embedding.
    Add,
    Multiply,
    Divide,
    Root, ///< Square roots, their inverse and logarithms: steep near zero.
    Power,
    Exponential,
    Periodic,
    Activation,
    PiecewiseLinear, ///< Passes an element or not, so its gradient jumps: ReLU, max-pool, clamp.
    Discontinuous, ///< Jumps itself: comparisons, rounding to integers, quantisation.
    IndexSelection, ///< Returns indices: top-k, argmax, sort.
    Contraction, ///< Matrix products and convolutions.
    Sum,
    Average,
    NormReduction, ///< Norms, variances: sums of positive terms.
    Softmax,
    Normalization,
    Attention,
    Loss,
    Collective,
    Receive,
    Allocate, ///< Returns memory that nothing has written.
    LinearAlgebra, ///< Solvers and decompositions, whose error depends on the condition number.
    Special, ///< Other smooth functions: gamma, Bessel and inverse trigonometric functions, cumulative products.
    Recurrent, ///< RNN, LSTM and GRU layers.
    Composite, ///< Several steps of different categories in one kernel: optimizer updates, fused feed-forward layers.
};

} // namespace driftscope
