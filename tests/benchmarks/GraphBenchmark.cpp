// SPDX-License-Identifier: GPL-3.0-or-later
// Times the graph on a pair of dumps: opening modules, and drawing frames with thousands of boxes open.
//
//   GraphBenchmark TARGET BENCH

#include "app/pipeline/ComparisonPipeline.h"
#include "views/Workspace.h"
#include "views/graph/GraphController.h"
#include "views/graph/GraphPane.h"

#include <QApplication>
#include <QElapsedTimer>

#include <cmath>
#include <cstdio>

using namespace driftscope;

namespace {

class Timings
{
public:
    void measure(const std::function<void()> &work)
    {
        QElapsedTimer timer;
        timer.start();
        work();
        m_milliseconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }

    void print(const std::string &what)
    {
        if (m_milliseconds.empty())
            return;
        std::ranges::sort(m_milliseconds);
        std::printf("%-44s median %6.1f ms, worst %6.1f ms, of %zu\n", what.c_str(),
                    m_milliseconds[m_milliseconds.size() / 2], m_milliseconds.back(), m_milliseconds.size());
    }

private:
    std::vector<double> m_milliseconds;
};

void waitUntilPainted(GraphPane &pane)
{
    while (pane.controller().isBusy())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QCoreApplication::processEvents();
}

/// Opens closed modules, spread evenly over the scene, one at a time.
void timeExpanding(GraphPane &pane)
{
    constexpr std::size_t count = 40;
    Timings timings;
    for (std::size_t round = 0; round < count; ++round) {
        const std::vector<SceneBox> &boxes = pane.controller().scene()->boxes;
        const auto found = std::find_if(boxes.begin() + boxes.size() * round / count, boxes.end(),
                                        [](const SceneBox &box) { return box.isExpandable && !box.isOpen; });
        if (found == boxes.end())
            break;
        timings.measure([&] {
            pane.controller().toggle(static_cast<std::uint32_t>(found - boxes.begin()));
            waitUntilPainted(pane);
        });
    }
    timings.print("Expand a module");
}

/// Closes and opens modules while everything else is open.
void timeReopening(GraphPane &pane)
{
    constexpr std::size_t count = 20;
    Timings timings;
    const GraphScenePtr whole = pane.controller().scene();
    for (std::size_t round = 1; round < count; ++round) {
        const std::uint32_t box = whole->boxes[whole->boxes.size() * round / count].parent;
        if (box == 0)
            continue;
        const auto toggle = [&] {
            pane.controller().toggle(box);
            waitUntilPainted(pane);
        };
        toggle();
        timings.measure(toggle);
    }
    timings.print("Expand a module with all else open");
}

void timeFrames(GraphView &view)
{
    constexpr int frames = 100;
    const QRectF bounds = view.scene()->bounds();
    const auto draw = [&](Timings &timings, double depth, double scale) {
        timings.measure([&] {
            view.setCamera({{bounds.center().x(), bounds.height() * depth}, scale});
            QCoreApplication::processEvents();
        });
    };
    for (const double scale : {1.0, 0.6, 0.42, 0.25, 0.1}) {
        Timings panning;
        for (int frame = 0; frame < frames; ++frame)
            draw(panning, (frame + 0.5) / frames, scale);
        panning.print("Pan at " + std::to_string(std::lround(scale * 100)) + "%");
    }
    view.zoomToFit();
    const double farthest = view.camera().scale;
    Timings zooming;
    for (int frame = 0; frame < frames; ++frame)
        draw(zooming, 0.5, farthest * std::pow(3 / farthest, (frame + 1.0) / frames));
    zooming.print("Zoom from the whole graph to 300%");
}

} // namespace

int main(int argc, char **argv)
{
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    if (argc != 3) {
        std::fputs("Usage: GraphBenchmark TARGET BENCH\n", stderr);
        return 2;
    }
    Workspace workspace;
    GraphPane pane(workspace);
    pane.resize(1920, 1080);
    pane.show();
    try {
        workspace.setComparison(ComparisonPipeline({argv[1], argv[2]}).compare(0), nullptr);
    } catch (const Error &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
    waitUntilPainted(pane);
    timeExpanding(pane);

    Timings all;
    all.measure([&] {
        pane.controller().openDeeply(0);
        waitUntilPainted(pane);
    });
    all.print("Expand all, to " + std::to_string(pane.controller().scene()->boxes.size() - 1) + " boxes");
    timeFrames(pane.view());

    timeReopening(pane);
    return 0;
}
