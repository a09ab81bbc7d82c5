// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Comparison.h"

namespace driftscope {

Diagnostics Comparison::diagnostics() const
{
    Diagnostics all;
    for (const Diagnostics *part : {&target().diagnostics, &bench().diagnostics, &alignment->diagnostics,
                                    &measurements->diagnostics, &evaluation->diagnostics})
        all.insert(all.end(), part->begin(), part->end());
    return all;
}

} // namespace driftscope
