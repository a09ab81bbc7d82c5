// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"
#include "model/Suppression.h"

#include <QString>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace driftscope::test {

/// A simulated run, with real arithmetic, of three linear layers that AdamW trains on a mean squared error.
struct TrainingRun
{
    enum class Kernel : std::uint8_t { Unrecorded, SingleTensor, Foreach, Fused, Unknown };
    enum class Fault : std::uint8_t {
        None,
        Element, ///< One element of a product has faultSize added to it.
        Argument, ///< A product is multiplied by 1 + faultSize, as the recorded argument says.
        Activation, ///< softsign replaces tanh.
        ExtraCall, ///< An additional call adds faultSize to an activation.
        LossOperator, ///< l1_loss replaces mse_loss.
        Frozen,
        Detached,
        SkippedUpdate,
    };

    /// What one step computed.
    struct StepResult
    {
        double loss = 0;
        double gradientNorm = 0;
    };

    std::string task = "statistics";
    std::string level = "mix";
    int stepCount = 1;
    Kernel kernel = Kernel::Unrecorded;
    double learningRate = 0.01;
    double headLearningRateFactor = 1;
    double beta2 = 0.999;
    double epsilon = 1e-8;
    double weightDecay = 0.01;
    std::optional<double> maxNorm;
    bool isTied = false; ///< The last layer shares the first one's weight; otherwise it starts as a copy.
    bool hasRoundingNoise = false; ///< Initial weights and products are off by about 1 ULP.
    Fault fault = Fault::None;
    int faultyLayer = 0;
    double faultSize = 0;

    /// Writes root/step<S>/rank<rank>.
    std::vector<StepResult> write(const std::string &root, int rank = 0) const;
};

ComparisonReport compareTrainingRuns(const TrainingRun &target, const TrainingRun &bench,
                                     const Suppressions &suppressions = {});

/// "kind step S: summary" of the first finding that counts, or else the verdict.
QString describeConclusion(const ComparisonReport &report);

} // namespace driftscope::test
