// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QLabel>

namespace driftscope {

class Workspace;

/// The modules around the selected node, each a link that selects it. The outermost are dropped if room is short.
class Breadcrumb : public QLabel
{
    Q_OBJECT

public:
    explicit Breadcrumb(Workspace &workspace, QWidget *parent = nullptr);

protected:
    void changeEvent(QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    void showSelection();

    Workspace &m_workspace;
};

} // namespace driftscope
