// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"

#include <memory>
#include <string>
#include <string_view>

namespace driftscope {

/// Refuses the tensors that msprobe's `slice` or `request_id` option cropped, since a call cannot be recomputed from
/// part of its operands. A dump does not record those options, but such a file holds a view of the whole tensor.
class UnslicedTensors final : public TensorSource
{
public:
    /// @p tensors must outlive this.
    explicit UnslicedTensors(const TensorSource &tensors);

    std::unique_ptr<TensorReader> open(const std::string &directory, std::string_view file) const override;

private:
    const TensorSource &m_tensors;
};

} // namespace driftscope
