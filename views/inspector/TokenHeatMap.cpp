// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/TokenHeatMap.h"

#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/inspector/TensorMetadata.h"
#include "views/plots/PlotStyle.h"

#include <QHelpEvent>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

constexpr int tokenMapGap = 6;
constexpr int tokenMapScaleWidth = 58;
constexpr int maxTokenCellWidth = 64;
constexpr int maxTokenCellHeight = 34;

} // namespace

TokenHeatMap::TokenHeatMap(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
{
    setAccessibleName(tr("Error by token and layer"));
    setFocusPolicy(Qt::StrongFocus);
    setFont(captionFont(font()));
    setMinimumSize(240, 90);
    connect(&workspace, &Workspace::selectionChanged, this, qOverload<>(&QWidget::update));
}

void TokenHeatMap::showGrid(TokenErrorGrid grid)
{
    m_grid = std::move(grid);
    m_image = {};
    m_currentCell.reset();
    m_labelWidth = 0;
    for (const std::string &layer : m_grid.map.layers)
        m_labelWidth = std::max(m_labelWidth, fontMetrics().horizontalAdvance(toQString(layer)));
    update();
}

QRect TokenHeatMap::getMapRect() const
{
    const int left = std::min(m_labelWidth + 4 * tokenMapGap, width() / 3);
    const int top = fontMetrics().height() / 2;
    const int axisHeight = 2 * fontMetrics().height() + tokenMapGap;
    return {left, top,
            std::clamp(width() - left - tokenMapScaleWidth, 1,
                       std::max(static_cast<int>(m_grid.columnCount), 1) * maxTokenCellWidth),
            std::clamp(height() - top - axisHeight, 1,
                       std::clamp(static_cast<int>(m_grid.map.layers.size()), 1, 1 << 16) * maxTokenCellHeight)};
}

QRectF TokenHeatMap::getCellRect(std::size_t layer, std::size_t column) const
{
    const QRectF area = getMapRect();
    const QSizeF size(area.width() / static_cast<double>(m_grid.columnCount),
                      area.height() / static_cast<double>(m_grid.map.layers.size()));
    return {area.topLeft()
                + QPointF(static_cast<double>(column) * size.width(), static_cast<double>(layer) * size.height()),
            size};
}

std::optional<std::size_t> TokenHeatMap::findSelectedLayer() const
{
    if (m_grid.map.layers.empty() || !m_workspace.comparison())
        return std::nullopt;
    const Alignment &alignment = *m_workspace.comparison()->alignment;
    for (AlignedNodeId pair = m_workspace.selectedPair(); pair; pair = alignment.tree.parent(pair)) {
        if (const auto found = m_grid.layerOfPair.find(pair); found != m_grid.layerOfPair.end())
            return found->second;
    }
    return std::nullopt;
}

/// Where several cells share the pixel, the one whose colour it has.
std::optional<TokenHeatMap::CellIndex> TokenHeatMap::findCellAt(QPointF point) const
{
    const QRect area = getMapRect();
    const QPoint pixel = QPoint(static_cast<int>(point.x()), static_cast<int>(point.y())) - area.topLeft();
    if (m_grid.map.layers.empty() || !area.contains(pixel + area.topLeft()))
        return std::nullopt;
    const auto findRange = [](int offset, int pixelCount, std::size_t cellCount) {
        const std::size_t first = static_cast<std::size_t>(offset) * cellCount / static_cast<std::size_t>(pixelCount);
        const std::size_t end = static_cast<std::size_t>(offset + 1) * cellCount / static_cast<std::size_t>(pixelCount);
        return std::pair(first, std::max(end, first + 1));
    };
    const auto [firstLayer, layerEnd] = findRange(pixel.y(), area.height(), m_grid.map.layers.size());
    const auto [firstColumn, columnEnd] = findRange(pixel.x(), area.width(), m_grid.columnCount);
    CellIndex worst{firstLayer, firstColumn};
    for (std::size_t layer = firstLayer; layer < layerEnd; ++layer) {
        for (std::size_t column = firstColumn; column < columnEnd; ++column) {
            if (isSmallerError(m_grid.getCell(worst.layer, worst.column).error, m_grid.getCell(layer, column).error))
                worst = {layer, column};
        }
    }
    return worst;
}

/// The scale always ends at 100%, so that rounding error stays pale.
double TokenHeatMap::getScaleMinimum() const
{
    return std::pow(10.0, std::clamp(std::floor(std::log10(m_grid.minError)), -8.0, -2.0));
}

QColor TokenHeatMap::getErrorColor(double error) const
{
    if (std::isnan(error))
        return Qt::transparent;
    if (std::isinf(error))
        return nonFiniteColor(palette());
    const double share = error > 0 ? std::clamp(1 - std::log(error) / std::log(getScaleMinimum()), 0.0, 1.0) : 0;
    return blend(inkColor(palette(), 0.04), targetColor(palette()), share);
}

QImage TokenHeatMap::renderCells() const
{
    const QRect area = getMapRect();
    const std::size_t layerCount = m_grid.map.layers.size();
    const std::size_t imageWidth = std::min(m_grid.columnCount, static_cast<std::size_t>(area.width()));
    const std::size_t imageHeight = std::min(layerCount, static_cast<std::size_t>(area.height()));
    std::vector<float> errors(imageWidth * imageHeight, TokenErrorCell().error);
    for (std::size_t layer = 0; layer < layerCount; ++layer) {
        const std::size_t line = ((layer + 1) * imageHeight - 1) / layerCount * imageWidth;
        for (std::size_t column = 0; column < m_grid.columnCount; ++column) {
            float &error = errors[line + ((column + 1) * imageWidth - 1) / m_grid.columnCount];
            error = std::max(error, m_grid.getCell(layer, column).error, isSmallerError);
        }
    }
    constexpr int levelCount = 64;
    const double logMinimum = std::log(getScaleMinimum());
    QList<QRgb> colors;
    for (int level = 0; level <= levelCount; ++level)
        colors << getErrorColor(std::exp(logMinimum * level / levelCount)).rgba();
    QImage image(static_cast<int>(imageWidth), static_cast<int>(imageHeight), QImage::Format_ARGB32);
    for (std::size_t index = 0; index < errors.size(); ++index) {
        const double error = errors[index];
        image.setPixel(static_cast<int>(index % imageWidth), static_cast<int>(index / imageWidth),
                       std::isfinite(error)
                           ? colors[std::lround(std::clamp(std::log(error) / logMinimum, 0.0, 1.0) * levelCount)]
                           : getErrorColor(error).rgba());
    }
    return image;
}

QString TokenHeatMap::formatTooltip(CellIndex cell) const
{
    const AlignedToken &token = m_grid.map.tokens[m_grid.getWorstToken(cell.layer, cell.column)];
    const float error = m_grid.getCell(cell.layer, cell.column).error;
    QStringList lines{toQString(m_grid.map.layers[cell.layer]),
                      tr("Sequence %1, position %2: token %3").arg(token.sequence).arg(token.position).arg(token.id)};
    if (std::isnan(error))
        lines << tr("Not compared");
    else if (std::isinf(error))
        lines << tr("NaN or Inf");
    else
        lines << tr("Relative error: %1").arg(plotNumber(error));
    if (!std::isnan(token.getLogProbabilityDifference())) {
        lines << tr("Log-probability of the next token: %1 against %2")
                     .arg(token.targetLogProbability, 0, 'g', 6)
                     .arg(token.benchLogProbability, 0, 'g', 6);
    }
    return tooltipOfLines(lines);
}

void TokenHeatMap::selectCell(CellIndex cell)
{
    m_currentCell = cell;
    update();
    if (const AlignedValueId row = m_grid.getCell(cell.layer, cell.column).row)
        m_workspace.select(m_workspace.comparison()->alignment->rows[row].pair, row);
}

bool TokenHeatMap::event(QEvent *event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto *help = static_cast<QHelpEvent *>(event);
        const std::optional<CellIndex> cell = findCellAt(help->pos());
        QToolTip::showText(help->globalPos(), cell ? formatTooltip(*cell) : QString(), this);
        return true;
    }
    if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange)
        m_image = {};
    return QWidget::event(event);
}

void TokenHeatMap::mousePressEvent(QMouseEvent *event)
{
    if (const std::optional<CellIndex> cell = findCellAt(event->position()); cell && event->button() == Qt::LeftButton)
        selectCell(*cell);
}

void TokenHeatMap::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    if (m_grid.map.layers.empty() || key < Qt::Key_Left || key > Qt::Key_Down) {
        QWidget::keyPressEvent(event);
        return;
    }
    const auto moveIndex = [&](std::size_t index, std::size_t count, int previousKey, int nextKey) {
        if (key == previousKey)
            return index - std::min<std::size_t>(index, 1);
        return key == nextKey ? std::min(index + 1, count - 1) : index;
    };
    const CellIndex cell = m_currentCell.value_or(CellIndex{findSelectedLayer().value_or(0), 0});
    selectCell({moveIndex(cell.layer, m_grid.map.layers.size(), Qt::Key_Up, Qt::Key_Down),
                moveIndex(cell.column, m_grid.columnCount, Qt::Key_Left, Qt::Key_Right)});
}

void TokenHeatMap::paintEvent(QPaintEvent *)
{
    if (m_grid.map.layers.empty())
        return;
    if (m_image.isNull())
        m_image = renderCells();
    QPainter painter(this);
    const QRect area = getMapRect();
    painter.fillRect(area, QBrush(borderColor(palette()), Qt::BDiagPattern));
    painter.drawImage(area, m_image);
    paintLayerLabels(painter);
    paintTokenAxis(painter);
    paintScale(painter);
    const std::optional<std::size_t> layer = findSelectedLayer();
    if (layer) {
        painter.setPen(palette().color(QPalette::Text));
        painter.drawRect(getCellRect(*layer, 0).united(getCellRect(*layer, m_grid.columnCount - 1)));
    }
    if (m_currentCell && (m_currentCell->layer == layer || hasFocus())) {
        painter.setPen(QPen(palette().color(QPalette::Text), 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(getCellRect(m_currentCell->layer, m_currentCell->column));
    }
}

void TokenHeatMap::paintLayerLabels(QPainter &painter) const
{
    const double lineHeight = fontMetrics().height();
    const double cellHeight = getCellRect(0, 0).height();
    const auto stride = static_cast<std::size_t>(labelStride(cellHeight, lineHeight - 2));
    const int labelWidth = getMapRect().left() - tokenMapGap;
    const std::optional<std::size_t> selected = findSelectedLayer();
    for (std::size_t layer = 0; layer < m_grid.map.layers.size(); ++layer) {
        const double center = getCellRect(layer, 0).center().y();
        const bool overlapsSelected
            = selected && std::abs(getCellRect(*selected, 0).center().y() - center) < lineHeight - 2;
        if (layer != selected && (layer % stride != 0 || overlapsSelected))
            continue;
        painter.setPen(layer == selected ? palette().color(QPalette::Text) : mutedColor(palette()));
        painter.drawText(QRectF(0, center - lineHeight / 2, labelWidth, lineHeight),
                         Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                         fontMetrics().elidedText(toQString(m_grid.map.layers[layer]), Qt::ElideLeft, labelWidth));
    }
}

void TokenHeatMap::paintTokenAxis(QPainter &painter) const
{
    constexpr double minPositionSpacing = 28;
    constexpr double minSeparatedWidth = 8;
    const QRectF area = getMapRect();
    const double lineHeight = fontMetrics().height();
    const double tokenWidth = area.width() / static_cast<double>(m_grid.columnCount * m_grid.tokensPerColumn);
    const std::vector<std::size_t> &starts = m_grid.sequenceStarts;
    for (std::size_t sequence = 0; sequence < starts.size(); ++sequence) {
        const std::size_t end = sequence + 1 < starts.size() ? starts[sequence + 1] : m_grid.map.tokens.size();
        const std::size_t length = end - starts[sequence];
        const QRectF line(area.left() + static_cast<double>(starts[sequence]) * tokenWidth, area.bottom() + 2,
                          static_cast<double>(length) * tokenWidth, lineHeight);
        if (line.width() < minSeparatedWidth)
            continue;
        painter.setPen(mutedColor(palette()));
        if (sequence > 0)
            painter.drawLine(QPointF(line.left(), area.top()), QPointF(line.left(), line.bottom() + lineHeight));
        const double spacing
            = std::max(minPositionSpacing, 1.5 * fontMetrics().horizontalAdvance(QString::number(length)));
        const auto stride = static_cast<std::size_t>(labelStride(tokenWidth, spacing));
        for (std::size_t position = 0; position < length; position += stride) {
            const QString label = QString::number(position);
            const double labelWidth = fontMetrics().horizontalAdvance(label);
            const double left = std::max(
                line.left() + 2, line.left() + (static_cast<double>(position) + 0.5) * tokenWidth - labelWidth / 2);
            if (left + labelWidth <= line.right())
                painter.drawText(QRectF(left, line.top(), labelWidth + 1, lineHeight), Qt::AlignCenter, label);
        }
        const QString title = starts.size() == 1 ? tr("Token position") : tr("Sequence %1").arg(sequence);
        if (fontMetrics().horizontalAdvance(title) + tokenMapGap <= line.width())
            painter.drawText(line.translated(0, lineHeight), Qt::AlignCenter, title);
    }
}

void TokenHeatMap::paintScale(QPainter &painter) const
{
    constexpr int barWidth = 8;
    const QRectF area = getMapRect();
    const QRectF bar(area.right() + 2 * tokenMapGap, area.top(), barWidth, area.height());
    QLinearGradient gradient(bar.topLeft(), bar.bottomLeft());
    gradient.setStops({{0, getErrorColor(1)}, {1, getErrorColor(0)}});
    painter.fillRect(bar, gradient);
    painter.setPen(mutedColor(palette()));
    const double lineHeight = fontMetrics().height();
    const auto decadeCount = static_cast<int>(std::lround(-std::log10(getScaleMinimum())));
    const int stride = labelStride(bar.height() / decadeCount, 1.3 * lineHeight);
    for (int decade = 0; decade <= decadeCount; decade += stride) {
        const double center = bar.top() + bar.height() * decade / decadeCount;
        painter.drawText(QRectF(bar.right() + 4, center - lineHeight / 2, tokenMapScaleWidth, lineHeight),
                         Qt::AlignVCenter, decade == 0 ? QStringLiteral("1") : QStringLiteral("1e-%1").arg(decade));
    }
}

} // namespace driftscope
