// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "model/Value.h"

namespace driftscope {

/// A user's decision about two nodes, by name. An empty side unpairs the other.
struct ManualPair
{
    std::string target;
    std::string bench;
    bool includesChildren = true;
    bool includesRepeatedLayers = false;

    bool operator==(const ManualPair &) const = default;
};

/// Where a rule was written, to report it if it matches nothing.
struct RuleOrigin
{
    std::string file;
    int line = 0;

    bool operator==(const RuleOrigin &) const = default;
};

/// The target's name for something, and the bench's.
struct NameRule
{
    std::string target;
    std::string bench;
    RuleOrigin origin;

    bool operator==(const NameRule &) const = default;
};

/// Renames a child attribute inside every target module of one class.
struct LayerRule
{
    std::string targetClass; ///< "TopLayer" is the model itself.
    NameRule names;

    bool operator==(const LayerRule &) const = default;
};

/// Two positions that hold the same value. ValueRole::Input also stands for keywords.
struct SlotRule
{
    ValueRole role = ValueRole::Input;
    std::string target;
    std::string bench;

    bool operator==(const SlotRule &) const = default;
};

/// Two names for one operator, such as "Functional.blend" and "Torch.lerp". Applies whichever side has which.
struct ApiRule
{
    NameRule names;
    std::vector<SlotRule> slotRules;

    bool operator==(const ApiRule &) const = default;
};

struct SavedPair
{
    ManualPair pair;
    RuleOrigin origin;

    bool operator==(const SavedPair &) const = default;
};

/// Built-in names for comparing a training run, the target, with an inference engine.
enum class MappingPreset : std::uint8_t { None, Fsdp, Megatron };

/// Explicit dump pair rules. They beat inferred pairs, and each kind here beats those above it.
struct Mapping
{
    MappingPreset preset = MappingPreset::None;
    std::vector<ApiRule> apis;
    std::vector<NameRule> cells; ///< "path.Class", or a part of it.
    std::vector<LayerRule> layers;
    std::vector<NameRule> rows; ///< Whole row names.
    std::vector<SavedPair> savedPairs; ///< Later ones win.
    std::vector<ManualPair> manualPairs; ///< Later ones win.

    bool operator==(const Mapping &) const = default;

    bool empty() const
    {
        return preset == MappingPreset::None && apis.empty() && cells.empty() && layers.empty() && rows.empty()
            && savedPairs.empty() && manualPairs.empty();
    }
};

} // namespace driftscope
