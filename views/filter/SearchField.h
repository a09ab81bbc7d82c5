// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QLineEdit>

namespace driftscope {

class ActiveFilter;

/// Edits the text of the filter, as plain text or as a regular expression.
class SearchField : public QLineEdit
{
    Q_OBJECT

public:
    explicit SearchField(ActiveFilter &filter, QWidget *parent = nullptr);

protected:
    void keyPressEvent(QKeyEvent *event) override;
};

} // namespace driftscope
