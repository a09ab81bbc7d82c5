// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/TensorMetadata.h"

#include "compare/inspect/Blocks.h"
#include "compare/reference/driver/ReferenceRow.h"
#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

namespace driftscope {

InspectedTensors TensorReference::open(const TaskContext &task) const
{
    return reference ? reference->open(*comparison, row, *source, task) : openForInspection(*comparison, row, *source);
}

QString TensorMetadata::indexOf(const ElementPair &element) const
{
    return toQString(formatIndex(element.position, shape.dimensions));
}

QString TensorMetadata::formatTooltip(const ElementPair &element) const
{
    QStringList lines = {indexOf(element)};
    if (hasTarget)
        lines << tr("Target: %1").arg(elementText(element.target, 9));
    if (hasBench)
        lines << (isReference ? tr("Reference: %1") : tr("Bench: %1")).arg(elementText(element.bench, 9));
    if (!isAlone())
        lines << tr("Difference: %1").arg(plotNumber(element.absoluteError > 0 ? element.target - element.bench : 0));
    return tooltipOfLines(lines);
}

QString elementText(double number, int digits)
{
    if (!std::isfinite(number))
        return plotNumber(number);
    const bool isWhole = number == std::trunc(number) && std::abs(number) < 1e9;
    return isWhole ? QString::number(number, 'f', 0) : QString::number(number, 'g', digits);
}

QColor nonFiniteColor(const QPalette &palette)
{
    return isDark(palette) ? 0xf47bff : 0xb500d6;
}

} // namespace driftscope
