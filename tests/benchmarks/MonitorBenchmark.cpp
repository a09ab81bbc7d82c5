// SPDX-License-Identifier: GPL-3.0-or-later

// Times opening a simulated monitor run of 10,000 steps by 500 tensors, alone and against a bench. Each step has its
// own files, as the monitor writes them by default. With a directory as argument, the runs are kept there.

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/MonitorWriter.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QTemporaryDir>

#include <cstdio>
#include <filesystem>

#include <sys/resource.h>

using namespace driftscope;

int main(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    const QTemporaryDir scratch;
    const std::string directory = argc > 1 ? argv[1] : scratch.path().toStdString();
    test::MonitoredRun run{.stepCount = 10'000, .layerCount = 125, .stepsPerFile = 1};
    for (const char *side : {"/bench/rank0", "/target/rank0"}) {
        if (!std::filesystem::exists(directory + side))
            run.write(directory + side);
        run.rounding = {1e-3, 0.05};
    }
    for (const bool hasBench : {false, true}) {
        QElapsedTimer timer;
        timer.start();
        const ComparisonReport result
            = ComparisonPipeline({directory + "/target", hasBench ? directory + "/bench" : ""}).compareAll();
        rusage usage = {};
        getrusage(RUSAGE_SELF, &usage);
        std::printf("%s: %lld ms, %ld MB at the peak. %s\n", hasBench ? "Two runs" : "One run", timer.elapsed(),
                    usage.ru_maxrss / 1024, result.headline.toUtf8().c_str());
    }
}
