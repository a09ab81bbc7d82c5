// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorClass.h"
#include "model/DType.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace driftscope {

/// Operators whose fault-free errors have one distribution.
enum class NoiseCategory : std::uint8_t {
    Copy,
    Arithmetic,
    Activation,
    Nonlinear,
    Contraction,
    Reduction,
    Normalization,
    Attention,
    Other, ///< Unknown operators, whole modules and collectives.
    Unrecorded, ///< A value whose producer is not in the dump.
    Substituted, ///< A value that the two runs compute with different calls.
};

enum class NoisePass : std::uint8_t {
    Forward,
    Backward,
    Reduced, ///< The gradient of a parameter or of a broadcast operand: a sum over the batch.
};

/// Selects one line of quantiles.
struct NoiseKey
{
    static constexpr std::size_t count = std::size_t(11) * 3 * 2 * 2;

    NoiseCategory category = NoiseCategory::Other;
    NoisePass pass = NoisePass::Forward;
    bool isHalfPrecision = false; ///< The run computes in 16 bits or fewer.
    bool isMeasured = false; ///< The error comes from elements and not from statistics.

    std::size_t getIndex() const;
    static NoiseKey fromIndex(std::size_t index);
    /// As the profile spells it: "contraction forward half statistics".
    std::string format() const;
};

/// Quantiles of observed error over reference error in fault-free runs.
struct NoiseQuantiles
{
    double error = 0;
    double gain = 0; ///< For the change of the norm ratio across a call.
    std::size_t sampleCount = 0;
};

/// The largest relative errors of fault-free runs that compute in one dtype.
struct ErrorRange
{
    double forward = 0;
    double backward = 0;
    double weight = 0;
    double updatedWeight = 0; ///< After an optimizer step.
    double externalInput = 0; ///< A value from another pipeline stage, or from layers outside the dump.
};

/// resources/noise-profile.txt describes each member.
struct NoiseConstants
{
    double safetyFactor = 0;
    double quantileLevel = 0;
    double minForwardQuantile = 0;
    double minBackwardQuantile = 0;
    double minReducedQuantile = 0;
    double defaultQuantile = 0;
    double minSampleCount = 0;
    double corroboratedShare = 0;
    double levelShiftFactor = 0;
    double downstreamFactor = 0;
    double reachFactor = 0;
    double sameCauseFactor = 0;
    double kernelRoundoffs = 0;
    double maxConditionNumber = 0;
    double maxIndependentCount = 0;
    double possibleFlipCount = 0;
    double likelyFlipCount = 0;
    double routingAllowance = 0;
    double afterRoutingAllowance = 0;
    double baselineFactor = 0;
    double hiddenErrorShare = 0;
};

/// The constants and the calibrated quantiles of the `rounding` rules.
struct NoiseProfile
{
    NoiseConstants constants;
    std::array<ErrorRange, 5> ranges; ///< From float64 to float8.
    std::set<std::string, std::less<>> inertParameters;
    std::array<std::optional<NoiseQuantiles>, NoiseKey::count> quantiles;

    /// The range of the dtype whose unit roundoff is @p roundoff.
    const ErrorRange &getRange(double roundoff) const;
    /// Falls back to the quantiles from statistics, then to the default quantile. Never below the minimum quantile.
    NoiseQuantiles getQuantiles(NoiseKey key) const;
};

/// Throws Error for a malformed line, or if a constant or a range is missing.
NoiseProfile parseNoiseProfile(std::string_view text);

/// @p text with its `quantile` lines replaced by those of @p profile.
std::string replaceQuantileLines(std::string_view text, const NoiseProfile &profile);

/// resources/noise-profile.txt, as compiled into the program.
std::string_view getNoiseProfileText();
const NoiseProfile &getDefaultNoiseProfile();

NoiseCategory getNoiseCategory(OperatorClass category);

} // namespace driftscope
