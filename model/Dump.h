// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "base/StringPool.h"
#include "base/Tree.h"
#include "model/Shape.h"
#include "model/Value.h"

#include <memory>

namespace driftscope {

enum class Framework : std::uint8_t { Unknown, PyTorch, MindSpore, MindTorch };

/// The richest evidence that a dump holds.
enum class DumpMode : std::uint8_t { Structure, Checksum, Statistics, Tensor };

enum class NodeKind : std::uint8_t {
    Module,
    Api,
    Group, ///< Only holds other nodes: "optimizer", "clip_grad", a static graph's scope.
    Saved, ///< A value saved by hand into debug.json.
};

enum class Direction : std::uint8_t { Forward, Backward, Gradient };

/// One call. The name's parts are interned; for "Module.blocks.0.fc.Linear.forward.2" and
/// "Torch.linalg.norm.2.forward":
struct Node
{
    StringId name; ///< Whole, as in the run's own dump.
    StringId prefix; ///< "Module"; "Torch".
    StringId path; ///< "blocks.0.fc"; none. Starts with the chunk number if the name does.
    StringId operation; ///< "Linear"; "linalg.norm".
    std::int32_t call = 0; ///< 2; 2.
    std::int32_t microStep = 0;
    NodeId forward; ///< For a backward or gradient node, the forward call that it differentiates.
    NodeId original; ///< For a recomputed forward call, the call that it repeats.
    IdRange<ValueId> values;
    StackId stack; ///< A backward or gradient node has its forward call's.
    std::uint16_t source = 0; ///< Index into Dump::sources.
    NodeKind kind = NodeKind::Api;
    Direction direction = Direction::Forward;
    bool hasRecord = false; ///< False for a node that only the hierarchy mentions.
    bool isRecomputed = false;
    bool hasRepairedParent = false;
    bool isFlaggedNan = false; ///< The collector's own NaN check fired.
    bool isCopy = false; ///< Shows an earlier node again, to compare its other tokens with another pass.
};

struct Frame
{
    StringId text; ///< Whole, as the collector wrote it.
    StringId file;
    StringId function;
    StringId code;
    std::int32_t line = 0;
    bool isFramework = false; ///< In PyTorch, MindSpore, the collector or Python itself, and not in the model's code.
};

/// Where one process wrote one step.
struct DumpSource
{
    std::string file; ///< dump.json, debug.json or their like.
    std::string tensorDirectory;
    std::optional<int> step; ///< Unset where no directory name gives one.
    std::optional<int> rank;
    /// The like of `file` for a static graph's further graphs. Importing makes each a source of its own.
    std::vector<std::string> moreFiles;
    bool isTimeSeries = false; ///< A monitor's output, which holds all of its steps.
    std::string format; ///< Importer::formatName() of the importer that detected it.

    bool operator==(const DumpSource &) const = default;
};

/// What one of the merged ranks calls a node, where that is not Node::name.
struct ShardName
{
    NodeId node;
    std::uint16_t source = 0;
    StringId name;
};

/// Everything that one run recorded for one step and rank, or for several ranks merged into one model.
struct Dump
{
    std::vector<DumpSource> sources; ///< One, unless ranks were merged or a step ran several static graphs.
    Framework framework = Framework::Unknown;
    DumpMode mode = DumpMode::Statistics;
    std::string task;
    std::string level;
    bool omitsScalars = false; ///< Only tensors were recorded, so an absent argument need not have its default.
    bool hashesStorageOrder = false; ///< Equal tensors with different strides have different checksums.

    StringPool strings;
    ShapePool shapes;
    /// In the order in which calls finished, so a forward module follows its children. Nodes without a record
    /// stand where the hierarchy places them.
    Table<NodeId, Node> nodes;
    /// Each node's range, and after them the derived values and hidden parts that belong to no range.
    Table<ValueId, Value> values;
    Table<DerivationId, Derivation> derivations;
    std::vector<ShardName> shardNames;
    /// Empty unless tokens were aligned: the id that each node, or the node that it copies, had on import.
    Table<NodeId, NodeId> importedNodes;
    Tree<NodeId> tree; ///< Siblings are in execution order.
    Table<FrameId, Frame> frames;
    Table<StackId, std::vector<FrameId>> stacks; ///< Innermost frame first.
    Diagnostics diagnostics;

    std::string_view getName(NodeId node) const { return node ? strings[nodes[node].name] : std::string_view(); }
    const Shape &getShape(ValueId value) const { return shapes[values[value].shape]; }
    /// A linear search, for one-off look-ups.
    NodeId findNode(std::string_view name) const;
    /// The innermost frame of the model's own code, or failing that the innermost of all.
    FrameId findUserFrame(NodeId node) const;
    /// The path of a module, or of the module around an API call.
    std::string_view getModulePath(NodeId node) const;
};

using DumpPtr = std::shared_ptr<const Dump>;

} // namespace driftscope
