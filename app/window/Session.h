// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/StageCache.h"
#include "app/window/SessionOptions.h"
#include "views/JobTracker.h"
#include "views/Workspace.h"

namespace driftscope {

/// A node of some step and rank, named so that it can be found again in another comparison.
struct NodeLocation
{
    std::size_t dumpPairIndex = 0;
    std::string node; ///< Either side's name for it, or a module's path. Empty for no node.
    bool isInBench = false;
    AlignedNodeId pair; ///< Comes before the name, if it still has that name.
    AlignedValueId row;
    bool isFromResult = false; ///< The ids are current, and the name may be that of one of several merged ranks.
};

/// Runs the pipeline off the GUI thread and keeps the workspace current. It has no widgets, and outlives its window.
class Session : public QObject
{
    Q_OBJECT

public:
    explicit Session(QObject *parent = nullptr);

    Workspace &workspace() { return m_workspace; }
    const SessionOptions &setup() const { return m_setup; }
    /// Null until the dumps have been found.
    const std::shared_ptr<const ComparisonPipeline> &pipeline() const { return m_pipeline; }
    bool isBusy() const { return m_reportJob.isRunning() || m_dumpPairJob.isRunning() || m_tokenizerJob.isRunning(); }
    bool isLoadingDumpPair() const { return m_isLoadingAnother && m_dumpPairJob.isRunning(); }
    /// Whether the comparison in the workspace is older than a change of rules, marks or pairs.
    bool isShownStale() const { return m_isShownStale; }
    /// What the run before the last reload found, and this one does not.
    const std::vector<Finding> &resolvedFindings() const { return m_resolved; }

    /// @p node is selected instead of the first finding.
    void open(SessionOptions setup, std::string node = {});
    /// Reads everything again, and keeps rules, marks and manual pairs.
    void reload();
    void swapSides();
    void cancel();

    NodeLocation getCurrentLocation() const;
    /// Loads its dump pair if another is shown.
    void goTo(const NodeLocation &location);
    void goTo(const ReportFinding &entry);

    // These need run().
    void setRules(RuleSetKind rules);
    void setSuppressions(Suppressions suppressions);
    void setManualPairs(std::vector<ManualPair> pairs);
    /// Reads @p file in the background, and emits failed() if it is no tokenizer.
    void setTokenizer(const QString &file);
    /// The file that keeps the benign marks from now on.
    void setSuppressionFile(const QString &file) { m_setup.options[QStringLiteral("benign")] = file; }

Q_SIGNALS:
    /// Another comparison is on its way, unless @p isReload.
    void opening(bool isReload);
    void runChanged();
    void busyChanged();
    void progressed(const driftscope::Progress &progress);
    void failed(const driftscope::Diagnostic &diagnostic);
    /// Everything that was asked for is shown, has failed or was cancelled.
    void settled();

private:
    void start(SessionOptions opened, std::optional<ComparisonOptions> userSettings);
    ComparisonReport computeReport(const ComparisonPipeline &pipeline, const StageCache &cache,
                                   const TaskContext &task);
    void replacePipeline(ComparisonPipeline pipeline);
    void showReport(ComparisonReport result);
    void load(const NodeLocation &location, const ComparisonPtr &cached);
    void show(std::size_t dumpPairIndex, ComparisonPtr comparison, ComparisonPtr attributed);
    void select(const NodeLocation &location);
    void reportActivity();

    Workspace m_workspace{this};
    SessionOptions m_setup;
    std::shared_ptr<const ComparisonPipeline> m_pipeline;
    StageCache m_cache; ///< Its comparison is the one that is shown, before cross-rank attribution.
    std::string m_requestedNode;
    bool m_hasNavigated = false; ///< The user has gone somewhere, so the first finding must not take them away.
    bool m_isLoadingAnother = false; ///< The dump pair job will replace what is shown.
    bool m_isShownStale = false;
    std::vector<Finding> m_findingsBeforeReload;
    std::vector<Finding> m_resolved;
    JobTracker m_reportJob{this};
    JobTracker m_dumpPairJob{this};
    JobTracker m_tokenizerJob{this};
};

} // namespace driftscope
