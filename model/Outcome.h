// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"
#include "model/Evaluation.h"

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace driftscope {

struct Generation;

enum class OutcomeKind : std::uint8_t {
    Loss,
    Output,
    GradientNorm, ///< Of all parameters' gradients together.
    Weights, ///< All parameters together, as the step's forward pass read them.
};

/// The untranslated word in JSON: "gradient_norm".
std::string_view getKeyword(OutcomeKind kind);
TranslatableMessage describe(OutcomeKind kind);

inline constexpr double unknownNumber = std::numeric_limits<double>::quiet_NaN();

/// One result of one step on one rank. Its two values are found by role, so their producers need not be paired.
struct Outcome
{
    OutcomeKind kind = OutcomeKind::Output;
    std::string node; ///< The target's producer. For GradientNorm and Weights, the parameter with the most error.
    std::string benchNode;
    AlignedNodeId pair; ///< Of targetRow.
    AlignedValueId targetRow;
    AlignedValueId benchRow; ///< Equals targetRow if the producers are paired.
    double target = unknownNumber; ///< The value of a scalar, otherwise the L2 norm.
    double bench = unknownNumber;
    double relativeError = unknownNumber; ///< Infinite if only one side is finite; NaN if it was not compared.
    double tolerance = unknownNumber; ///< The largest relativeError of fault-free runs at this precision.
    Agreement agreement = Agreement::Unknown;
    bool isMeasured = false; ///< relativeError comes from elements and not from statistics.
    bool isMedian = false; ///< For GradientNorm: the norms agree, and relativeError is the median parameter's.
    bool isTargetNonFinite = false;
    bool isBenchNonFinite = false;
    /// For an Output with tensors: the share of positions whose argmax over the last axis is equal, 0 to 1.
    std::optional<double> top1Agreement;
    /// For Weights: the median ParameterOutcome::updateError. Set only in a ComparisonReport.
    std::optional<double> updateError;
};

/// One parameter in one step. A number that the dumps do not give is NaN.
struct ParameterOutcome
{
    std::string name; ///< "blocks.0.fc.weight".
    AlignedValueId weightRow; ///< At the first forward call of its module.
    AlignedValueId gradientRow; ///< At its last gradient record.
    DType dtype = DType::Unknown; ///< The less precise of the two weights' types.
    float weightError = unknownError;
    float gradientError = unknownError;
    float targetGradientNorm = unknownError;
    float benchGradientNorm = unknownError;
    /// The relative error of the weight's change since the previous dumped step. Set only in a ComparisonReport.
    float updateError = unknownError;
    /// Elements at fixed indices, from which the next step measures the update. Empty without tensors.
    std::vector<float> targetSample;
    std::vector<float> benchSample;
};

/// The outcomes of one pair of dumps.
struct OutcomeTable
{
    std::vector<Outcome> outcomes; ///< Ordered by kind, then by execution.
    std::vector<ParameterOutcome> parameters; ///< In execution order.
    std::shared_ptr<const Generation> generation; ///< Null unless a run generates tokens; see model/Generation.h.
    DType precision = DType::Unknown; ///< The least precise floating-point type that either run computes in.
    bool isTrained = false; ///< The step follows an optimizer step, which amplifies rounding error.
    /// Both dumps record an optimizer step, and neither its calls nor its hyperparameters could be compared.
    bool hasUncomparedOptimizer = false;

    /// Differ if any outcome differs; Agree if there are outcomes and all of them agree.
    Agreement getAgreement() const;
    /// The largest relativeError of the outcomes; 0 if none was compared.
    double getMaxError() const;
};

/// Two significant digits without an exponent: "0.0031%", "120%".
TranslatableMessage formatPercentage(double fraction);

/// The table behind @p outcomes, or an empty one if it is null.
const OutcomeTable &getOutcomes(const std::shared_ptr<const OutcomeTable> &outcomes);

} // namespace driftscope
