// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/NoiseProfile.h"

#include "base/Diagnostic.h"

#include <algorithm>
#include <iomanip>
#include <locale>
#include <sstream>
#include <utility>

namespace driftscope {
namespace {

constexpr std::array<std::string_view, 11> categoryNames
    = {"copy",          "arithmetic", "activation", "nonlinear",  "contraction", "reduction",
       "normalization", "attention",  "other",      "unrecorded", "substituted"};
constexpr std::array<std::string_view, 3> passNames = {"forward", "backward", "reduced"};
constexpr std::array<std::string_view, 2> precisionNames = {"single", "half"};
constexpr std::array<std::string_view, 2> evidenceNames = {"statistics", "elements"};
constexpr std::array<std::string_view, 5> rangeNames = {"float64", "float32", "float16", "bfloat16", "float8"};

constexpr auto constantMembers = std::to_array<std::pair<std::string_view, double NoiseConstants::*>>({
    {"safety-factor", &NoiseConstants::safetyFactor},
    {"quantile-level", &NoiseConstants::quantileLevel},
    {"min-forward-quantile", &NoiseConstants::minForwardQuantile},
    {"min-backward-quantile", &NoiseConstants::minBackwardQuantile},
    {"min-reduced-quantile", &NoiseConstants::minReducedQuantile},
    {"default-quantile", &NoiseConstants::defaultQuantile},
    {"min-sample-count", &NoiseConstants::minSampleCount},
    {"corroborated-share", &NoiseConstants::corroboratedShare},
    {"level-shift-factor", &NoiseConstants::levelShiftFactor},
    {"downstream-factor", &NoiseConstants::downstreamFactor},
    {"reach-factor", &NoiseConstants::reachFactor},
    {"same-cause-factor", &NoiseConstants::sameCauseFactor},
    {"kernel-roundoffs", &NoiseConstants::kernelRoundoffs},
    {"max-condition-number", &NoiseConstants::maxConditionNumber},
    {"max-independent-count", &NoiseConstants::maxIndependentCount},
    {"possible-flip-count", &NoiseConstants::possibleFlipCount},
    {"likely-flip-count", &NoiseConstants::likelyFlipCount},
    {"routing-allowance", &NoiseConstants::routingAllowance},
    {"after-routing-allowance", &NoiseConstants::afterRoutingAllowance},
    {"baseline-factor", &NoiseConstants::baselineFactor},
    {"hidden-error-share", &NoiseConstants::hiddenErrorShare},
});

/// Reads one word and returns its index in @p names. Sets the stream's failbit and returns 0 for any other word.
template<typename Names, typename Projection = std::identity>
std::size_t readNameIndex(std::istream &fields, const Names &names, Projection projection = {})
{
    std::string word;
    fields >> word;
    const auto found = std::ranges::find(names, std::string_view(word), projection);
    if (found != names.end())
        return static_cast<std::size_t>(found - names.begin());
    fields.setstate(std::ios::failbit);
    return 0;
}

bool parseProfileLine(const std::string &line, NoiseProfile &profile)
{
    std::istringstream fields(line);
    fields.imbue(std::locale::classic());
    std::string keyword;
    if (!(fields >> keyword) || keyword.starts_with('#'))
        return true;
    if (keyword == "constant") {
        const std::size_t index = readNameIndex(fields, constantMembers, [](const auto &entry) { return entry.first; });
        fields >> profile.constants.*constantMembers[index].second;
    } else if (keyword == "range") {
        ErrorRange &range = profile.ranges[readNameIndex(fields, rangeNames)];
        fields >> range.forward >> range.backward >> range.weight >> range.updatedWeight >> range.externalInput;
    } else if (keyword == "quantile") {
        const NoiseKey key{static_cast<NoiseCategory>(readNameIndex(fields, categoryNames)),
                           static_cast<NoisePass>(readNameIndex(fields, passNames)),
                           readNameIndex(fields, precisionNames) == 1, readNameIndex(fields, evidenceNames) == 1};
        NoiseQuantiles &quantiles = profile.quantiles[key.getIndex()].emplace();
        fields >> quantiles.sampleCount >> quantiles.error >> quantiles.gain;
    } else if (keyword == "inert-parameters") {
        for (std::string name; fields >> name;)
            profile.inertParameters.insert(name);
        return true;
    } else {
        return false;
    }
    return !fields.fail();
}

} // namespace

std::size_t NoiseKey::getIndex() const
{
    return (static_cast<std::size_t>(category) * passNames.size() + static_cast<std::size_t>(pass)) * 4
        + (isHalfPrecision ? 2 : 0) + (isMeasured ? 1 : 0);
}

NoiseKey NoiseKey::fromIndex(std::size_t index)
{
    return {static_cast<NoiseCategory>(index / 4 / passNames.size()),
            static_cast<NoisePass>(index / 4 % passNames.size()), index % 4 >= 2, index % 2 == 1};
}

std::string NoiseKey::format() const
{
    std::string text(categoryNames[static_cast<std::size_t>(category)]);
    for (const std::string_view word : {passNames[static_cast<std::size_t>(pass)],
                                        precisionNames[isHalfPrecision ? 1 : 0], evidenceNames[isMeasured ? 1 : 0]})
        text.append(" ").append(word);
    return text;
}

const ErrorRange &NoiseProfile::getRange(double roundoff) const
{
    constexpr std::array<double, 4> maxRoundoffs = {0x1p-40, 0x1p-20, 0x1p-10, 0x1p-7};
    return ranges[static_cast<std::size_t>(std::ranges::lower_bound(maxRoundoffs, roundoff) - maxRoundoffs.begin())];
}

NoiseQuantiles NoiseProfile::getQuantiles(NoiseKey key) const
{
    if (!quantiles[key.getIndex()])
        key.isMeasured = false;
    const NoiseQuantiles found
        = quantiles[key.getIndex()].value_or(NoiseQuantiles{constants.defaultQuantile, constants.defaultQuantile});
    const double minimum = std::array{constants.minForwardQuantile, constants.minBackwardQuantile,
                                      constants.minReducedQuantile}[static_cast<std::size_t>(key.pass)];
    return {std::max(found.error, minimum), std::max(found.gain, minimum), found.sampleCount};
}

NoiseProfile parseNoiseProfile(std::string_view text)
{
    NoiseProfile profile;
    std::istringstream lines{std::string(text)};
    int lineNumber = 1;
    for (std::string line; std::getline(lines, line); ++lineNumber) {
        if (!parseProfileLine(line, profile))
            throw Error({}, TranslatableMessage::tr("Invalid noise profile at line %1.").arg(lineNumber));
    }
    const auto requirePositive = [](std::string_view name, double value) {
        if (value <= 0)
            throw Error({}, TranslatableMessage::tr("The noise profile has no positive value for %1.").arg(name));
    };
    for (const auto &[name, member] : constantMembers)
        requirePositive(name, profile.constants.*member);
    for (std::size_t index = 0; index < rangeNames.size(); ++index)
        requirePositive(rangeNames[index], profile.ranges[index].forward);
    return profile;
}

std::string replaceQuantileLines(std::string_view text, const NoiseProfile &profile)
{
    std::ostringstream result;
    result.imbue(std::locale::classic());
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("quantile "))
            result << line << '\n';
    }
    result << std::fixed << std::setprecision(1);
    for (std::size_t index = 0; index < NoiseKey::count; ++index) {
        if (const std::optional<NoiseQuantiles> &quantiles = profile.quantiles[index]) {
            result << "quantile " << NoiseKey::fromIndex(index).format() << ' ' << quantiles->sampleCount << ' '
                   << quantiles->error << ' ' << quantiles->gain << '\n';
        }
    }
    return std::move(result).str();
}

const NoiseProfile &getDefaultNoiseProfile()
{
    static const NoiseProfile profile = parseNoiseProfile(getNoiseProfileText());
    return profile;
}

NoiseCategory getNoiseCategory(OperatorClass category)
{
    using enum OperatorClass;
    switch (category) {
    case DataMovement:
    case Lookup:
        return NoiseCategory::Copy;
    case Add:
    case Multiply:
    case Power:
        return NoiseCategory::Arithmetic;
    case Activation:
    case PiecewiseLinear:
        return NoiseCategory::Activation;
    case Divide:
    case Root:
    case Exponential:
    case Periodic:
    case Special:
    case Discontinuous:
    case IndexSelection:
        return NoiseCategory::Nonlinear;
    case Contraction:
        return NoiseCategory::Contraction;
    case Sum:
    case Average:
    case NormReduction:
    case Loss:
        return NoiseCategory::Reduction;
    case Normalization:
        return NoiseCategory::Normalization;
    case Softmax:
    case Attention:
        return NoiseCategory::Attention;
    default:
        return NoiseCategory::Other;
    }
}

} // namespace driftscope
