// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QLabel>

namespace driftscope {

/// One line of plain text, such as a module path, that is elided on the left and never widens its parent.
class ElidedLabel : public QLabel
{
public:
    explicit ElidedLabel(QWidget *parent = nullptr);

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
};

} // namespace driftscope
