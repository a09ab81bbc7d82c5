// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/shards/WorkerIndex.h"

#include "base/Diagnostic.h"

#include <QStringList>

#include <array>
#include <optional>

namespace driftscope {
namespace {

struct Launcher
{
    const char *index;
    const char *count;
    const char *indexOnHost;
    const char *countOnHost;
};

/// Innermost first: torchrun and mpirun may themselves run inside a Slurm job.
constexpr std::array launchers = {
    Launcher{"RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
             "OMPI_COMM_WORLD_LOCAL_SIZE"},
    Launcher{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    Launcher{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
};

std::optional<WorkerIndex> getLocation(const QString &index, const QString &count)
{
    constexpr int maxTasks = 1'000'000;
    bool isNumber = false;
    const WorkerIndex location{index.toInt(&isNumber), count.toInt()};
    if (!isNumber || location.index < 0 || location.index >= location.count || location.count > maxTasks)
        return std::nullopt;
    return location;
}

/// Slurm lists every host's count, as in "8(x3),4"; the other launchers give this host's alone.
QString countOnThisHost(const QString &counts)
{
    int host = counts.contains(u',') ? qEnvironmentVariableIntValue("SLURM_NODEID") : 0;
    for (const QString &entry : counts.split(u',')) {
        host -= std::max(1, entry.section(u'x', 1).remove(u')').toInt());
        if (host < 0)
            return entry.section(u'(', 0, 0);
    }
    return {};
}

std::optional<WorkerIndex> placeFromEnvironment()
{
    std::optional<WorkerIndex> worker;
    for (const Launcher &launcher : launchers) {
        const std::optional<WorkerIndex> reported
            = getLocation(qEnvironmentVariable(launcher.index), qEnvironmentVariable(launcher.count));
        if (!worker)
            worker = reported;
        // Slurm's pmi2 plugin sets PMI_RANK without a host layout. An outer launcher's layout applies only if that
        // launcher started the same tasks.
        if (!reported || reported->index != worker->index || reported->count != worker->count)
            continue;
        const QString hostCount = countOnThisHost(qEnvironmentVariable(launcher.countOnHost));
        if (const auto onHost = getLocation(qEnvironmentVariable(launcher.indexOnHost), hostCount)) {
            worker->indexOnHost = onHost->index;
            worker->countOnHost = onHost->count;
            worker->spansHosts = onHost->count < worker->count;
            break;
        }
    }
    return worker;
}

} // namespace

WorkerIndex detectWorkerIndex(const std::string &text)
{
    if (text == "auto") {
        if (const std::optional<WorkerIndex> location = placeFromEnvironment())
            return *location;
        throw Error(
            {},
            TranslatableMessage::tr(
                "--shard auto found no task index. Run it under srun, mpirun or torchrun, or specify --shard I/N."));
    }
    const QString fraction = toQString(text);
    if (const std::optional<WorkerIndex> location
        = getLocation(fraction.section(u'/', 0, 0), fraction.section(u'/', 1)))
        return *location;
    throw Error(
        {}, TranslatableMessage::tr("Invalid --shard \"%1\": expected auto, or I/N with I from 0 to N - 1.").arg(text));
}

} // namespace driftscope
