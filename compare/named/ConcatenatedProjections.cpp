// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/ConcatenatedProjections.h"

#include "compare/metrics/GatheredTensor.h"
#include "compare/metrics/ValueReader.h"
#include "compare/named/InterleavedProjections.h"
#include "compare/named/checkpoints/QkvLayout.h"
#include "compare/named/checkpoints/TensorSamples.h"
#include "model/Derive.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace driftscope {
namespace {

using pairing::QkvLayout;

/// Takes the head groups of a tensor of @p shape, which is concatenated along @p axis, in turn.
Derivation makeInterleavingGather(ValueId value, const Shape &shape, std::size_t axis, QkvLayout layout)
{
    const std::int64_t length = shape.dimensions[axis];
    const std::int64_t rowSize = makeShape(std::span(shape.dimensions).subspan(axis + 1)).elementCount;
    Derivation gather{.operation = Derivation::Operation::Gather,
                      .parts = {value},
                      .blocks = shape.elementCount / (length * rowSize),
                      .dimensions = shape.dimensions,
                      .strides = {length * rowSize, 0}};
    for (std::int64_t group = 0; group < layout.groupCount; ++group) {
        std::int64_t firstRow = 0;
        for (const std::int64_t rowCount : {length - 2 * layout.keyRowCount, layout.keyRowCount, layout.keyRowCount}) {
            const std::int64_t width = rowCount / layout.groupCount * rowSize;
            gather.runs.insert(gather.runs.end(), {firstRow * rowSize + group * width, 1, width});
            firstRow += rowCount;
        }
    }
    return gather;
}

class QkvReorderer
{
public:
    QkvReorderer(Alignment &alignment, bool isTargetConcatenated, const TensorSource &tensors)
        : m_alignment(alignment)
        , m_dump(isTargetConcatenated ? alignment.target : alignment.bench)
        , m_otherDump(isTargetConcatenated ? *alignment.bench : *alignment.target)
        , m_side(isTargetConcatenated ? &AlignedValue::target : &AlignedValue::bench)
        , m_otherSide(isTargetConcatenated ? &AlignedValue::bench : &AlignedValue::target)
        , m_tensors(tensors)
    {
    }

    void reorderRows(const TaskContext &task)
    {
        if (m_dump->mode != DumpMode::Tensor)
            return;
        for (const AlignedValue &row : m_alignment.rows) {
            task.throwIfCancelled();
            if (isConcatenatedWeight(row))
                findLayout(row);
        }
        std::erase_if(m_layouts, [](const auto &entry) { return entry.second.groupCount == 1; });
        if (m_layouts.empty())
            return;
        const auto copy = std::make_shared<Dump>(*m_dump);
        m_dump = copy;
        for (AlignedValue &row : m_alignment.rows) {
            task.throwIfCancelled();
            if (std::optional<Derivation> gather = findBetterOrder(row)) {
                const Value original = copy->values[row.*m_side];
                row.*m_side = appendDerivedValue(*copy, std::move(*gather));
                copy->values[row.*m_side].statistics = original.statistics;
                copy->values[row.*m_side].forms = original.forms;
            }
        }
    }

private:
    bool canBeSampled(const AlignedValue &row) const
    {
        return row.isPaired() && hasElements(*m_dump, row.*m_side) && hasElements(m_otherDump, row.*m_otherSide)
            && m_dump->getShape(row.*m_side).elementCount > 0
            && m_dump->getShape(row.*m_side).elementCount == m_otherDump.getShape(row.*m_otherSide).elementCount;
    }

    /// A `qkv_proj` is read as whole blocks. Under another name, either layout can be right.
    bool isConcatenatedWeight(const AlignedValue &row) const
    {
        return row.isPaired() && m_dump->values[row.*m_side].role == ValueRole::Parameter
            && m_alignment.pairs[row.pair].reason != PairReason::Fused && canBeSampled(row)
            && m_dump->getShape(row.*m_side).dimensions.size() == 2
            && m_dump->getName(m_dump->values[row.*m_side].node).contains("qkv_proj")
            && !m_otherDump.getName(m_otherDump.values[row.*m_otherSide].node).contains("qkv_proj");
    }

    /// All layers have one layout, so the first weight of each size that agrees in some layout decides.
    void findLayout(const AlignedValue &row)
    {
        // Weights differ a little after the first step.
        constexpr ConversionTolerance tolerance{.relative = 0.05};
        constexpr double minAgreement = 0.8;
        const std::vector<std::int64_t> &dimensions = m_dump->getShape(row.*m_side).dimensions;
        if (m_layouts.contains(dimensions.front()))
            return;
        try {
            const auto concatenated = openValue(*m_dump, row.*m_side, m_tensors);
            const auto interleaved = openValue(m_otherDump, row.*m_otherSide, m_tensors);
            if (concatenated->shape().dimensions != dimensions || interleaved->shape().dimensions != dimensions)
                return;
            const std::optional<QkvLayout> layout
                = pairing::findQkvLayout(*concatenated, *interleaved, tolerance, minAgreement);
            if (!layout)
                return;
            m_layouts[dimensions.front()] = *layout;
            if (layout->groupCount > 1)
                m_alignment.diagnostics.push_back(
                    describeInterleaving(m_otherDump, row.*m_otherSide, layout->groupCount));
        } catch (const Error &) {
            return; // The row reports the file.
        }
    }

    /// An axis can have the length of a qkv axis by coincidence, so a sample decides.
    std::optional<Derivation> findBetterOrder(const AlignedValue &row) const
    {
        if (!canBeSampled(row))
            return std::nullopt;
        const Shape &shape = m_dump->getShape(row.*m_side);
        try {
            for (std::size_t axis = 0; axis < shape.dimensions.size(); ++axis) {
                const auto layout = m_layouts.find(shape.dimensions[axis]);
                if (layout == m_layouts.end())
                    continue;
                const auto other = openValue(m_otherDump, row.*m_otherSide, m_tensors);
                auto own = openValue(*m_dump, row.*m_side, m_tensors);
                if (own->shape().elementCount != shape.elementCount
                    || other->shape().elementCount != shape.elementCount)
                    return std::nullopt;
                const double distance = measureSampleDistance(*own, *other);
                Derivation gather = makeInterleavingGather(row.*m_side, shape, axis, layout->second);
                if (measureSampleDistance(*gatherTensor(std::move(own), gather), *other) < distance)
                    return gather;
            }
        } catch (const Error &) {
            return std::nullopt; // The row reports the file.
        }
        return std::nullopt;
    }

    Alignment &m_alignment;
    DumpPtr &m_dump;
    const Dump &m_otherDump;
    ValueId AlignedValue::*m_side;
    ValueId AlignedValue::*m_otherSide;
    const TensorSource &m_tensors;
    std::map<std::int64_t, QkvLayout> m_layouts; ///< By the length of the qkv axis.
};

} // namespace

void reorderConcatenatedProjections(Alignment &alignment, const TensorSource &tensors, const TaskContext &task)
{
    for (const bool isTargetConcatenated : {true, false})
        QkvReorderer(alignment, isTargetConcatenated, tensors).reorderRows(task);
}

} // namespace driftscope
