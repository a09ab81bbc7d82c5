// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/configuration/ConfigurationImporter.h"

using namespace driftscope;

/// The input is a zip archive from msprobe's config_check.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    try {
        importConfiguration({}, FileBytes("input", std::string(data, data + size)), {});
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
