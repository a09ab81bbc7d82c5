// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <map>
#include <string>

namespace driftscope {

/// The files of the matrices that make a tensor left × tensor × right. Either may be empty.
struct MatrixTransform
{
    std::string left;
    std::string right;

    bool operator==(const MatrixTransform &) const = default;
};

/// By getMatrixTransformKey() the tensor's file name.
using MatrixTransforms = std::map<std::string, MatrixTransform, std::less<>>;

inline std::string_view getMatrixTransformKey(std::string_view fileName)
{
    return fileName.ends_with(".pt") || fileName.ends_with(".npy") ? fileName.substr(0, fileName.rfind('.')) : fileName;
}

/// What is done to tensors before they are compared.
struct PostProcessing
{
    bool cropsPadding = true; ///< Leaves out the rows that a grouped matrix product never wrote.
    MatrixTransforms target;
    MatrixTransforms bench;

    bool operator==(const PostProcessing &) const = default;
};

} // namespace driftscope
