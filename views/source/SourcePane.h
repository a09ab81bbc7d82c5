// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QWidget>

namespace driftscope {

class Workspace;

/// Where the selected node was called: the target's stack beside the bench's.
class SourcePane : public QWidget
{
    Q_OBJECT

public:
    explicit SourcePane(Workspace &workspace, QWidget *parent = nullptr);

    QSize sizeHint() const override { return {800, 130}; }
};

} // namespace driftscope
