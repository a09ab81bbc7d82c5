// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// The first tensors that a dump takes in and did not compute: what tells one batch of data from another.
class ModelInputs
{
public:
    /// Has no tensors if the dump cannot be read; comparing it will say why.
    ModelInputs(const DumpSource &source, const TaskContext &task);

    std::size_t size() const { return m_tensors.size(); }
    /// How many of these tensors @p other has too.
    std::size_t countSharedWith(const ModelInputs &other) const;

private:
    struct Fingerprint
    {
        std::int64_t elementCount = 0;
        std::array<double, 4> statistics = {};
        DType dtype = DType::Unknown;

        bool resembles(const Fingerprint &other) const;
    };

    void collect(const Dump &dump);

    std::vector<Fingerprint> m_tensors;
};

} // namespace driftscope
