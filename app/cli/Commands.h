// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/cli/Console.h"

#include <QStringList>

namespace driftscope {

enum class ExitStatus : std::uint8_t { Success = 0, Diverged = 1, CouldNotRun = 2, Inconclusive = 3 };

/// Does what @p arguments say, which start with the program's name. Throws Error or CancelledError.
ExitStatus runCommand(QStringList arguments, Console &console);

} // namespace driftscope
