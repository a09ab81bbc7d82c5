// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"

#include <span>
#include <vector>

namespace driftscope {

/// The errors of one row of a fault-free pair, as multiples of their references.
struct NoiseSample
{
    NoiseKey key;
    float errorRatio = 0;
    float gainRatio = 0;
};

/// The rows that differ and that the profile evaluates. Identical rows are omitted, since two devices seldom have any.
std::vector<NoiseSample> collectNoiseSamples(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                             const Estimation &estimation);

/// @p profile with the quantiles of @p samples in place of its own.
NoiseProfile calibrateProfile(NoiseProfile profile, std::span<const NoiseSample> samples);

} // namespace driftscope
