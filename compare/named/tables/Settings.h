// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <string>

namespace driftscope {

/// How a setting compares, from the most to the least important.
enum class SettingDifference : std::uint8_t {
    AffectsNumerics,
    Undetermined, ///< On one side only, and it affects numerics unless it equals the other side's default.
    Other, ///< It differs or is on one side only, and is not known to change results.
    None,
};

/// Equal for the settings that correspond, such as HCCL_ALGO and NCCL_ALGO, or "optimizer.lr" and "learning_rate".
std::string makeSettingKey(std::string_view name);

/// Either node may be none.
SettingDifference compareSettings(const Dump &target, NodeId targetNode, const Dump &bench, NodeId benchNode);

} // namespace driftscope
