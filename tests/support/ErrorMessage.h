// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"

#include <QString>

namespace driftscope::test {

/// The file and the message of the Error that @p action throws. Empty if it throws none.
template<typename Action>
QString captureErrorMessage(Action action)
{
    try {
        action();
    } catch (const Error &error) {
        // Unlike what(), this does not end at a NUL in the file name.
        const Diagnostic &diagnostic = error.diagnostic();
        return toQString((diagnostic.file.empty() ? "" : diagnostic.file + ": ") + diagnostic.message.toUtf8());
    }
    return {};
}

} // namespace driftscope::test
