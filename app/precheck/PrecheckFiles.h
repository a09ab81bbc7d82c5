// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/precheck/PrecheckTables.h"
#include "base/TaskContext.h"
#include "model/TensorSource.h"

#include <string>
#include <vector>

namespace driftscope::precheck {

// Each function throws Error, naming the file.

/// Reads accuracy_checking_details_<time>.csv, whether msprobe or Driftscope wrote it.
std::vector<DetailRow> readDetailRows(const std::string &file, const TaskContext &task = {});
/// Reads accuracy_checking_result_<time>.csv.
std::vector<CallResult> readCallResults(const std::string &file, const TaskContext &task = {});

/// The "acc_check" or "run_ut" section of msprobe's config.json.
struct PrecheckConfig
{
    std::vector<std::string> includedOperators; ///< "white_list". Empty includes all.
    std::vector<std::string> excludedOperators; ///< "black_list".
    std::string errorDataDirectory; ///< "error_data_path".
};

PrecheckConfig readPrecheckConfig(const std::string &file);

/// Writes the elements of @p tensor as a float64 .npy file.
void writeNpyFile(const std::string &file, const TensorReader &tensor, const Shape &shape,
                  const TaskContext &task = {});

/// @p shape as a Python tuple: "(2, 3)", "(4,)".
std::string formatShapeTuple(const Shape &shape);

} // namespace driftscope::precheck
