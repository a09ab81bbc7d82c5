// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/InspectedTensors.h"

#include <QCoreApplication>
#include <QPalette>

namespace driftscope {

class ReferenceRow;

/// All that a job needs to open the inspected row for itself.
struct TensorReference
{
    ComparisonPtr comparison;
    std::shared_ptr<const TensorSource> source;
    AlignedValueId row;
    std::shared_ptr<ReferenceRow> reference; ///< Set to show the target against its float64 reference.

    InspectedTensors open(const TaskContext &task) const;
};

/// What is known of the inspected tensors once they are open.
struct TensorMetadata
{
    Q_DECLARE_TR_FUNCTIONS(driftscope::TensorMetadata)

public:
    Shape shape;
    bool hasTarget = true;
    bool hasBench = true;
    bool isReference = false; ///< The float64 reference takes the place of the bench.

    bool isAlone() const { return !hasTarget || !hasBench; }
    QString getBenchLabel() const { return isReference ? tr("Reference") : tr("Bench"); }
    QString indexOf(const ElementPair &element) const;
    QString formatTooltip(const ElementPair &element) const;
};

/// Whole numbers in full, others to @p digits significant digits, or "NaN" or "Inf".
QString elementText(double number, int digits = 7);
/// The colour of NaN and Inf, which no scale of the inspector uses.
QColor nonFiniteColor(const QPalette &palette);

} // namespace driftscope
