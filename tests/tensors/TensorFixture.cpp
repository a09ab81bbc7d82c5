// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/tensors/TensorFixture.h"

#include "compare/metrics/ValueReader.h"
#include "importers/tensors/NpyFile.h"
#include "importers/tensors/StoredTensor.h"
#include "tests/tensors/StoredZip.h"

#include <random>

namespace driftscope::test {

std::string npyBytes(const std::string &code, const std::string &shape, const std::string &elements, bool isFortran)
{
    const std::string header = "{'descr': '" + code + "', 'fortran_order': " + (isFortran ? "True" : "False")
        + ", 'shape': " + shape + ", }\n";
    return std::string(npyMagic) + littleEndianBytes(1, 2) + littleEndianBytes(header.size(), 2) + header + elements;
}

std::unique_ptr<TensorReader> readerOfFile(std::string bytes)
{
    return std::make_unique<StoredTensor>(FileBytes("tensor", std::move(bytes)));
}

std::unique_ptr<TensorReader> getReader(const Dimensions &shape, const std::string &code, const std::string &elements)
{
    std::string tuple = "(";
    for (const std::int64_t length : shape)
        tuple += std::to_string(length) + ",";
    return readerOfFile(npyBytes(code, tuple + ")", elements));
}

std::unique_ptr<TensorReader> getReader(const Dimensions &shape, const Numbers &numbers)
{
    return getReader(shape, "<f8", getBytes(numbers));
}

Numbers getNumbers(const TensorReader &reader)
{
    Numbers numbers(static_cast<std::size_t>(reader.shape().elementCount));
    readAsDoubles(reader, 0, numbers);
    return numbers;
}

Numbers normalNumbers(std::size_t count, unsigned seed)
{
    std::mt19937 random(seed);
    std::normal_distribution normal;
    Numbers numbers(count);
    for (double &number : numbers)
        number = static_cast<float>(normal(random));
    return numbers;
}

std::string sampleDirectory()
{
    return DRIFTSCOPE_SOURCE_DIR "/tests/tensors/samples";
}

ComparisonOptions TensorRuns::write() const
{
    return {.target = target.write(path("target")), .bench = bench.write(path("bench"))};
}

} // namespace driftscope::test
