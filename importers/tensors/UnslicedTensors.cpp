// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/UnslicedTensors.h"

#include "base/Diagnostic.h"
#include "importers/tensors/StoredTensor.h"

#include <cstdint>

namespace driftscope {

UnslicedTensors::UnslicedTensors(const TensorSource &tensors)
    : m_tensors(tensors)
{
}

std::unique_ptr<TensorReader> UnslicedTensors::open(const std::string &directory, std::string_view file) const
{
    std::unique_ptr<TensorReader> tensor = m_tensors.open(directory, file);
    const auto *stored = dynamic_cast<const StoredTensor *>(tensor.get());
    // The collector saves compact copies, except of float8 and float4 tensors.
    if (stored != nullptr && file.ends_with(".pt") && getTraits(stored->dtype()).bytes > 1
        && stored->storageSize() / getTraits(stored->dtype()).bytes
            > static_cast<std::uint64_t>(stored->shape().elementCount))
        throw Error({}, TranslatableMessage::tr("%1 holds only a slice of its tensor.").arg(file));
    return tensor;
}

} // namespace driftscope
