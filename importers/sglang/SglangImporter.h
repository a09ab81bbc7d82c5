// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The flat directory of step=S___rank=R___dump_index=I___name=N.pt files that SGLang's dumper writes.
const Importer &getSglangDumperImporter();
/// The TP<t>_PP<p>_Rank<r>_pid<pid>/Pass<n>.pt files of SGLang's forward hook. A pass is a step.
const Importer &getSglangHookImporter();

} // namespace driftscope
