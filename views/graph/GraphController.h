// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphView.h"
#include "views/graph/LayoutEngine.h"

namespace driftscope {

class JobTracker;
class Workspace;

/// Keeps what is open, rebuilds the scene in the background when that changes, and holds two views and the
/// workspace's selection in step.
class GraphController : public QObject
{
    Q_OBJECT

public:
    /// The camera is aimed through @p view, and @p twin follows it.
    GraphController(Workspace &workspace, GraphView &view, GraphView &counterpart, QObject *parent = nullptr);

    const GraphState &state() const { return m_state; }
    const GraphScenePtr &scene() const { return m_view.scene(); }
    /// Null if there is none.
    const SceneBox *currentBox() const;
    bool isBusy() const;

    /// Nothing is laid out while the graph is out of sight.
    void setActive(bool isActive);
    void setLayoutProgram(const QString &program) { m_layoutProgram = program; }

    void toggle(std::uint32_t box);
    /// Opens everything inside @p box, where 0 is the whole graph.
    void openDeeply(std::uint32_t box);
    void closeAll();
    /// Goes to the selected node's twin in that pass, if it has one.
    void showPass(bool isBackward);
    void setFoldsHealthyLayers(bool folds);
    /// The trace follows the selection until it is switched off.
    void setTrace(std::optional<TraceDirection> direction);
    std::optional<TraceDirection> trace() const { return m_trace; }

Q_SIGNALS:
    /// The scene, the current box or the state.
    void changed();

private:
    /// What the camera does when a new scene arrives. With no current box, the last one goes to the top.
    enum class Aim : std::uint8_t { HoldCurrent, ShowCurrent, CentreCurrent };

    void takeComparison(bool isSameAlignment);
    void followSelection();
    void choose(std::uint32_t box);
    void setCurrent(std::uint32_t box);
    void rebuild(Aim aim);
    void showScene(const GraphScenePtr &scene);

    Workspace &m_workspace;
    GraphView &m_view;
    GraphView &m_counterpart;
    JobTracker *m_job;
    std::shared_ptr<LayoutCache> m_cache = std::make_shared<LayoutCache>();
    QString m_layoutProgram = LayoutEngine::defaultProgram();
    GraphState m_state;
    std::optional<TraceDirection> m_trace;
    BoxKey m_currentKey;
    AlignedNodeId m_followedPair;
    std::optional<Aim> m_pendingAim; ///< Set while the scene is out of date.
    bool m_isActive = false;
};

} // namespace driftscope
