// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/csv/CsvReader.h"

using namespace driftscope;

/// The input is a CSV file with a column "name".
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    try {
        for (CsvReader csv(FileBytes("table.csv", std::string(data, data + size)), "name"); csv.next();) {
            csv.text(0);
            csv.number(1);
        }
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
