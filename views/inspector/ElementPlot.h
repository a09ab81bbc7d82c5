// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/inspector/TensorMetadata.h"

#include <QWidget>

class QCustomPlot;
class QHBoxLayout;
class QLabel;

namespace driftscope {

/// A titled plot whose marks stand for elements: pointing at one describes it, and clicking chooses it.
class ElementPlot : public QWidget
{
    Q_OBJECT

public:
    explicit ElementPlot(QWidget *parent = nullptr);

    /// Forgets the data, and waits for that of these tensors.
    void reset(const TensorMetadata &facts);

Q_SIGNALS:
    void elementChosen(std::int64_t position);

protected:
    /// Fills the emptied plot, and sets the title. Only called once there is data.
    virtual void draw() = 0;
    virtual const ElementPair *getElementAt(QPointF pixel) const = 0;

    /// Call when the data has arrived.
    void present();
    /// Draws again before the next paint.
    void invalidate();
    /// With @p hasNonFinite, a key to the colour of NaN and Inf follows.
    void setTitle(QString html, bool hasNonFinite = false);
    /// Puts @p control at the end of the title.
    void addControl(QWidget *control);
    /// Crosses in the colour of NaN and Inf.
    void markNonFinite(const QList<double> &keys, const QList<double> &values);
    QCustomPlot &plot() const { return *m_plot; }
    const TensorMetadata &facts() const { return m_facts; }
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void redraw();

    QLabel *m_title;
    QHBoxLayout *m_bar;
    QCustomPlot *m_plot;
    TensorMetadata m_facts;
    bool m_hasData = false;
    bool m_isRedrawQueued = false;
};

} // namespace driftscope
