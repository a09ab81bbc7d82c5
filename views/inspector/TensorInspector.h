// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/inspector/TensorMetadata.h"

#include <QWidget>

#include <optional>

class QCheckBox;
class QLabel;
class QProgressBar;
class QStackedLayout;
class QTabBar;

namespace driftscope {

class ElementsPage;
class TensorHeatMap;
class HistogramPlot;
class JobTracker;
class PlaneBar;
class RowErrorPlot;
class ScatterPlot;
class TokenErrorPage;
class Workspace;
struct PlaneRegion;
struct TensorSummaryPass;

/// The elements of the selected tensor, or of the selected node's worst output. It reads only while it is visible.
class TensorInspector : public QWidget
{
    Q_OBJECT

public:
    explicit TensorInspector(Workspace &workspace, QWidget *parent = nullptr);

    /// Whether some of what it shows is still being read.
    bool isBusy() const;

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;
    void changeEvent(QEvent *event) override;

private:
    QWidget *createContent();
    QWidget *createPlots();
    void followSelection();
    QString obstacleTo(AlignedValueId row) const;
    void stop();
    void showMessage(const QString &message);
    void startSurvey();
    void showFacts(const TensorMetadata &facts, const std::vector<TranslatableMessage> &notes);
    void showSurvey(const TensorSummaryPass &survey);
    void startMap();
    void startZoomedMap(const PlaneRegion &region);
    void showSummary();

    Workspace &m_workspace;
    QStackedLayout *m_states;
    QLabel *m_message;
    QLabel *m_title;
    QLabel *m_summary;
    QProgressBar *m_activity;
    QCheckBox *m_referenceToggle;
    QTabBar *m_tabs;
    PlaneBar *m_planeBar;
    TensorHeatMap *m_heatMap;
    RowErrorPlot *m_rowErrors;
    HistogramPlot *m_histogram;
    ScatterPlot *m_scatter;
    ElementsPage *m_elements;
    TokenErrorPage *m_tokens;
    JobTracker *m_surveyJob;
    JobTracker *m_mapJob;

    std::optional<bool> m_prefersReference; ///< The user's choice. Until there is one, only a single run shows it.
    TensorReference m_subject;
    TensorMetadata m_facts;
    QStringList m_sentences;
    QStringList m_warnings; ///< About NaN and Inf.
};

} // namespace driftscope
