// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/Comparing.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace driftscope::test {

/// Text that a spreadsheet, a browser, a terminal or Python would act on if it were not escaped.
const std::vector<std::string> &activeTexts();

/// A diverged pair with rows of every result. Its faulty call takes activeTexts() as arguments and has them in its
/// stack, and its module is named like an HTML tag.
ComparisonPtr awkwardComparison(Workspace &space, const std::string &task = "tensor");

/// Whether Debian's Python, which has the system's packages, can import @p module.
bool pythonHas(const std::string &module);
/// What @p program prints, as JSON. Throws, with its standard error, if it fails.
QJsonDocument askPython(const std::string &program, const std::string &argument);

} // namespace driftscope::test
