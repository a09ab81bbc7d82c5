// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/PlaneBar.h"

#include "views/plots/PlotStyle.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSpinBox>

namespace driftscope {

PlaneBar::PlaneBar(QWidget *parent)
    : QWidget(parent)
    , m_layout(new QHBoxLayout(this))
    , m_rows(new QComboBox)
    , m_columns(new QComboBox)
{
    setFont(captionFont(font()));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_rows->setAccessibleName(tr("Axis of the rows"));
    m_columns->setAccessibleName(tr("Axis of the columns"));
    m_layout->setContentsMargins({});
    m_layout->setSpacing(4);
    m_layout->addStretch(1);
    for (QComboBox *choice : {m_rows, m_columns}) {
        choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        m_layout->addWidget(choice);
    }
    connect(m_rows, &QComboBox::activated, this,
            [this] { chooseAxis(m_plane.rowAxis, m_plane.columnAxis, m_rows->currentData().toInt()); });
    connect(m_columns, &QComboBox::activated, this,
            [this] { chooseAxis(m_plane.columnAxis, m_plane.rowAxis, m_columns->currentData().toInt()); });
    showPlane();
}

void PlaneBar::setShape(const Shape &shape)
{
    if (shape.dimensions == m_shape.dimensions)
        return;
    m_shape = shape;
    m_plane = getDefaultPlane(shape);
    m_rows->clear();
    m_columns->clear();
    for (const auto &[axis, slice] : std::exchange(m_slices, {}))
        delete slice;
    for (int axis = 0; axis < std::ssize(shape.dimensions); ++axis) {
        const std::int64_t length = shape.dimensions[static_cast<std::size_t>(axis)];
        if (length <= 1)
            continue;
        m_rows->addItem(tr("Rows: axis %1").arg(axis), axis);
        m_columns->addItem(tr("Columns: axis %1").arg(axis), axis);
        auto *slice = new QSpinBox;
        slice->setAccessibleName(tr("Slice of axis %1").arg(axis));
        slice->setToolTip(tr("An index from 0 to %1, or the most extreme element over all of them").arg(length - 1));
        slice->setRange(TensorSlice2D::allIndices, static_cast<int>(std::min<std::int64_t>(length - 1, INT_MAX)));
        slice->setValue(TensorSlice2D::allIndices);
        slice->setPrefix(tr("Axis %1: ").arg(axis));
        slice->setSpecialValueText(tr("Axis %1: all").arg(axis));
        slice->setKeyboardTracking(false);
        connect(slice, &QSpinBox::valueChanged, this, [this, axis](int index) {
            m_plane.indices[static_cast<std::size_t>(axis)] = index;
            Q_EMIT planeChanged();
        });
        m_layout->addWidget(slice);
        m_slices.emplace_back(axis, slice);
    }
    showPlane();
}

void PlaneBar::chooseAxis(int &chosen, int &other, int axis)
{
    if (axis == other)
        other = chosen;
    chosen = axis;
    showPlane();
    Q_EMIT planeChanged();
}

void PlaneBar::showPlane()
{
    m_rows->setCurrentIndex(m_rows->findData(m_plane.rowAxis));
    m_columns->setCurrentIndex(m_columns->findData(m_plane.columnAxis));
    m_rows->setVisible(m_slices.size() > 1);
    m_columns->setVisible(m_slices.size() > 1);
    for (const auto &[axis, slice] : m_slices)
        slice->setVisible(axis != m_plane.rowAxis && axis != m_plane.columnAxis);
}

} // namespace driftscope
