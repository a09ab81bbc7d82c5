// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

#include <string>

namespace driftscope::test {

/// Four layers that each call tanh. The target has an extra call in layer 0, so its faulty call in layer 2 is
/// Torch.tanh.3.forward, and the bench's counterpart Torch.tanh.2.forward.
inline DumpWriter makeRunWithShiftedCalls(bool isTarget)
{
    DumpWriter run;
    for (unsigned layer = 0; layer < 4; ++layer) {
        const Item input = randomTensor({4, 4}, layer + 1);
        const Item output = randomTensor({4, 4}, layer == 2 && isTarget ? 20 : 10 + layer);
        run.enter("layers." + std::to_string(layer), "Block").in({input}).out({output});
        run.api("Torch.tanh").in({input}).out({output});
        if (layer == 0 && isTarget)
            run.api("Torch.tanh").in({randomTensor({3}, 30)}).out({randomTensor({3}, 31)});
        run.leave();
    }
    return run;
}

} // namespace driftscope::test
