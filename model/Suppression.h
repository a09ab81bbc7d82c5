// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Finding.h"

#include <map>
#include <string>

namespace driftscope {

struct ComparisonReport;

/// By Finding::key, the relative error that the user accepted.
using Suppressions = std::map<std::string, double>;

/// The version of the suppression file. Version 1 has keys without errors.
inline constexpr int suppressionFileFormat = 2;
/// A suppression applies up to this multiple of its accepted error.
inline constexpr double maxSuppressedErrorGrowth = 4;
/// For a suppression that was stored without its error. It then applies up to an error of 5%.
inline constexpr double defaultAcceptedError = 0.05 / maxSuppressedErrorGrowth;

/// The error to accept when suppressing @p finding: the largest that its key has in any step and rank of @p report,
/// which may be null.
double findMaxError(const Finding &finding, const ComparisonReport *report);

/// Sets Finding::isSuppressed and Finding::acceptedError.
void applySuppressions(const Suppressions &suppressions, Finding &finding);

} // namespace driftscope
