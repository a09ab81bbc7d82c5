// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/graph/ResidualNetwork.h"
#include "views/Workspace.h"
#include "views/graph/GraphController.h"
#include "views/graph/GraphPane.h"

namespace driftscope::test {

/// A graph pane on screen. Each method that changes the scene waits for the new one.
class ShownGraph
{
public:
    explicit ShownGraph(const ComparisonPtr &comparison, const QString &layoutProgram = LayoutEngine::defaultProgram());

    void settle() const;
    void trigger(const char *command) const;
    void press(Qt::Key key) const;
    void select(std::string_view node);

    const GraphScene &scene() const { return *pane.controller().scene(); }
    /// Throws unless the node has a box of its own.
    const SceneBox &box(std::string_view node) const;
    bool shows(std::string_view node) const;
    /// The titles of the boxes directly inside @p parent, joined by commas.
    QString titlesIn(const SceneBox &parent) const;
    const SceneEdge *edge(std::string_view from, std::string_view to) const;
    std::string selectedName() const;
    /// All that the pane says under the graph.
    QString message() const;

    Workspace workspace;
    GraphPane pane{workspace};

private:
    std::uint32_t getNumber(std::string_view node) const;
};

} // namespace driftscope::test
