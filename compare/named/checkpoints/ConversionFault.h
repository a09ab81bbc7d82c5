// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

#include <map>
#include <optional>
#include <string>

namespace driftscope {

/// What is wrong with one tensor.
struct ConversionFault
{
    FindingKind kind = FindingKind::Weight;
    TranslatableMessage summary;
    TranslatableMessage advice;
    std::string targetName;
    std::string benchName;
};

/// Explains rows whose tensors differ by more than rounding, from their metrics and from samples of their elements.
class ConversionFaultClassifier
{
public:
    ConversionFaultClassifier(const RuleInput &ruleInput, const TaskContext &task);

    /// Nothing if no known pattern fits. Throws Error.
    std::optional<ConversionFault> classify(AlignedValueId row) const;
    /// A fault with only the names of @p row: of a fused tensor's parts, the first that differs. Throws Error.
    ConversionFault locate(AlignedValueId row) const;

private:
    struct OpenRow;

    std::optional<ConversionFault> findTyingFault(const OpenRow &row) const;
    std::optional<ConversionFault> findInterleavingFault(const OpenRow &row) const;
    std::optional<ConversionFault> findExchangedTensor(const OpenRow &row) const;
    std::optional<ConversionFault> findRearrangement(const OpenRow &row) const;
    static std::optional<ConversionFault> findAffineFault(const OpenRow &row);

    const RuleInput &m_ruleInput;
    const Alignment &m_alignment;
    const TaskContext &m_task;
    std::multimap<double, AlignedValueId> m_differingRowsByBenchSquares;
    AlignedValueId m_embeddingRow;
};

} // namespace driftscope
