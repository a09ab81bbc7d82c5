// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"
#include "compare/inspect/InspectedTensors.h"
#include "tests/support/DumpWriter.h"

#include <QTemporaryDir>

namespace driftscope::test {

using Numbers = std::vector<double>;

template<typename Element>
std::string getBytes(const std::vector<Element> &elements)
{
    return {reinterpret_cast<const char *>(elements.data()), elements.size() * sizeof(Element)};
}

/// A .npy file of NumPy's type @p code, such as "<f4". @p shape is the text of a Python tuple.
std::string npyBytes(const std::string &code, const std::string &shape, const std::string &elements,
                     bool isFortran = false);
/// Throws Error.
std::unique_ptr<TensorReader> readerOfFile(std::string bytes);
std::unique_ptr<TensorReader> getReader(const Dimensions &shape, const std::string &code, const std::string &elements);
std::unique_ptr<TensorReader> getReader(const Dimensions &shape, const Numbers &numbers);
Numbers getNumbers(const TensorReader &reader);
Numbers normalNumbers(std::size_t count, unsigned seed);
/// The directory of the files that the real torch.save and numpy.save wrote.
std::string sampleDirectory();

/// Two tensor dumps in a temporary directory.
struct TensorRuns
{
    DumpWriter target{{.task = "tensor"}};
    DumpWriter bench{{.task = "tensor"}};
    QTemporaryDir directory;

    std::string path(const std::string &below) const { return directory.path().toStdString() + '/' + below; }
    ComparisonOptions write() const;
};

} // namespace driftscope::test
