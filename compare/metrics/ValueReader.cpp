// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/ValueReader.h"

#include "compare/metrics/DerivedTensors.h"
#include "compare/metrics/Elements.h"
#include "compare/metrics/GatheredTensor.h"
#include "compare/metrics/TensorViews.h"
#include "compare/metrics/VectorKernel.h"

#include <algorithm>

namespace driftscope {
namespace {

std::unique_ptr<TensorReader> openDerivation(const Dump &dump, const Derivation &derivation,
                                             const TensorSource &tensors)
{
    using enum Derivation::Operation;
    if (derivation.operation == BandMask)
        return makeBandMask(derivation);
    TensorReaders parts;
    for (const ValueId part : derivation.parts)
        parts.push_back(openValue(dump, part, tensors));
    if (derivation.operation == View)
        return viewTensor(std::move(parts.front()), derivation);
    if (derivation.operation == Gather)
        return gatherTensor(std::move(parts.front()), derivation);
    if (derivation.operation == KeepMask || derivation.operation == ExcludeMask)
        return convertMask(std::move(parts.front()), derivation);
    if (derivation.operation == Sum)
        return sumTensors(std::move(parts), derivation.factor);
    std::unique_ptr<TensorReader> joined
        = concatenateTensors(std::move(parts), derivation.axis, derivation.blocks, derivation.isMirrored);
    if (derivation.factor == 1)
        return joined;
    TensorReaders terms;
    terms.push_back(std::move(joined));
    return sumTensors(std::move(terms), derivation.factor);
}

} // namespace

bool hasElements(const Dump &dump, ValueId value)
{
    if (!value || !dump.values[value].isTensor())
        return false;
    const DerivationId derivation = dump.values[value].derivation;
    if (!derivation)
        return static_cast<bool>(dump.values[value].file);
    const std::vector<ValueId> &parts = dump.derivations[derivation].parts;
    return !parts.empty() && std::ranges::all_of(parts, [&](ValueId part) { return hasElements(dump, part); });
}

std::unique_ptr<TensorReader> openValue(const Dump &dump, ValueId value, const TensorSource &tensors)
{
    const Value &record = dump.values[value];
    if (record.derivation) {
        std::unique_ptr<TensorReader> derived = openDerivation(dump, dump.derivations[record.derivation], tensors);
        // A view may be recorded with merged dimensions.
        const Shape &shape = dump.getShape(value);
        if (derived->shape().elementCount != shape.elementCount || derived->shape().dimensions == shape.dimensions)
            return derived;
        const DType dtype = derived->dtype();
        return reshapeTensor(std::move(derived), dtype, shape);
    }

    std::unique_ptr<TensorReader> tensor
        = tensors.open(dump.sources[record.source].tensorDirectory, dump.strings[record.file]);
    // A framework without a storage type for a one-byte float saves its bits.
    if (tensor->dtype() == DType::UInt8 && fitsFloat(record.dtype) && getTraits(record.dtype).bytes == 1) {
        Shape shape = tensor->shape();
        tensor = reshapeTensor(std::move(tensor), record.dtype, std::move(shape));
    }
    return tensor->dtype() == DType::Float4E2M1 ? unpackFloat4(std::move(tensor)) : std::move(tensor);
}

void readAsDoubles(const TensorReader &reader, std::int64_t first, std::span<double> destination)
{
    if (reader.dtype() == DType::Float64 && !destination.empty()) {
        reader.read(first, std::ssize(destination), std::as_writable_bytes(destination).data());
        return;
    }
    constexpr std::size_t bufferBytes = 128 << 10;
    const std::size_t size = getTraits(reader.dtype()).bytes;
    const std::size_t capacity = std::min(destination.size(), bufferBytes / size);
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(capacity * size);
    while (!destination.empty()) {
        const std::size_t count = std::min(capacity, destination.size());
        reader.read(first, static_cast<std::int64_t>(count), buffer.get());
        widenElements({reader.dtype(), buffer.get()}, destination.first(count));
        first += static_cast<std::int64_t>(count);
        destination = destination.subspan(count);
    }
}

} // namespace driftscope
