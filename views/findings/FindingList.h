// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

#include <QListView>

#include <memory>
#include <vector>

namespace driftscope {

class FindingModel;

using ReportFindingsPtr = std::shared_ptr<const std::vector<ReportFinding>>;

/// One two-line entry for each finding, and after them those that a reload made go away. Only visible entries are
/// formatted, so there is no limit to their number.
class FindingList : public QListView
{
    Q_OBJECT

public:
    explicit FindingList(QWidget *parent = nullptr);

    /// @p showsLocations adds each finding's step and rank.
    void showFindings(ReportFindingsPtr findings, std::vector<Finding> resolved, bool showsLocations);
    int currentRow() const { return currentIndex().row(); }
    void setCurrentRow(int row);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {}; }

Q_SIGNALS:
    void currentRowChanged();

protected:
    void currentChanged(const QModelIndex &current, const QModelIndex &previous) override;

private:
    FindingModel *m_model;
};

} // namespace driftscope
