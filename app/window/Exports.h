// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/Export.h"
#include "views/JobTracker.h"

class QWidget;

namespace driftscope {

class Session;
class TableModel;

/// Asks where to write each of the files that the window can write, and writes it off the GUI thread. Every
/// method needs a comparison.
class Exports : public QObject
{
    Q_OBJECT

public:
    Exports(Session &session, QWidget *window);

    JobTracker &job() { return m_job; }

    void askForReport(Format format);
    /// Only the rows of @p table, in its order. @p format is Xlsx or Csv.
    void askForFilteredRows(Format format, const TableModel &table);
    /// A workbook for every step and rank.
    void askForWholeRun();
    void askForPairs();
    void askForSuppressionFile();
    void askForDumpConfig(const Finding &finding);
    void askForReplayScript(const Finding &finding);
    /// Returns whether it could.
    bool storeSuppressionsIn(const QString &file);

    void writeReport(Format format, const QString &file);

Q_SIGNALS:
    void written(const QString &path);
    void failed(const driftscope::Diagnostic &diagnostic);

private:
    using Writer = std::function<void(const std::string &file, const TaskContext &)>;

    Writer reportWriter(Format format) const;
    void askForTable(Format format, const Writer &writer);
    void ask(const QString &title, const QString &filter, const QString &name, const Writer &writer);
    void write(const QString &path, const Writer &writer);

    Session &m_session;
    QWidget *m_window;
    JobTracker m_job{this};
};

} // namespace driftscope
