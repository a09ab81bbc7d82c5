// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace driftscope {

/// Which task of a job this process is.
struct WorkerIndex
{
    int index = 0;
    int count = 1;
    int indexOnHost = 0; ///< Without a launcher, each task counts as the only one on its host.
    int countOnHost = 1;
    bool spansHosts = false; ///< As far as the launcher says.
};

/// Reads "I/N", counted from 0, or for "auto" the environment of torchrun, Open MPI, MPICH or Slurm. Throws Error.
WorkerIndex detectWorkerIndex(const std::string &text);

} // namespace driftscope
