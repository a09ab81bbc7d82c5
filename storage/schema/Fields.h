// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The schema of a saved comparison, for its writer, its reader and its validation alike. Each struct lists its
// fields in a visitFields() overload. A new field is one more line there: older files leave it at its default.
// The quoted names are in users' files and must never change.

#include "storage/schema/ComparisonFields.h"
#include "storage/schema/DumpFields.h"
#include "storage/schema/EnumeratorNames.h"
#include "storage/schema/GenerationFields.h"
#include "storage/schema/MappingFields.h"
#include "storage/schema/OutcomeFields.h"
#include "storage/schema/RecomputationFields.h"
#include "storage/schema/ReportFields.h"
#include "storage/schema/TokenFields.h"

namespace driftscope::saved {

struct IgnoreField
{
    void operator()(std::string_view, const auto &) const { }
};

template<typename T>
concept Record = requires(const T &record) { visitFields(record, IgnoreField()); };

} // namespace driftscope::saved
