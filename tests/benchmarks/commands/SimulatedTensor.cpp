// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/SimulatedTensor.h"

#include "model/Shape.h"
#include "tests/benchmarks/commands/ZipWriter.h"
#include "tests/support/DumpFiles.h"

#include <QFloat16>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace driftscope::bench {
namespace {

using namespace std::string_literals;

std::string pickledInteger(std::int64_t number)
{
    return "\x8a\x08" + std::string(reinterpret_cast<const char *>(&number), sizeof(number));
}

std::string pickledText(const std::string &text)
{
    return "X"s + static_cast<char>(text.size()) + "\0\0\0"s + text;
}

std::string pickledTuple(const test::Dimensions &numbers)
{
    std::string tuple = "(";
    for (const std::int64_t number : numbers)
        tuple += pickledInteger(number);
    return tuple + 't';
}

/// Types without a storage class of their own are saved as bytes, by the third version of the call.
std::string getPickle(const test::Dimensions &shape, DType dtype)
{
    const std::map<DType, std::string> classes = {{DType::Float32, "torch\nFloatStorage\n"},
                                                  {DType::Float16, "torch\nHalfStorage\n"},
                                                  {DType::BFloat16, "torch\nBFloat16Storage\n"}};
    const bool hasClass = classes.contains(dtype);
    test::Dimensions strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;)
        strides[axis - 1] = strides[axis] * shape[axis];
    return "\x80\x02"s + "ctorch._utils\n_rebuild_tensor_v" + (hasClass ? "2" : "3") + "\n((" + pickledText("storage")
        + 'c' + (hasClass ? classes.at(dtype) : "torch.storage\nUntypedStorage\n") + pickledText("0")
        + pickledText("cpu") + pickledInteger(makeShape(shape).elementCount) + "tQ" + pickledInteger(0)
        + pickledTuple(shape) + pickledTuple(strides) + "\x89" + "ccollections\nOrderedDict\n)R"
        + (hasClass ? "" : "ctorch\n" + std::string(getTraits(dtype).name) + '\n') + "tR.";
}

/// The element's bits, in the low bytes. Float8 is e4m3, with what would be subnormal flushed to zero.
std::uint32_t encode(float value, DType dtype)
{
    const auto bits = std::bit_cast<std::uint32_t>(value);
    if (dtype == DType::Float32)
        return bits;
    if (dtype == DType::BFloat16)
        return (bits + 0x8000) >> 16;
    if (dtype == DType::Float16)
        return std::bit_cast<std::uint16_t>(qfloat16(value));
    const std::uint32_t magnitude = ((bits & 0x7fffffff) + 0x80000) >> 20;
    return (bits >> 31 << 7) | (magnitude < (121 << 3) ? 0 : magnitude - (120 << 3));
}

} // namespace

double uniformFrom(std::uint64_t seed)
{
    // SplitMix64, which needs no state, so that any element can be made alone.
    seed *= 0x9e3779b97f4a7c15;
    seed = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9;
    seed = (seed ^ (seed >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>(static_cast<std::int64_t>(seed ^ (seed >> 31))) * 0x1p-63;
}

test::Item SimulatedTensor::summary() const
{
    const double count = static_cast<double>(makeShape(shape).elementCount);
    std::uint64_t draw = seed << 32;
    const auto near = [&](double typical) {
        const double exact = typical * (1 + uniformFrom(++draw) / 4);
        return static_cast<double>(static_cast<float>(exact * (1 + error * uniformFrom(++draw))));
    };
    return test::summarized(shape, {near(1), near(-1), near(0.5 / std::sqrt(count)), near(std::sqrt(count / 3))},
                            dtype);
}

test::Item SimulatedTensor::save(const std::string &directory, const std::string &name) const
{
    constexpr std::int64_t blockElements = 1 << 16;
    const Shape whole = makeShape(shape);
    const std::size_t width = getTraits(dtype).bytes;
    ZipWriter archive(directory + '/' + name);
    archive.openMember("tensor/data.pkl");
    archive.write(getPickle(shape, dtype));
    archive.openMember("tensor/byteorder");
    archive.write("little");
    archive.openMember("tensor/data/0", whole.elementCount * width >= 0xffffffff);

    double greatest = -2, least = 2, sum = 0, squares = 0;
    std::string block(std::min(blockElements, whole.elementCount) * width + sizeof(std::uint32_t), '\0');
    for (std::int64_t first = 0; first < whole.elementCount; first += blockElements) {
        const std::int64_t count = std::min(blockElements, whole.elementCount - first);
        for (std::int64_t index = 0; index < count; ++index) {
            const std::uint64_t draw = (seed << 36) + 2 * (first + index);
            const auto value = static_cast<float>(uniformFrom(draw) * (1 + error * uniformFrom(draw + 1)));
            greatest = std::max<double>(greatest, value);
            least = std::min<double>(least, value);
            sum += value;
            squares += static_cast<double>(value) * value;
            const std::uint32_t bits = encode(value, dtype);
            std::memcpy(block.data() + index * width, &bits, sizeof(bits));
        }
        archive.write({block.data(), count * width});
    }
    archive.openMember("tensor/version");
    archive.write("3\n");

    using test::jsonNumber;
    return test::rawJson(
        R"({"type": "torch.Tensor", "dtype": "torch.)" + std::string(getTraits(dtype).name) + R"(", "shape": )"
        + whole.text + R"(, "Max": )" + jsonNumber(greatest) + R"(, "Min": )" + jsonNumber(least) + R"(, "Mean": )"
        + jsonNumber(sum / static_cast<double>(whole.elementCount)) + R"(, "Norm": )" + jsonNumber(std::sqrt(squares))
        + R"(, "requires_grad": true, "data_name": ")" + name + "\"}");
}

} // namespace driftscope::bench
