// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Calibration.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

double computeSampleQuantile(std::vector<float> &samples, double level)
{
    const auto position = samples.begin() + std::lround(level * static_cast<double>(samples.size() - 1));
    std::ranges::nth_element(samples, position);
    return *position;
}

} // namespace

std::vector<NoiseSample> collectNoiseSamples(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                             const Estimation &estimation)
{
    std::vector<NoiseSample> samples;
    for (const AlignedValueId row : input.alignment.rows.ids()) {
        const NormalizedValue &value = normalization.values[row];
        const ValueEstimate &estimate = estimation.values[row];
        const bool isJudged
            = estimate.source == EstimateSource::Profile || estimate.source == EstimateSource::Recomputation;
        if (!isJudged || value.difference != DifferenceKind::Numeric || value.unreliability != Unreliability::None
            || estimate.isExcluded || normalization.relations[input.alignment.rows[row].pair].isIntermediate)
            continue;
        samples.push_back({estimate.key, std::max(0.0F, value.error - estimate.allowance) / estimate.reference,
                           value.hasGain ? estimate.gainStep / estimate.gainReference : 0});
    }
    return samples;
}

NoiseProfile calibrateProfile(NoiseProfile profile, std::span<const NoiseSample> samples)
{
    std::vector<std::vector<float>> errorRatios(NoiseKey::count);
    std::vector<std::vector<float>> gainRatios(NoiseKey::count);
    for (const NoiseSample &sample : samples) {
        errorRatios[sample.key.getIndex()].push_back(sample.errorRatio);
        gainRatios[sample.key.getIndex()].push_back(sample.gainRatio);
    }
    const double level = profile.constants.quantileLevel;
    for (std::size_t index = 0; index < NoiseKey::count; ++index) {
        profile.quantiles[index].reset();
        if (static_cast<double>(errorRatios[index].size()) >= profile.constants.minSampleCount) {
            profile.quantiles[index]
                = NoiseQuantiles{computeSampleQuantile(errorRatios[index], level),
                                 computeSampleQuantile(gainRatios[index], level), errorRatios[index].size()};
        }
    }
    return profile;
}

} // namespace driftscope
