// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/TensorSummaryPass.h"
#include "views/inspector/ElementPlot.h"

namespace driftscope {

/// Both sides' histograms, overlaid. Counts are on a log scale, where a single element shows.
class HistogramPlot : public ElementPlot
{
    Q_OBJECT

public:
    explicit HistogramPlot(QWidget *parent = nullptr);

    void showDistribution(Distribution distribution);

protected:
    void draw() override;
    const ElementPair *getElementAt(QPointF) const override { return nullptr; }

private:
    Distribution m_distribution;
};

/// Target against bench. Elements that agree lie on the diagonal.
class ScatterPlot : public ElementPlot
{
    Q_OBJECT

public:
    explicit ScatterPlot(QWidget *parent = nullptr);

    /// Those of the @p worst elements that are not finite are marked at the edge.
    void showDistribution(Distribution distribution, std::span<const ElementPair> worst);

protected:
    void draw() override;
    const ElementPair *getElementAt(QPointF pixel) const override;

private:
    QPointF getLocation(const ElementPair &element) const;

    Distribution m_distribution;
};

} // namespace driftscope
