// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/ranks/RunGrid.h"
#include "views/ranks/TensorSamples.h"

#include <QWidget>

class QCustomPlot;

namespace driftscope {

/// One tensor against the step with a line for each rank, or the other way round.
class SamplePlot : public QWidget
{
    Q_OBJECT

public:
    struct Content
    {
        std::shared_ptr<const RunGrid> grid;
        std::vector<TensorSample> samples;
        std::optional<Statistic> statistic; ///< Unset for the relative error.
        std::optional<std::size_t> openDumpPair; ///< Its line is the strong one.
        bool isAgainstRank = false;
    };

    explicit SamplePlot(QWidget *parent = nullptr);

    const Content &content() const { return m_content; }
    void setContent(Content content);
    /// Where a sample is drawn; NaN if it lacks the quantity.
    QPointF getPosition(const TensorSample &sample) const;

Q_SIGNALS:
    void dumpPairClicked(std::size_t dumpPairIndex);

protected:
    bool event(QEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;

private:
    /// x counts along the axis, and y counts the lines.
    QPoint getLocation(std::size_t dumpPairIndex) const;
    std::optional<double> getValue(const TensorSample &sample, bool ofBench) const;
    double getLevel(std::optional<double> value) const;
    const TensorSample *getSampleAt(QPointF position) const;
    void scaleAxes();
    void addLines(bool ofBench);
    void addStatusMarks();

    QCustomPlot *m_plot;
    Content m_content;
    double m_zeroLevel = 0; ///< A log scale has no place for 0, and no scale has one for NaN.
    double m_nonFiniteLevel = 0;
};

} // namespace driftscope
