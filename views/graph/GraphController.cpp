// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/GraphController.h"

#include "views/JobTracker.h"
#include "views/Workspace.h"
#include "views/graph/SceneBuilder.h"

namespace driftscope {

GraphController::GraphController(Workspace &workspace, GraphView &view, GraphView &counterpart, QObject *parent)
    : QObject(parent)
    , m_workspace(workspace)
    , m_view(view)
    , m_counterpart(counterpart)
    , m_job(new JobTracker(this))
{
    for (GraphView *each : {&view, &counterpart}) {
        connect(each, &GraphView::cameraChanged, each == &view ? &counterpart : &view, &GraphView::setCamera);
        connect(each, &GraphView::boxChosen, this, &GraphController::choose);
        connect(each, &GraphView::toggleRequested, this, &GraphController::toggle);
    }
    connect(m_job, &JobTracker::failed, this,
            [this](const Diagnostic &error) { m_view.setPlaceholder(error.message.toQString()); });
    connect(&workspace, &Workspace::comparisonChanged, this, &GraphController::takeComparison);
    connect(&workspace, &Workspace::selectionChanged, this, &GraphController::followSelection);
    takeComparison(false);
    followSelection();
}

const SceneBox *GraphController::currentBox() const
{
    return m_view.current() == 0 ? nullptr : &scene()->boxes[m_view.current()];
}

bool GraphController::isBusy() const
{
    return m_job->isRunning();
}

void GraphController::setActive(bool isActive)
{
    m_isActive = isActive;
    if (isActive && m_pendingAim)
        rebuild(*m_pendingAim);
}

void GraphController::takeComparison(bool isSameAlignment)
{
    if (!isSameAlignment) {
        m_job->cancel();
        m_state = {.foldsHealthyLayers = m_state.foldsHealthyLayers};
        m_currentKey = {};
        m_followedPair = {};
        m_pendingAim.reset();
        m_view.setScene(nullptr);
        m_counterpart.setScene(nullptr);
        m_view.setPlaceholder(m_workspace.comparison() ? tr("Laying out the graph…") : QString());
        Q_EMIT changed();
    }
    // A new evaluation may fold the layer around the current box.
    if (currentBox() && !m_state.revealed)
        m_state.revealed = currentBox()->pair;
    rebuild(isSameAlignment ? Aim::HoldCurrent : Aim::CentreCurrent);
}

void GraphController::followSelection()
{
    const AlignedNodeId pair = m_workspace.selectedPair();
    if (std::exchange(m_followedPair, pair) == pair)
        return;
    m_state.pinned = m_state.revealed = pair;
    m_currentKey = pair ? BoxKey::of(*m_workspace.comparison()->alignment, pair) : BoxKey();
    if (pair)
        m_state.showsBackward = isInBackwardPass(*m_workspace.comparison()->alignment, pair);
    rebuild(pair ? Aim::CentreCurrent : Aim::HoldCurrent);
}

void GraphController::choose(std::uint32_t box)
{
    setCurrent(box);
    if (const AlignedNodeId pair = scene()->boxes[box].pair; pair && pair != m_followedPair) {
        m_followedPair = pair;
        if (!scene()->index->isWorthShowing(pair))
            m_state.pinned = pair;
        m_workspace.select(pair);
        if (m_trace)
            rebuild(Aim::HoldCurrent);
    }
    Q_EMIT changed();
}

void GraphController::setCurrent(std::uint32_t box)
{
    m_currentKey = scene()->boxes[box].key;
    m_view.setCurrent(box);
    m_counterpart.setCurrent(box);
}

void GraphController::toggle(std::uint32_t box)
{
    const BoxKey key = scene()->boxes[box].key;
    m_state.revealed = {};
    if (m_state.open.erase(key) == 0)
        m_state.open.insert(key);
    choose(box);
    rebuild(Aim::ShowCurrent);
}

void GraphController::openDeeply(std::uint32_t box)
{
    if (!scene())
        return;
    m_state.openDeeply = scene()->boxes[box].key;
    rebuild(Aim::ShowCurrent);
}

void GraphController::closeAll()
{
    while (currentBox() && currentBox()->parent != 0)
        setCurrent(currentBox()->parent);
    m_state.open.clear();
    m_state.revealed = {};
    rebuild(Aim::CentreCurrent);
}

void GraphController::showPass(bool isBackward)
{
    if (!m_workspace.comparison() || isBackward == m_state.showsBackward)
        return;
    const Alignment &alignment = *m_workspace.comparison()->alignment;
    const AlignedNodeId selected = m_workspace.selectedPair();
    for (const AlignedNodeId candidate :
         {selected, selected ? findCounterpartInOtherPass(alignment, selected) : AlignedNodeId()}) {
        if (candidate && isInBackwardPass(alignment, candidate) == isBackward) {
            m_followedPair = {};
            m_workspace.select(candidate);
            followSelection();
            return;
        }
    }
    m_state.showsBackward = isBackward;
    m_currentKey = {};
    rebuild(Aim::CentreCurrent);
}

void GraphController::setFoldsHealthyLayers(bool folds)
{
    m_state.foldsHealthyLayers = folds;
    m_state.revealed = currentBox() ? currentBox()->pair : AlignedNodeId();
    rebuild(Aim::HoldCurrent);
}

void GraphController::setTrace(std::optional<TraceDirection> direction)
{
    m_trace = direction;
    rebuild(Aim::HoldCurrent);
}

void GraphController::rebuild(Aim aim)
{
    // A request that overtakes another still owes the move that the first one promised.
    m_pendingAim = std::max(aim, m_pendingAim.value_or(aim));
    const ComparisonPtr &comparison = m_workspace.comparison();
    if (!m_isActive || !comparison) {
        m_job->cancel();
        return;
    }
    m_state.traced = m_trace ? m_workspace.selectedPair() : AlignedNodeId();
    m_state.traceDirection = m_trace.value_or(TraceDirection::Upstream);
    const auto known = scene() && &scene()->index->comparison() == comparison.get() ? scene()->index : nullptr;
    m_job->start(
        [comparison, known, state = m_state, font = m_view.font(), cache = m_cache,
         program = m_layoutProgram](const TaskContext &task) {
            LayoutEngine engine(program, *cache, task);
            return buildScene(known ? known : std::make_shared<const FlowIndex>(comparison, task), state, font, engine);
        },
        [this](const GraphScenePtr &built) { showScene(built); });
}

void GraphController::showScene(const GraphScenePtr &built)
{
    const auto getAnchor = [](const SceneBox &box) { return QPointF(box.rect.center().x(), box.rect.top()); };
    const bool hadCurrent = currentBox() != nullptr;
    const QPointF oldAnchor = hadCurrent ? getAnchor(*currentBox()) : QPointF();
    const Aim aim = std::exchange(m_pendingAim, std::nullopt).value_or(Aim::HoldCurrent);
    for (const SceneBox &box : std::span(built->boxes).subspan(1)) {
        if (box.isOpen)
            m_state.open.insert(box.key);
    }
    m_state.openDeeply.reset();
    m_state.opensMainModule = false;
    m_state.revealed = {};

    m_view.setPlaceholder(tr("This pass has no recorded calls."));
    m_view.setScene(built);
    m_counterpart.setScene(built);
    setCurrent(built->find(m_currentKey));
    const SceneBox *current = currentBox();
    if (aim == Aim::CentreCurrent) {
        m_view.centreOn(m_view.current());
    } else {
        const QPointF shift = current && hadCurrent ? getAnchor(*current) - oldAnchor : QPointF();
        m_view.setCamera({m_view.camera().centre + shift, m_view.camera().scale});
        if (current && aim == Aim::ShowCurrent)
            m_view.scrollTo(m_view.current());
    }
    Q_EMIT changed();
}

} // namespace driftscope
