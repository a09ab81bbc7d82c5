// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <array>
#include <memory>
#include <optional>

namespace driftscope {

/// What a monitor can record of a tensor. The first four are in the order of Statistic.
enum class Quantity : std::uint8_t { Max, Min, Mean, Norm, Zeros, Nans };
inline constexpr std::size_t quantityCount = 6;

/// Where in a training step a tensor is seen, in the order in which an error spreads.
enum class Phase : std::uint8_t {
    WeightBefore,
    Activation,
    ActivationGradient,
    LocalGradient,
    Communication,
    Gradient,
    OptimizerState,
    WeightAfter,
};

/// One monitored tensor through training. A list is either empty or as long as TimeSeriesTable::steps.
struct TimeSeries
{
    Phase phase = Phase::Gradient;
    std::vector<std::uint8_t> isRecorded; ///< Never empty.
    std::array<std::vector<float>, quantityCount> quantities; ///< Over all micro-batches of a step.
    std::vector<std::uint32_t> checksums;

    const std::vector<float> &of(Quantity quantity) const { return quantities[static_cast<std::size_t>(quantity)]; }
};

/// What a training monitor or a gradient probe recorded on one rank.
struct TimeSeriesTable
{
    std::vector<std::int32_t> steps; ///< Ascending.
    Table<ValueId, TimeSeries> tracks; ///< One for each value of the catalog: the Dump that names the tensors.
    double resolution = 0; ///< The collector rounded its numbers to multiples of this.

    std::optional<std::size_t> indexOf(std::int32_t step) const;
};

/// The time series of both sides of a comparison, indexed by the values of Alignment::target and Alignment::bench.
struct TimeSeriesPair
{
    std::shared_ptr<const TimeSeriesTable> target; ///< Never null.
    std::shared_ptr<const TimeSeriesTable> bench; ///< Null when a single run is shown.
};

} // namespace driftscope
