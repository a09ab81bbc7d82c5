// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/OutcomeRanges.h"

#include <locale>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace driftscope {
namespace {

using RangeTable = std::map<std::pair<std::string, std::string>, OutcomeRanges>;

RangeTable parseRanges()
{
    RangeTable table;
    std::istringstream lines{std::string(getOutcomeRangesText())};
    for (std::string line; std::getline(lines, line);) {
        if (line.empty() || line.starts_with('#'))
            continue;
        std::istringstream fields(line);
        fields.imbue(std::locale::classic());
        std::pair<std::string, std::string> key;
        OutcomeRanges ranges;
        if (!(fields >> key.first >> key.second >> ranges.loss >> ranges.output >> ranges.gradientNorm
              >> ranges.medianGradient >> ranges.weights >> ranges.updateGain >> ranges.updateError))
            throw std::logic_error("Invalid line in outcome-ranges.txt: " + line);
        table.emplace(std::move(key), ranges);
    }
    return table;
}

std::string getPrecisionName(DType precision)
{
    const DTypeTraits &traits = getTraits(precision);
    if (precision == DType::Float16 || precision == DType::BFloat16)
        return std::string(traits.name);
    return traits.bytes == 1 ? "float8" : "float32";
}

} // namespace

const OutcomeRanges &getOutcomeRanges(DType precision, bool isTrained)
{
    static const RangeTable table = parseRanges();
    return table.at({getPrecisionName(precision), isTrained ? "trained" : "initial"});
}

} // namespace driftscope
