// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"

#include <cstdint>
#include <stdexcept>

namespace driftscope {

enum class Severity : std::uint8_t {
    Info, ///< Harmless: worth knowing, changes no verdict.
    Warning, ///< Something was repaired or left out.
    Error, ///< Data was lost, so the verdict cannot be "match".
};

/// A problem that the work survived.
struct Diagnostic
{
    Severity severity = Severity::Warning;
    std::string file; ///< Empty when no single file is to blame.
    TranslatableMessage message;

    bool operator==(const Diagnostic &) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

/// Thrown when a stage cannot go on. what() reads "file: cause".
class Error : public std::runtime_error
{
public:
    Error(const std::string &file, const TranslatableMessage &cause)
        : std::runtime_error(file.empty() ? cause.toUtf8() : file + ": " + cause.toUtf8())
        , m_diagnostic{Severity::Error, file, cause}
    {
    }

    const Diagnostic &diagnostic() const { return m_diagnostic; }

private:
    Diagnostic m_diagnostic;
};

} // namespace driftscope
