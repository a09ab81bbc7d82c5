// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace driftscope::test {

using Sizes = std::vector<std::int64_t>;

/// Float32 or BFloat16.
struct Array
{
    Sizes shape;
    std::vector<float> elements;
    DType dtype = DType::Float32;

    std::string toBytes() const;
};

using Arrays = std::map<std::string, Array>;
using ZipMembers = std::vector<std::pair<std::string, std::string>>;

Array makeRandomArray(const Sizes &shape, unsigned seed);
Array transposeMatrix(const Array &matrix);
/// Part @p index of @p count equal parts along @p axis.
Array splitArray(const Array &array, std::size_t axis, std::int64_t count, std::int64_t index);
Array concatenateRows(const std::vector<Array> &arrays);
/// Splits axis 0 into order.size() blocks, and takes them in that order.
Array permuteRows(const Array &array, const Sizes &order);

std::string makeZip(const ZipMembers &members, bool isDeflated);
std::string makeSafetensors(const Arrays &arrays);
std::string makeNpy(const Array &array);
std::string makeNpz(const Arrays &arrays, bool isDeflated);
std::string makeAtbTensor(const Array &array, const std::string &reference = {});

// Fragments of a pickle, each of which pushes one object.
std::string pickleString(const std::string &text);
std::string pickleInteger(std::int64_t number);
std::string pickleTuple(const Sizes &numbers);
std::string pickleDictionary(const ZipMembers &entries);
/// An instance of a class that no reader knows.
std::string pickleInstance(const ZipMembers &attributes);

/// Writes what torch.save would.
class TorchWriter
{
public:
    /// A fragment for @p array. Using it twice gives two tensors with one storage.
    std::string pickleTensor(const Array &array);
    std::string pickleTensors(const Arrays &arrays);
    std::string makeFile(const std::string &root) const;
    /// The format from before PyTorch 1.6.
    std::string makeLegacyFile(const std::string &root) const;

private:
    std::vector<Array> m_storages;
};

std::string makeStateDict(const Arrays &arrays);
/// Splits each tensor in two along its last axis, with one .distcp file for each half.
void writeDistributedCheckpoint(const std::string &directory, const Arrays &arrays);

} // namespace driftscope::test
