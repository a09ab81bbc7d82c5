// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/TensorSlice2D.h"
#include "views/inspector/TensorMetadata.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTableView;
class QTreeWidget;

namespace driftscope {

class JobTracker;
class ValueGridModel;

/// The worst elements, beside a grid of the values around one.
class ElementsPage : public QWidget
{
    Q_OBJECT

public:
    explicit ElementsPage(QWidget *parent = nullptr);

    void reset(const TensorReference &subject, const TensorMetadata &facts, const TensorSlice2D &plane);
    /// Stays on the current element, as far as the plane's slices allow.
    void setPlane(const TensorSlice2D &plane);
    /// Goes to the first, unless an element has been chosen.
    void showWorst(const std::vector<ElementPair> &worst);
    void goTo(std::int64_t position);
    bool isBusy() const;

Q_SIGNALS:
    void failed(const driftscope::Diagnostic &diagnostic);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void setUpGrid();
    void showPosition(std::int64_t position);
    void goToTypedIndex();
    void loadVisibleCells();
    void paintWorst();
    void copyElement() const;

    QLabel *m_worstTitle;
    QTreeWidget *m_worstList;
    QLabel *m_gridTitle;
    QLineEdit *m_index;
    QTableView *m_grid;
    ValueGridModel *m_model;
    JobTracker *m_job;
    TensorReference m_subject;
    TensorMetadata m_facts;
    TensorSlice2D m_plane; ///< With a slice of every axis.
    std::vector<ElementPair> m_worst;
    std::optional<std::int64_t> m_position;
};

} // namespace driftscope
