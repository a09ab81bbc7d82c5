// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/Export.h"
#include "tests/support/SmallNetwork.h"

#include <QTemporaryDir>

namespace driftscope::test {

/// Two steps of a simulated run, with a fault in the second, and their saved comparison.
struct DriftFixture
{
    explicit DriftFixture(const SmallNetwork &bench = {}, ComparisonOptions request = {})
    {
        SmallNetwork target = bench;
        target.layersName = "模块";
        target.writeRun(path("target"), {0});
        target.faultyLayer = static_cast<int>(bench.batch % 3);
        target.writeRun(path("target"), {1});
        bench.writeRun(path("bench"), {0, 1});
        request.target = path("target");
        request.bench = path("bench");
        run.emplace(request);
        file = exportRun(*run, {Format::Drift}, path("saved")).files.at(0);
    }

    std::string path(const std::string &name) const { return directory.path().toStdString() + '/' + name; }

    QTemporaryDir directory;
    std::optional<ComparisonPipeline> run;
    std::string file;
};

} // namespace driftscope::test
