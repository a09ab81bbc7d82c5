// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/graph/ShownGraph.h"

#include <QAction>
#include <QLabel>
#include <QTest>

namespace driftscope::test {

ShownGraph::ShownGraph(const ComparisonPtr &comparison, const QString &layoutProgram)
{
    pane.controller().setLayoutProgram(layoutProgram);
    pane.resize(900, 600);
    pane.show();
    if (!QTest::qWaitForWindowActive(&pane))
        throw std::runtime_error("The pane did not become active");
    pane.setFocus();
    workspace.setComparison(comparison, nullptr);
    settle();
}

void ShownGraph::settle() const
{
    if (!QTest::qWaitFor([this] { return !pane.controller().isBusy(); }, 60'000))
        throw std::runtime_error("No scene arrived");
    QCoreApplication::processEvents();
}

void ShownGraph::trigger(const char *command) const
{
    pane.findChild<QAction *>(QLatin1String(command))->trigger();
    settle();
}

void ShownGraph::press(Qt::Key key) const
{
    QTest::keyClick(&pane.view(), key);
    settle();
}

void ShownGraph::select(std::string_view node)
{
    workspace.select(pairNamed(*workspace.comparison(), node));
    settle();
}

std::uint32_t ShownGraph::getNumber(std::string_view node) const
{
    const Comparison &comparison = *workspace.comparison();
    return scene().find(BoxKey::of(*comparison.alignment, pairNamed(comparison, node)));
}

bool ShownGraph::shows(std::string_view node) const
{
    return getNumber(node) != 0;
}

const SceneBox &ShownGraph::box(std::string_view node) const
{
    if (!shows(node))
        throw std::runtime_error(std::string(node) + " has no box");
    return scene().boxes[getNumber(node)];
}

QString ShownGraph::titlesIn(const SceneBox &parent) const
{
    QStringList titles;
    for (const SceneBox &child : std::span(scene().boxes).subspan(1)) {
        if (&scene().boxes[child.parent] == &parent)
            titles << child.labelOn(GraphSide::Merged).title;
    }
    return titles.join(u", ");
}

const SceneEdge *ShownGraph::edge(std::string_view from, std::string_view to) const
{
    const auto found = std::ranges::find(scene().edges, std::pair(getNumber(from), getNumber(to)),
                                         [](const SceneEdge &each) { return std::pair(each.from, each.to); });
    return found == scene().edges.end() ? nullptr : &*found;
}

std::string ShownGraph::selectedName() const
{
    const Alignment &alignment = *workspace.comparison()->alignment;
    const AlignedNodeId pair = workspace.selectedPair();
    return std::string(pair ? alignment.getPrimaryDump(pair).getName(alignment.getPrimaryNodeId(pair)) : "");
}

QString ShownGraph::message() const
{
    return pane.findChild<QLabel *>()->text();
}

} // namespace driftscope::test
