// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "storage/ColumnDecoder.h"

namespace driftscope::saved {

/// Format version 1 stores time series and offline results inside each dump. Reads them from @p blob, the blob that
/// @p comparison was decoded from, into @p comparison and its baseline.
void decodeVersion1Fields(DecodedBlob &blob, Comparison &comparison);

} // namespace driftscope::saved
