// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/overview/Overview.h"

#include <QWidget>

#include <optional>
#include <span>
#include <vector>

namespace driftscope {

/// A chart or map whose items are links. The mouse or the arrow keys choose one, and a click or Enter follows it.
class FigureView : public QWidget
{
    Q_OBJECT

public:
    /// Items form a grid of @p rowCount by @p columnCount.
    FigureView(std::size_t rowCount, std::size_t columnCount);

    virtual QRectF getItemRect(std::size_t row, std::size_t column) const = 0;

Q_SIGNALS:
    void linkActivated(const driftscope::TreeLink &link);

protected:
    static constexpr int axisLabelHeight = 20;

    struct Item
    {
        std::size_t row = 0;
        std::size_t column = 0;

        bool operator==(const Item &) const = default;
    };

    /// Unset where the grid has no item.
    virtual std::optional<TreeLink> getLink(Item item) const = 0;
    virtual std::vector<TranslatableMessage> describeItem(Item item) const = 0;
    const std::optional<Item> &currentItem() const { return m_currentItem; }
    /// Below @p area, which the columns share equally.
    void drawColumnLabels(QPainter &painter, std::span<const FigureColumn> columns, const QRectF &area) const;

    bool event(QEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    std::optional<Item> findItem(const QPointF &position) const;
    void setCurrentItem(std::optional<Item> item);
    void activateCurrentItem();

    std::size_t m_rowCount;
    std::size_t m_columnCount;
    std::optional<Item> m_currentItem;
};

/// The view of @p figure, and its legend.
struct FigureWidgets
{
    FigureView *view = nullptr;
    QWidget *legend = nullptr;
};
FigureWidgets createFigureWidgets(const OverviewChart &chart, const QPalette &palette);
FigureWidgets createFigureWidgets(const OverviewMap &map, const QPalette &palette);

} // namespace driftscope
