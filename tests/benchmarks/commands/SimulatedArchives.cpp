// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/SimulatedArchives.h"

#include "tests/benchmarks/commands/SimulatedTensor.h"
#include "tests/benchmarks/commands/ZipWriter.h"
#include "tests/support/Files.h"

#include <nlohmann/json.hpp>

#include <cstdint>
#include <filesystem>

namespace driftscope::bench {
namespace {

std::string formatWeightName(int index)
{
    return "model.layers." + std::to_string(index) + ".mlp.down_proj.weight";
}

/// The factor of the weight @p index of @p count.
float getWeightFactor(int index, int count, bool isTarget)
{
    return isTarget && index == count / 2 ? 2 : 1;
}

} // namespace

void writeCheckpoint(const std::string &root, int tensorCount, bool isTarget)
{
    constexpr std::size_t width = 256;
    nlohmann::json header;
    std::string payload;
    for (int index = 0; index < tensorCount; ++index) {
        const std::size_t offset = payload.size();
        for (std::size_t element = 0; element < width * width; ++element) {
            const float value
                = static_cast<float>(uniformFrom(payload.size())) * getWeightFactor(index, tensorCount, isTarget);
            payload.append(reinterpret_cast<const char *>(&value), sizeof value);
        }
        header[formatWeightName(index)]
            = {{"dtype", "F32"}, {"shape", {width, width}}, {"data_offsets", {offset, payload.size()}}};
    }
    const std::string text = header.dump();
    const std::uint64_t size = text.size();
    test::writeFile(root + "/model.safetensors",
                    std::string(reinterpret_cast<const char *>(&size), sizeof size).append(text).append(payload));
}

void writeConfiguration(const std::string &root, int weightCount, bool isTarget)
{
    nlohmann::json weights;
    for (int index = 0; index < weightCount; ++index) {
        const double size = (2 + uniformFrom(index)) * getWeightFactor(index, weightCount, isTarget);
        weights[formatWeightName(index)] = {{"max", size}, {"min", -size}, {"mean", 0.0}, {"norm", 100 * size}};
    }
    std::filesystem::create_directories(root);
    ZipWriter archive(root + "/config.zip");
    archive.openMember("env");
    archive.write(R"({"HCCL_DETERMINISTIC": "true"})");
    archive.openMember("pip");
    archive.write("torch=2.7.1\ntransformers=4.51.0\n");
    archive.openMember("weights/step0/rank0/weight.json");
    archive.write(weights.dump());
}

} // namespace driftscope::bench
