// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The tensor task of msprobe's AclGraphDumper: a `dump_tensor_data` directory without dump.json, whose files are named
/// `<api>.<call>.{input|input_kwargs|output}[.<slot>].pt`.
const Importer &getAclGraphImporter();

} // namespace driftscope
