// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Status.h"

#include <QToolBar>

#include <array>

class QComboBox;
class QLabel;
class QLineEdit;

namespace driftscope {

class ActiveFilter;
struct Filter;

/// A switch for each status, which also counts its nodes, and a menu of the other filters.
class FilterBar : public QToolBar
{
    Q_OBJECT

public:
    explicit FilterBar(ActiveFilter &filter, QWidget *parent = nullptr);

protected:
    void changeEvent(QEvent *event) override;

private:
    /// An action that switches the member of @p set that stands for @p value.
    template<typename Set, typename Enum>
    QAction *createSwitch(const char *name, const QString &text, Set Filter::*set, Enum value);
    QMenu *createMenu();
    QWidget *createThresholdEditor();
    void listMetrics();
    void showState();

    ActiveFilter &m_filter;
    std::array<QAction *, statusCount> m_statuses = {};
    QComboBox *m_metric = nullptr;
    QLineEdit *m_threshold = nullptr;
    QAction *m_more = nullptr;
    QLabel *m_count = nullptr;
    QAction *m_clear = nullptr;
};

} // namespace driftscope
