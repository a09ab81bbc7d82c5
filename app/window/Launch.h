// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QStringList>

namespace driftscope {

/// The whole program, from its arguments to its exit status. Throws Error for arguments that make no sense.
int launch(int argc, char **argv);

} // namespace driftscope
