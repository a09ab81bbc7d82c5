// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"
#include "model/Generation.h"

#include <QWidget>

#include <cstddef>

class QLabel;
class QTableWidget;

namespace driftscope {

/// Both runs' tokens, one above the other, and the candidates at the first divergent one. Each token is a link.
class GenerationPane : public QWidget
{
    Q_OBJECT

public:
    /// Dump pair @p dumpPairIndex of @p report must have a Generation.
    GenerationPane(ComparisonReportPtr report, std::size_t dumpPairIndex, QWidget *parent = nullptr);

Q_SIGNALS:
    /// The user chose the token that @p pair selected.
    void nodeActivated(std::size_t dumpPairIndex, driftscope::AlignedNodeId pair);

protected:
    void changeEvent(QEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    QWidget *createSequenceChoice();
    void showSequence();
    void showTokens(const GeneratedSequence &sequence);
    void showCandidates(const GeneratedSequence &sequence);
    void activateToken(int row, int column);

    ComparisonReportPtr m_report;
    std::size_t m_dumpPairIndex;
    const Generation &m_generation; ///< Owned by m_report.
    std::size_t m_sequenceIndex;
    QLabel *m_prompt;
    QTableWidget *m_tokens;
    QLabel *m_causeIcon;
    QLabel *m_cause;
    QTableWidget *m_candidates;
};

} // namespace driftscope
