// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/TensorSlice2D.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QSpinBox;

namespace driftscope {

/// Chooses the axes of the rows and the columns, and a slice of each other axis.
class PlaneBar : public QWidget
{
    Q_OBJECT

public:
    explicit PlaneBar(QWidget *parent = nullptr);

    /// Keeps the choice if the shape is the same. Emits nothing.
    void setShape(const Shape &shape);
    const TensorSlice2D &plane() const { return m_plane; }

Q_SIGNALS:
    void planeChanged();

private:
    void chooseAxis(int &chosen, int &other, int axis);
    void showPlane();

    QHBoxLayout *m_layout;
    QComboBox *m_rows;
    QComboBox *m_columns;
    std::vector<std::pair<int, QSpinBox *>> m_slices; ///< For each axis that is longer than 1.
    Shape m_shape;
    TensorSlice2D m_plane;
};

} // namespace driftscope
