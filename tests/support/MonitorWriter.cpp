// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/MonitorWriter.h"

#include "tests/support/Files.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace driftscope::test {
namespace {

/// From -1 to 1, and the same on every platform.
double getScatter(std::uint64_t key)
{
    key = (key + 1) * 0x9e3779b97f4a7c15;
    key = (key ^ (key >> 29)) * 0xbf58476d1ce4e5b9;
    return static_cast<double>((key ^ (key >> 32)) % 20001) / 10000 - 1;
}

double simulatedNorm(const MonitoredRun &run, const MonitoredRun::NodeLocation &location)
{
    const std::uint64_t key = (location.step * 4096ULL + location.layer) * 16 + location.metric.size();
    const double progress = static_cast<double>(location.step - run.firstStep) / run.stepCount;
    const double rounding = run.rounding.first > 0
        ? run.rounding.first * std::pow(run.rounding.second / run.rounding.first, std::min(2 * progress, 1.0))
        : 0;
    double norm = (10 + location.layer % 7) * (1 + std::min(location.step, 40) / 20.0);
    if (location.metric.contains("grad"))
        norm *= 0.02 * std::exp(0.5 * getScatter(location.step) + 0.2 * getScatter(key)) / (1 + location.step / 100.0);
    return norm * std::exp(rounding * getScatter(~key)) * (run.fault ? run.fault(location) : 1);
}

void appendMonitorRow(std::string &out, const MonitoredRun &run, const MonitoredRun::NodeLocation &location)
{
    const bool isActivation = location.metric.starts_with("actv");
    out.append("0,layers.").append(std::to_string(location.layer)).append(isActivation ? ".output," : ".weight,");
    out.append(std::to_string(location.step)).append(isActivation ? ",0" : "");
    const double norm = simulatedNorm(run, location);
    for (const double number : {norm, -0.1 * norm, 0.12 * norm, 0.001 * norm}) {
        std::array<char, 400> digits;
        const char *end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, 6).ptr;
        out.append(1, ',').append(std::isnan(number) ? "nan" : std::string_view(digits.data(), end));
    }
    out.append(",\"[32, 32]\",").append(run.dtype).append("\n");
}

} // namespace

void MonitoredRun::write(const std::string &directory) const
{
    for (const std::string metric : {"param_origin", "actv", "actv_grad", "grad_reduced"}) {
        for (int first = firstStep; first < firstStep + stepCount; first += stepsPerFile) {
            std::string text = metric.starts_with("actv") ? "vpp_stage,name,step,micro_step" : "vpp_stage,name,step";
            text += ",norm,min,max,mean,shape,dtype\n";
            for (int step = first; step < std::min(first + stepsPerFile, firstStep + stepCount); ++step) {
                for (int layer = 0; layer < layerCount; ++layer)
                    appendMonitorRow(text, *this,
                                     {metric, metric == "actv_grad" ? layerCount - 1 - layer : layer, step});
            }
            std::string path = directory;
            path.append("/").append(metric).append("_").append(std::to_string(first));
            writeFile(path.append("-").append(std::to_string(first + stepsPerFile - 1)).append(".csv"), text);
        }
    }
}

} // namespace driftscope::test
