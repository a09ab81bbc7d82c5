// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace driftscope::pairing {

/// The parts of a dotted path; none for an empty one.
std::vector<std::string_view> getSegments(std::string_view path);
void appendSegment(std::string &path, std::string_view segment);

/// Whether a segment is a position in a list of modules.
bool isIndex(std::string_view segment);
/// The number in an index segment; 0 if it is too large.
int indexIn(std::string_view segment);

/// "mlp" for "blocks.3.mlp", and "blocks.3" for "model.blocks.3".
std::string_view getLastName(std::string_view path);

} // namespace driftscope::pairing
