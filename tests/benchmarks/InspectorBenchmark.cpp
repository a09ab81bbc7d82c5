// SPDX-License-Identifier: GPL-3.0-or-later

// Opens a simulated pair of float32 tensors, 1 GiB a side with one wrong element, in the tensor inspector.
// Usage: InspectorBenchmark [MEBIBYTES]

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/DumpWriter.h"
#include "views/Workspace.h"
#include "views/inspector/MapPlots.h"
#include "views/inspector/TensorInspector.h"

#include <qcustomplot.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QSpinBox>
#include <QTemporaryDir>
#include <QThread>
#include <QTreeWidget>

#include <sys/resource.h>

#include <fstream>
#include <iostream>
#include <random>

using namespace driftscope;

namespace {

constexpr int side = 2048;
constexpr int sliceMebibytes = 16;

/// Writes a dump of one call, and puts a large tensor in the place of its output's file.
std::string writeLargeRun(const std::string &directory, int slices, float fault)
{
    test::DumpWriter run({.task = "tensor"});
    run.api("Torch.matmul").in({test::randomTensor({2}, 1)}).out({test::randomTensor({2}, 2)});
    std::string dump = run.write(directory);
    const std::string header
        = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(slices) + ", 2048, 2048)}";
    std::ofstream file(directory + "/dump_tensor_data/Torch.matmul.0.forward.output.0.npy", std::ios::binary);
    file << "\x93NUMPY\1" << '\0' << static_cast<char>(header.size()) << '\0' << header;
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): both sides need the same numbers.
    std::normal_distribution<float> normal;
    std::vector<float> slice(std::size_t(side) * side);
    std::ranges::generate(slice, [&] { return normal(random); });
    for (int index = 0; index < slices; ++index) {
        slice[1234 * side + 567] += index == slices - 1 ? fault : 0;
        file.write(reinterpret_cast<const char *>(slice.data()), std::ssize(slice) * 4);
    }
    return dump;
}

} // namespace

int main(int argc, char **argv)
{
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const int slices = std::max(2, QApplication::arguments().value(1, QStringLiteral("1024")).toInt() / sliceMebibytes);
    const QTemporaryDir directory;
    const std::string root = directory.path().toStdString();
    const ComparisonPipeline run(
        {.target = writeLargeRun(root + "/target", slices, 50), .bench = writeLargeRun(root + "/bench", slices, 0)});
    Workspace workspace;
    workspace.setComparison(run.compare(0), run.tensors());
    TensorInspector inspector(workspace);
    inspector.resize(1100, 700);
    inspector.show();
    QApplication::processEvents();

    QElapsedTimer clock;
    qint64 longestStall = 0;
    const auto report = [&](const char *what, const auto &isDone) {
        do {
            QThread::msleep(1);
            const qint64 before = clock.elapsed();
            QApplication::processEvents();
            longestStall = std::max(longestStall, clock.elapsed() - before);
        } while (!isDone() && inspector.isBusy());
        std::cout << what << ": " << clock.elapsed() << " ms\n";
    };
    const auto never = [] { return false; };
    const auto *worst = inspector.findChild<QTreeWidget *>();
    const auto *map = inspector.findChild<TensorHeatMap *>()->findChild<QCustomPlot *>();
    std::cout << slices * sliceMebibytes << " MiB a side\n";
    clock.start();
    workspace.select(workspace.comparison()->alignment->rows.back().pair);
    report("heat map", [&] { return map->plottableCount() > 0; });
    report("worst elements", [&] { return worst->topLevelItemCount() > 0; });
    report("everything", never);
    const bool isFound = worst->topLevelItemCount() == 1
        && worst->topLevelItem(0)->text(0) == QStringLiteral("[%1, 1234, 567]").arg(slices - 1);
    clock.start();
    inspector.findChild<QSpinBox *>()->setValue(1);
    report("another slice", never);

    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    std::cout << "longest stall of the window: " << longestStall << " ms\npeak memory: " << usage.ru_maxrss / 1024
              << " MiB\n"
              << (isFound ? "the wrong element was found\n" : "THE WRONG ELEMENT WAS MISSED\n");
    return isFound ? 0 : 1;
}
