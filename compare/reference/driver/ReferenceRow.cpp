// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/ReferenceRow.h"

#include "compare/reference/driver/DumpChecker.h"
#include "model/Derive.h"

#include <algorithm>

namespace driftscope {
namespace {

class SharedTensorReader final : public TensorReader
{
public:
    explicit SharedTensorReader(std::shared_ptr<const TensorReader> reader)
        : m_reader(std::move(reader))
    {
    }

    DType dtype() const override { return m_reader->dtype(); }
    const Shape &shape() const override { return m_reader->shape(); }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        m_reader->read(first, count, destination);
    }

private:
    std::shared_ptr<const TensorReader> m_reader;
};

} // namespace

InspectedTensors ReferenceRow::open(const Comparison &comparison, AlignedValueId row, const TensorSource &tensors,
                                    const TaskContext &task)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_reference) {
        const Dump &dump = comparison.target();
        const ValueId value = findViewedValue(dump, comparison.alignment->rows[row].target);
        ReferenceTensors references;
        const RecomputedNode result = DumpChecker(dump, tensors).checkNode(dump.values[value].node, task, &references);
        const auto found = std::ranges::find(references, value, &ReferenceTensor::value);
        if (found == references.end()) {
            throw Error({},
                        TranslatableMessage::tr("The reference cannot be computed: %1. %2")
                            .arg(describe(result.state))
                            .arg(result.reason));
        }
        m_recorded = found->recorded;
        m_reference = found->reference;
    }
    RowTensors opened;
    opened.target = std::make_unique<SharedTensorReader>(m_recorded);
    opened.bench = std::make_unique<SharedTensorReader>(m_reference);
    return InspectedTensors(std::move(opened));
}

} // namespace driftscope
