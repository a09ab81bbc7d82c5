// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Appends msprobe's name for the row of @p value. The parts of a derived value are joined by ';' where they differ.
void appendRowName(std::string &out, const Dump &dump, ValueId value);
std::string formatRowName(const Dump &dump, ValueId value);

/// The row's name without its node: "input.0", "parameters.weight".
std::string formatSlotLabel(const Dump &dump, ValueId value);

/// A node's name without what its place in the tree already says: "fc (Linear)", "matmul".
std::string formatShortLabel(const Dump &dump, NodeId node);

/// A name for a sentence: "blocks.2.attn", or for an API call "matmul in blocks.2.attn".
TranslatableMessage describeNode(const Dump &dump, NodeId node);

} // namespace driftscope
