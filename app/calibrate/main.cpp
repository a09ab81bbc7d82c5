// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "compare/diagnosis/Calibration.h"
#include "model/Names.h"

#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

using namespace driftscope;

namespace {

constexpr std::string_view usage = R"(Usage: driftscope-calibrate [--rows] PROFILE TARGET BENCH [TARGET BENCH...]

Prints PROFILE with its quantiles recomputed from the given fault-free pairs of dumps.
With --rows, prints the estimate of every differing row instead, as tab-separated values.
)";

void printRows(const DiagnosisInput &input, const NormalizedRuns &normalization, const Estimation &estimation)
{
    const Alignment &alignment = input.alignment;
    for (const AlignedValueId row : alignment.rows.ids()) {
        const NormalizedValue &value = normalization.values[row];
        const ValueEstimate &estimate = estimation.values[row];
        if (!value.differs()
            || (estimate.source != EstimateSource::Profile && estimate.source != EstimateSource::WeightRange))
            continue;
        std::cout << alignment.target->sources.front().file << '\t'
                  << formatRowName(*alignment.target, alignment.rows[row].target) << '\t'
                  << (estimate.source == EstimateSource::Profile ? estimate.key.format() : "weight");
        for (const float number : {value.error, estimate.reference, estimate.allowance, estimate.gainStep,
                                   estimate.gainReference, estimate.cancellation, estimate.excess})
            std::cout << '\t' << number;
        std::cout << '\t'
                  << (estimate.isExcluded          ? "excluded"
                          : estimate.isProvisional ? "provisional"
                                                   : "evaluated")
                  << '\n';
    }
}

void calibrate(std::span<char *const> arguments, bool printsRows)
{
    std::ifstream file(arguments[0]);
    if (!file)
        throw Error(arguments[0], TranslatableMessage::verbatim("Cannot open the profile."));
    const std::string text(std::istreambuf_iterator<char>(file), {});
    const NoiseProfile profile = parseNoiseProfile(text);
    if (printsRows)
        std::cout
            << "dump\trow\tkey\terror\treference\tallowance\tgain_step\tgain_reference\tcancellation\texcess\tstate\n";

    const TaskContext task;
    std::vector<NoiseSample> samples;
    for (std::size_t index = 1; index < arguments.size(); index += 2) {
        const ComparisonPipeline pipeline({.target = arguments[index], .bench = arguments[index + 1]});
        for (std::size_t dumpPairIndex = 0; dumpPairIndex < pipeline.dumpPairs().size(); ++dumpPairIndex) {
            const ComparisonPtr comparison = pipeline.compare(dumpPairIndex);
            const RuleInput ruleInput{*comparison->alignment, *comparison->measurements, pipeline.tensors().get()};
            const EvaluationBuilder builder(RuleSetKind::Rounding, ruleInput, task);
            const DiagnosisInput input(ruleInput, builder, profile, task);
            const NormalizedRuns normalization = normalizeValues(input);
            const Estimation estimation = estimateErrors(input, normalization);
            if (printsRows)
                printRows(input, normalization, estimation);
            samples.append_range(collectNoiseSamples(input, normalization, estimation));
        }
    }
    if (!printsRows)
        std::cout << replaceQuantileLines(text, calibrateProfile(profile, samples));
}

} // namespace

int main(int argumentCount, char **argumentValues)
{
    std::span<char *const> arguments = std::span(argumentValues, static_cast<std::size_t>(argumentCount)).subspan(1);
    const bool printsRows = !arguments.empty() && std::string_view(arguments[0]) == "--rows";
    arguments = arguments.subspan(printsRows ? 1 : 0);
    if (arguments.size() < 3 || arguments.size() % 2 == 0) {
        std::cerr << usage;
        return 2;
    }
    try {
        calibrate(arguments, printsRows);
    } catch (const Error &error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
    return 0;
}
