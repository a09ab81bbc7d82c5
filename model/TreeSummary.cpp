// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/TreeSummary.h"

#include "model/Comparison.h"
#include "model/Generation.h"
#include "model/InputKind.h"
#include "model/Outcome.h"
#include "model/TimeSeries.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace driftscope {
namespace {

/// @p path up to its first numeric component: "model.layers.3" of "model.layers.3.mlp". A leading number is a
/// pipeline chunk or a position in a top-level Sequential, and does not count. Empty if there is none.
std::string_view findNumberedPrefix(std::string_view path)
{
    for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
        const std::size_t end = std::min(path.size(), path.find_first_not_of("0123456789", dot + 1));
        if (end > dot + 1 && (end == path.size() || path[end] == '.'))
            return path.substr(0, end);
    }
    return {};
}

/// The layer of the tensor "model.layers.3.mlp.weight" or "lm_head.weight".
std::string_view findLayerOfTensor(std::string_view name)
{
    const std::string_view prefix = findNumberedPrefix(name);
    return prefix.empty() ? name.substr(0, name.rfind('.')) : prefix;
}

/// A result outranks a missing one, so that a layer with one unpaired tensor still shows the error of the others.
int getLayerStatusPriority(Status status)
{
    return status == Status::NotCompared || status == Status::Unpaired ? -1 : static_cast<int>(status);
}

LayerMeasure getLayerMeasure(Phase phase)
{
    if (phase == Phase::WeightBefore || phase == Phase::WeightAfter)
        return LayerMeasure::Weight;
    if (phase == Phase::Activation)
        return LayerMeasure::Output;
    return phase == Phase::ActivationGradient ? LayerMeasure::Backward : LayerMeasure::Gradient;
}

/// Collects the modules and tensors of one layer and measure.
struct LayerErrorAccumulator
{
    LayerError result;
    std::tuple<bool, int, double> priority; ///< Of the node in `result`.
    AlignedNodeId origin;
    double errorSquares = 0;
    double normSquares = 0;

    void offer(const LayerError &candidate, const std::tuple<bool, int, double> &candidatePriority)
    {
        if (result.pair && candidatePriority <= priority)
            return;
        result = candidate;
        priority = candidatePriority;
    }

    LayerError finish() const
    {
        LayerError error = result;
        if (normSquares > 0)
            error.error = static_cast<float>(std::sqrt(errorSquares / normSquares));
        return origin ? LayerError{origin, {}, error.error, Status::Origin} : error;
    }
};

class LayerCollector
{
public:
    explicit LayerCollector(const Comparison &comparison)
        : m_alignment(*comparison.alignment)
        , m_evaluation(*comparison.evaluation)
    {
    }

    void addModule(AlignedNodeId pair)
    {
        const Node &node = m_alignment.getPrimaryNode(pair);
        const std::string_view path = m_alignment.getPrimaryDump(pair).strings[node.path];
        std::string_view name = findNumberedPrefix(path);
        if (name.empty() && !containsModule(node.forward ? findForwardPair(pair, node) : pair))
            name = path;
        if (name.empty())
            return;
        const NodeEvaluation &evaluation = m_evaluation.pairs[pair];
        const bool isForward = node.direction == Direction::Forward;
        Layer &layer = getLayer(name);
        LayerErrorAccumulator &accumulator = layer[isForward ? LayerMeasure::Output : LayerMeasure::Backward];
        // The layer's own result comes before those of its submodules.
        accumulator.offer({pair, {}, evaluation.error, evaluation.status},
                          {name.size() == path.size() && node.hasRecord, getLayerStatusPriority(evaluation.status),
                           std::fmax(evaluation.error, -1)});
        if (isForward && accumulator.result.pair == pair)
            layer.summary.outputTolerance = evaluation.tolerance;
        if (evaluation.worstInside == Status::Origin && !accumulator.origin)
            accumulator.origin = findOrigin(pair);
    }

    void addTensor(std::string_view name, LayerMeasure measure, AlignedValueId row, float error)
    {
        if (!row)
            return;
        const Status status = m_evaluation.rows[row].status;
        const double recordedNorm = m_alignment.getPrimaryValue(row).statistic(Statistic::Norm).value_or(1);
        const double norm = std::isfinite(recordedNorm) && (recordedNorm != 0 || !(error > 0)) ? recordedNorm : 1;
        const double absoluteError = std::abs(norm * error);
        LayerErrorAccumulator &accumulator = getLayer(findLayerOfTensor(name))[measure];
        accumulator.offer({m_alignment.rows[row].pair, row, error, status},
                          {true, getLayerStatusPriority(status), std::fmax(absoluteError, -1)});
        if (!std::isnan(absoluteError)) {
            accumulator.errorSquares += absoluteError * absoluteError;
            accumulator.normSquares += norm * norm;
        }
    }

    void addParameter(const ParameterOutcome &parameter)
    {
        addTensor(parameter.name, LayerMeasure::Weight, parameter.weightRow, parameter.weightError);
        addTensor(parameter.name, LayerMeasure::Gradient, parameter.gradientRow, parameter.gradientError);
        const auto addNorm = [](float &total, float norm) {
            total = std::isnan(total) ? norm : std::isnan(norm) ? total : std::hypot(total, norm);
        };
        LayerSummary &summary = getLayer(findLayerOfTensor(parameter.name)).summary;
        addNorm(summary.targetGradientNorm, parameter.targetGradientNorm);
        addNorm(summary.benchGradientNorm, parameter.benchGradientNorm);
    }

    std::vector<LayerSummary> finish() &&
    {
        std::vector<LayerSummary> summaries;
        summaries.reserve(m_layers.size());
        for (Layer &layer : m_layers) {
            std::ranges::transform(layer.accumulators, layer.summary.errors.begin(), &LayerErrorAccumulator::finish);
            summaries.push_back(std::move(layer.summary));
        }
        return summaries;
    }

private:
    struct Layer
    {
        LayerSummary summary;
        std::array<LayerErrorAccumulator, layerMeasureCount> accumulators;

        LayerErrorAccumulator &operator[](LayerMeasure measure)
        {
            return accumulators[static_cast<std::size_t>(measure)];
        }
    };

    /// @p name must outlive the collector.
    Layer &getLayer(std::string_view name)
    {
        const auto [entry, isNew] = m_indices.try_emplace(name, m_layers.size());
        if (isNew)
            m_layers.emplace_back().summary.name = name;
        return m_layers[entry->second];
    }

    AlignedNodeId findForwardPair(AlignedNodeId pair, const Node &node) const
    {
        return (m_alignment.pairs[pair].target ? m_alignment.pairOfTarget : m_alignment.pairOfBench)[node.forward];
    }

    bool containsModule(AlignedNodeId pair) const
    {
        return std::ranges::any_of(m_alignment.tree.children(pair), [&](AlignedNodeId child) {
            return m_alignment.getPrimaryNode(child).kind == NodeKind::Module;
        });
    }

    /// The first origin at or below @p pair; none if it is a weight, which has a measure of its own.
    AlignedNodeId findOrigin(AlignedNodeId pair) const
    {
        while (m_evaluation.pairs[pair].status != Status::Origin) {
            const std::span<const AlignedNodeId> children = m_alignment.tree.children(pair);
            const auto child = std::ranges::find(children, Status::Origin,
                                                 [&](AlignedNodeId id) { return m_evaluation.pairs[id].worstInside; });
            if (child == children.end())
                return {};
            pair = *child;
        }
        for (const AlignedValueId row : m_alignment.pairs[pair].rows) {
            if (m_evaluation.rows[row].status == Status::Origin
                && m_alignment.getPrimaryValue(row).role == ValueRole::Parameter)
                return {};
        }
        return pair;
    }

    const Alignment &m_alignment;
    const Evaluation &m_evaluation;
    std::vector<Layer> m_layers;
    std::unordered_map<std::string_view, std::size_t> m_indices;
};

/// For a checkpoint or a monitor, whose nodes are tensors and not calls.
void collectNamedTensors(const Comparison &comparison, LayerCollector &collector)
{
    const Alignment &alignment = *comparison.alignment;
    for (const AlignedValueId row : alignment.rows.ids()) {
        const ValueId id = alignment.rows[row].target;
        if (!id || !alignment.target->values[id].isTensor())
            continue;
        const NodeId node = alignment.target->values[id].node;
        const float error = comparison.evaluation->rows[row].error;
        if (!comparison.timeSeries) {
            collector.addTensor(alignment.target->getName(node), LayerMeasure::Weight, row, error);
        } else if (const std::string_view path = alignment.target->getModulePath(node);
                   !findNumberedPrefix(path).empty()) {
            collector.addTensor(path, getLayerMeasure(comparison.timeSeries->target->tracks[id].phase), row, error);
        }
    }
}

} // namespace

TreeSummary summarizeTree(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    const Evaluation &evaluation = *comparison.evaluation;
    const bool hasNamedTensors = comparison.timeSeries || getInputKind(comparison.target()) == InputKind::NamedTensors;
    TreeSummary summary;
    LayerCollector collector(comparison);
    const Generation *generation = getOutcomes(evaluation.outcomes).generation.get();
    for (const AlignedNodeId pair : evaluation.pairs.ids()) {
        const Node &node = alignment.getPrimaryNode(pair);
        AlignedNodeId &first = summary.firstNodeByStatus[static_cast<std::size_t>(evaluation.pairs[pair].status)];
        if (!first && node.hasRecord)
            first = pair;
        // The errors after a divergent token are those of other inputs, and would hide those of the layers.
        const GenerationStep *step = generation != nullptr ? generation->findStep(pair) : nullptr;
        if (step != nullptr && step->followsDivergence && evaluation.pairs[pair].worstInside != Status::Origin)
            continue;
        if (!hasNamedTensors && node.kind == NodeKind::Module && node.path && node.direction != Direction::Gradient
            && alignment.pairs[pair].target)
            collector.addModule(pair);
    }
    if (hasNamedTensors) {
        collectNamedTensors(comparison, collector);
    } else {
        for (const ParameterOutcome &parameter : getOutcomes(evaluation.outcomes).parameters)
            collector.addParameter(parameter);
    }
    summary.layers = std::move(collector).finish();
    summary.gradientNorms = summarizeMonitoredGradients(comparison);
    return summary;
}

} // namespace driftscope
