// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/DiagnosisInput.h"

namespace driftscope {

/// How one call relates to the others.
struct CallRelations
{
    AlignedNodeId forward; ///< For a backward or gradient node.
    AlignedNodeId backward; ///< For a forward call.
    AlignedNodeId previousSibling; ///< The latest call at the same position in another instance of a repeated block.
    /// A paired API call next to one-sided calls. The two runs may decompose one computation differently there, so
    /// its values need not correspond.
    bool isIntermediate = false;
    bool isInUpdate = false; ///< A forward API call outside every module, after a backward pass: clipping, optimizer.
    bool followsUpdate = false; ///< An optimizer step may have preceded the call.
};

Table<AlignedNodeId, CallRelations> findCallRelations(const DiagnosisInput &input);

/// Whether only one run has @p pair, and no other pair accounts for it.
bool isOneSidedCall(const Alignment &alignment, AlignedNodeId pair);

} // namespace driftscope
