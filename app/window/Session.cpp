// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Session.h"

#include "app/window/Demo.h"
#include "compare/distributed/CrossRankAttribution.h"
#include "importers/TokenizerFile.h"
#include "views/findings/NotableNodes.h"

#include <QThreadPool>

namespace driftscope {

namespace {

AlignedNodeId findPair(const Alignment &alignment, const NodeLocation &location)
{
    if (location.node.empty())
        return {};
    if (const NodeId node = location.isInBench ? NodeId() : alignment.target->findNode(location.node))
        return alignment.pairOfTarget[node];
    if (const NodeId node = alignment.bench->findNode(location.node))
        return alignment.pairOfBench[node];
    const StringId path = alignment.target->strings.find(location.node);
    for (const NodeId node : alignment.target->nodes.ids()) {
        if (path && alignment.target->nodes[node].path == path)
            return alignment.pairOfTarget[node];
    }
    return {};
}

NodeLocation getLocation(const ReportFinding &entry)
{
    const Finding &finding = entry.finding;
    return {entry.dumpPairIndex,  finding.node.empty() ? finding.benchNode : finding.node,
            finding.node.empty(), finding.pair,
            finding.row,          true};
}

/// What the user has set since the dumps were opened.
void copyUserSettings(const ComparisonOptions &from, ComparisonOptions &to)
{
    to.rules = from.rules;
    to.suppressions.insert(from.suppressions.begin(), from.suppressions.end());
    to.mapping.manualPairs = from.mapping.manualPairs;
}

} // namespace

Session::Session(QObject *parent)
    : QObject(parent)
{
    for (JobTracker *job : {&m_reportJob, &m_dumpPairJob, &m_tokenizerJob}) {
        connect(job, &JobTracker::progressed, this, &Session::progressed);
        connect(job, &JobTracker::failed, this, &Session::failed);
        // Queued, because a delivery often starts the next job.
        connect(job, &JobTracker::runningChanged, this, &Session::reportActivity, Qt::QueuedConnection);
    }
    connect(&m_workspace, &Workspace::dumpPairRequested, this, [this](std::size_t dumpPairIndex, const QString &node) {
        goTo(NodeLocation{dumpPairIndex, node.toStdString()});
    });
}

void Session::reportActivity()
{
    Q_EMIT busyChanged();
    if (!isBusy())
        Q_EMIT settled();
}

void Session::open(SessionOptions setup, std::string node)
{
    m_requestedNode = std::move(node);
    m_findingsBeforeReload.clear();
    Q_EMIT opening(false);
    start(std::move(setup), std::nullopt);
}

void Session::reload()
{
    if (m_cache.report()) {
        m_findingsBeforeReload.clear();
        for (const ReportFinding &entry : m_cache.report()->findings)
            m_findingsBeforeReload.push_back(entry.finding);
    }
    Q_EMIT opening(true);
    start(m_setup, m_pipeline ? std::optional(m_pipeline->options()) : std::nullopt);
}

void Session::swapSides()
{
    ComparisonOptions userSettings = m_pipeline->options();
    for (ManualPair &pair : userSettings.mapping.manualPairs)
        std::swap(pair.target, pair.bench);
    m_findingsBeforeReload.clear();
    Q_EMIT opening(false);
    start(m_setup.swapped(), std::move(userSettings));
}

void Session::start(SessionOptions opened, std::optional<ComparisonOptions> userSettings)
{
    m_dumpPairJob.cancel();
    m_tokenizerJob.cancel();
    m_resolved.clear();
    m_workspace.setRunResult(nullptr);
    show(0, nullptr, nullptr);
    m_setup = std::move(opened);
    m_pipeline = nullptr;
    m_cache = {};
    m_hasNavigated = false;
    const auto work = [this, userSettings = std::move(userSettings), stated = m_setup](const TaskContext &task) {
        SessionOptions setup = stated;
        if (setup.isDemo && setup.target.isEmpty()) {
            const QString directory = unpackDemo(task);
            setup.target = directory + QStringLiteral("/target");
            setup.bench = directory + QStringLiteral("/bench");
        }
        ComparisonOptions options = setup.toComparisonOptions();
        if (userSettings)
            copyUserSettings(*userSettings, options);
        const auto pipeline = std::make_shared<const ComparisonPipeline>(std::move(options), task);
        m_reportJob.post(task, [this, setup, pipeline] {
            m_setup = setup;
            m_pipeline = pipeline;
            if (!setup.isDemo)
                saveRecentSession(setup);
            Q_EMIT runChanged();
        });
        return pipeline->savedResult() ? pipeline->compareAll(task) : computeReport(*pipeline, {}, task);
    };
    m_reportJob.start(work, [this](ComparisonReport result) { showReport(std::move(result)); });
    Q_EMIT runChanged();
    Q_EMIT busyChanged();
}

/// Runs on the job's thread, and shows the comparison of the current dump pair as soon as there is one.
ComparisonReport Session::computeReport(const ComparisonPipeline &pipeline, const StageCache &cache,
                                        const TaskContext &task)
{
    const bool isUpdate = cache.hasCompleteComparison();
    return cache.computeReport(pipeline, task, [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
        m_reportJob.post(task, [this, isUpdate, dumpPairIndex, comparison] {
            if (dumpPairIndex == m_workspace.dumpPairIndex() && (isUpdate || !m_dumpPairJob.isRunning()))
                show(dumpPairIndex, comparison, comparison);
        });
    });
}

void Session::cancel()
{
    m_reportJob.cancel();
    m_dumpPairJob.cancel();
}

void Session::setRules(RuleSetKind rules)
{
    replacePipeline(m_pipeline->withRules(rules));
}

void Session::setSuppressions(Suppressions suppressions)
{
    replacePipeline(m_pipeline->withSuppressions(std::move(suppressions)));
}

void Session::setManualPairs(std::vector<ManualPair> pairs)
{
    Mapping mapping = m_pipeline->options().mapping;
    mapping.manualPairs = std::move(pairs);
    replacePipeline(m_pipeline->withMapping(std::move(mapping)));
}

void Session::setTokenizer(const QString &file)
{
    m_tokenizerJob.start([path = file.toStdString()](const TaskContext &) { return readTokenizerFile(path); },
                         [this, file](std::shared_ptr<const Vocabulary> vocabulary) {
                             m_setup.options[QStringLiteral("tokenizer")] = file;
                             replacePipeline(m_pipeline->withVocabulary(std::move(vocabulary)));
                         });
    Q_EMIT busyChanged();
}

void Session::replacePipeline(ComparisonPipeline pipeline)
{
    m_dumpPairJob.cancel();
    m_pipeline = std::make_shared<const ComparisonPipeline>(std::move(pipeline));
    m_isShownStale = true;
    if (!m_cache.isReportValid(*m_pipeline))
        m_workspace.setRunResult(nullptr);
    const auto work = [this, changed = m_pipeline, cache = m_cache](const TaskContext &task) {
        return computeReport(*changed, cache, task);
    };
    m_reportJob.start(work, [this](ComparisonReport result) { showReport(std::move(result)); });
    Q_EMIT runChanged();
    Q_EMIT busyChanged();
}

void Session::showReport(ComparisonReport result)
{
    m_cache.storeReport(*m_pipeline, std::make_shared<const ComparisonReport>(std::move(result)));
    std::set<std::string_view> keys;
    for (const ReportFinding &entry : m_cache.report()->findings)
        keys.insert(entry.finding.key);
    if (!m_findingsBeforeReload.empty()) {
        m_resolved = std::exchange(m_findingsBeforeReload, {});
        std::erase_if(m_resolved, [&](const Finding &finding) { return keys.contains(finding.key); });
    }
    m_workspace.setRunResult(m_cache.report());
    if (m_dumpPairJob.isRunning())
        return;

    NodeLocation location = getCurrentLocation();
    if (!m_cache.comparison()) {
        const auto readable = std::ranges::find(m_cache.report()->dumpPairs, false, &DumpPairSummary::isUnreadable);
        location.dumpPairIndex
            = readable == m_cache.report()->dumpPairs.end() ? 0 : readable - m_cache.report()->dumpPairs.begin();
    }
    if (!m_requestedNode.empty())
        location = {location.dumpPairIndex, m_requestedNode};
    else if (!m_hasNavigated && !location.pair && !m_cache.report()->findings.empty())
        location = getLocation(m_cache.report()->findings.front());
    const bool isShown = m_cache.hasCompleteComparison() && location.dumpPairIndex == m_workspace.dumpPairIndex();
    if (isShown)
        select(location);
    if (!isShown || m_cache.report()->dumpPairs.size() > 1)
        load(isShown ? NodeLocation{location.dumpPairIndex} : location, isShown ? m_cache.comparison() : nullptr);
}

NodeLocation Session::getCurrentLocation() const
{
    const AlignedNodeId pair = m_workspace.selectedPair();
    if (!pair)
        return {m_workspace.dumpPairIndex()};
    const Alignment &alignment = *m_workspace.comparison()->alignment;
    return {m_workspace.dumpPairIndex(),
            std::string(alignment.getPrimaryDump(pair).getName(alignment.getPrimaryNodeId(pair))),
            !alignment.pairs[pair].target, pair, m_workspace.selectedRow()};
}

void Session::goTo(const ReportFinding &entry)
{
    goTo(getLocation(entry));
}

void Session::goTo(const NodeLocation &location)
{
    if (!m_pipeline || location.dumpPairIndex >= m_pipeline->dumpPairs().size())
        return;
    m_hasNavigated = true;
    if (!m_cache.comparison() || location.dumpPairIndex != m_workspace.dumpPairIndex())
        return load(location, nullptr);
    if (isLoadingDumpPair())
        m_dumpPairJob.cancel();
    select(location);
}

/// Compares a dump pair unless it is @p cached, and shows it as the whole run sees it.
void Session::load(const NodeLocation &location, const ComparisonPtr &cached)
{
    m_isLoadingAnother = !cached;
    const ComparisonReportPtr result = m_workspace.runResult();
    const auto work = [this, pipeline = m_pipeline, result, location, cached](const TaskContext &task) {
        const auto showPreview = [&](std::size_t dumpPairIndex, const ComparisonPtr &preview) {
            m_dumpPairJob.post(task, [this, dumpPairIndex, preview] {
                m_isLoadingAnother = false;
                show(dumpPairIndex, preview, preview);
            });
        };
        const ComparisonPtr comparison = cached ? cached : pipeline->compare(location.dumpPairIndex, task, showPreview);
        return std::pair(comparison,
                         result ? applyCrossRankAttribution(comparison, *result, location.dumpPairIndex) : comparison);
    };
    m_dumpPairJob.start(work, [this, result, location](const std::pair<ComparisonPtr, ComparisonPtr> &loaded) {
        show(location.dumpPairIndex, loaded.first, loaded.second);
        select(location);
        if (m_workspace.runResult() != result)
            load(NodeLocation{location.dumpPairIndex}, m_cache.comparison());
    });
    Q_EMIT busyChanged();
}

void Session::show(std::size_t dumpPairIndex, ComparisonPtr comparison, ComparisonPtr attributed)
{
    NodeLocation selection = getCurrentLocation();
    ComparisonPtr released = m_workspace.comparison();
    if (m_pipeline && comparison != m_cache.comparison())
        m_cache.storeComparison(*m_pipeline, dumpPairIndex, std::move(comparison));
    m_isShownStale = false;
    if (attributed == released)
        return;
    m_workspace.setComparison(std::move(attributed), m_pipeline ? m_pipeline->tensors() : nullptr, dumpPairIndex);
    if (m_cache.comparison() && !m_workspace.selectedPair() && !selection.node.empty())
        m_workspace.select(findPair(*m_cache.comparison()->alignment, selection));
    // Freeing a gigabyte would hold the GUI thread.
    QThreadPool::globalInstance()->start([released = std::move(released)] { });
}

void Session::select(const NodeLocation &location)
{
    const Alignment &alignment = *m_cache.comparison()->alignment;
    const bool isRequested = !std::exchange(m_requestedNode, {}).empty();
    const bool fits = location.pair && location.pair.index() < alignment.pairs.size()
        && (location.isFromResult
            || alignment.getPrimaryDump(location.pair).getName(alignment.getPrimaryNodeId(location.pair))
                == location.node);
    if (fits)
        m_workspace.select(location.pair,
                           alignment.pairs[location.pair].rows.contains(location.row) ? location.row
                                                                                      : AlignedValueId());
    else if (const AlignedNodeId pair = findPair(alignment, location))
        m_workspace.select(pair);
    else if (isRequested)
        Q_EMIT failed({Severity::Error, {}, TranslatableMessage::tr("No node is named \"%1\".").arg(location.node)});
    if (!m_workspace.selectedPair())
        m_workspace.select(findInitialSelection(*m_cache.comparison()));
}

} // namespace driftscope
