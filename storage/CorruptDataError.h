// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <exception>

namespace driftscope::saved {

/// Thrown where a saved comparison contradicts its format or itself. DriftFile turns it into a Error.
struct CorruptDataError : std::exception
{
};

/// Thrown for an enumerator that only a later release knows.
struct UnknownEnumeratorError : std::exception
{
};

inline void require(bool condition)
{
    if (!condition)
        throw CorruptDataError();
}

} // namespace driftscope::saved
