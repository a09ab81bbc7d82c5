// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Evaluation.h"

namespace driftscope {

/// Enough of a tensor to recognise it on another rank or in another step. Unrecorded statistics are NaN.
struct Fingerprint
{
    std::uint32_t hash = 0; ///< Of element count, statistics and checksum; 0 where there is no tensor.
    float max = unknownError;
    float min = unknownError;
    float rootMeanSquare = unknownError;
    float mean = unknownError;

    explicit operator bool() const { return hash != 0; }
};

/// What a comparison found for one tensor, or for a list of tensors taken as one.
struct TensorSummary
{
    Fingerprint target;
    Fingerprint bench;
    std::int64_t elementCount = 0;
    float error = unknownError; ///< As in RowEvaluation.
    DType dtype = DType::Unknown;
    Status status = Status::NotCompared;
    bool isMeasured = false; ///< The error comes from elements, and is no estimate.
    bool isNonFinite = false; ///< The target holds NaN or an infinity.
};

/// Which way data travels in a communication call.
enum class Exchange : std::uint8_t {
    Send,
    Receive,
    FromRoot, ///< broadcast, scatter.
    ToRoot, ///< reduce, gather.
    AmongAll,
};

/// One rank's part in a collective or a transfer. A batched call has one for each of its entries.
struct CommunicationCall
{
    std::string node;
    std::string operation; ///< "all_reduce".
    AlignedNodeId pair;
    Exchange exchange = Exchange::AmongAll;
    int rank = 0;
    std::optional<int> peer; ///< The other end of a transfer, or the root.
    std::vector<int> group; ///< Empty for the default group of all ranks.
    TensorSummary sent;
    TensorSummary received;
};

/// A weight, as the step's first call of its module saw it.
struct ParameterSummary
{
    std::string name; ///< "blocks.0.fc.weight".
    std::string node;
    AlignedNodeId pair;
    AlignedValueId row;
    TensorSummary tensor;
};

/// A wrong value that may reach another rank without a recorded call, as gradients do under DDP.
struct WrongValue
{
    std::uint32_t hash = 0;
    AlignedNodeId pair;
};

/// What is known of the value that shows a finding.
struct FindingSummary
{
    std::uint32_t hash = 0;
    bool isConsumed = false; ///< The node was handed this value, and did not compute it.
    bool hasNonFiniteInput = false;
    bool isInUpdate = false; ///< Inside the optimizer or gradient clipping, whose state outlives the step.
};

/// How a monitored tensor fared, at the step that its row shows.
struct TimeSeriesSummary
{
    std::string node;
    std::int32_t step = 0;
    float error = unknownError;
    Status status = Status::NotCompared;
};

/// What the diagnosis across ranks and steps needs from one comparison.
struct RankSummary
{
    std::vector<CommunicationCall> calls; ///< In execution order.
    std::vector<ParameterSummary> parameters;
    std::vector<WrongValue> wrongValues;
    std::vector<TimeSeriesSummary> tracks;
    std::vector<FindingSummary> findings; ///< One for each of the summary's findings.
    AlignedNodeId firstDifference; ///< The first node that is not bit for bit the same.
    TranslatableMessage inconclusiveReason; ///< Why the comparison would be inconclusive if it had no findings.
};

} // namespace driftscope
