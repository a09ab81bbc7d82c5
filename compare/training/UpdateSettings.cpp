// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/UpdateSettings.h"

#include "compare/operators/BoundArguments.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

namespace driftscope {
namespace {

/// An optimizer with more distinct hyperparameter values than this derives them from its data.
constexpr std::size_t maxHyperparameters = 1024;

bool isRecordedCall(const Node &node)
{
    return node.kind == NodeKind::Api && node.direction == Direction::Forward && !node.values.empty();
}

/// A number, or a tensor with one element.
std::optional<double> readScalar(const Argument &argument)
{
    if (const ValueId tensor = argument.getTensor())
        return argument.dump->getShape(tensor).elementCount == 1
            ? argument.dump->values[tensor].statistic(Statistic::Max)
            : std::nullopt;
    return argument.getReal();
}

struct ScalarArgument
{
    double value = 0;
    NodeId node;
};

/// What the calls since the last write to a parameter have shown.
struct PendingUpdate
{
    std::vector<ScalarArgument> factors; ///< Of in-place multiplications whose purpose a later call shows.
    std::optional<ScalarArgument> coupledDecay;
    std::optional<ScalarArgument> beta1; ///< For SGD, the momentum.
    std::optional<ScalarArgument> beta2;
    std::optional<ScalarArgument> epsilon;
    std::optional<double> biasCorrection; ///< sqrt(1 - beta2^step).
    NodeId gradientReader; ///< The first call that reads the gradients.
    bool hasSquareRoot = false;
    bool isApplied = false;
};

class OptimizerReader
{
public:
    explicit OptimizerReader(const Dump &dump)
        : m_dump(dump)
    {
    }

    void readCall(NodeId node)
    {
        m_settings.calls.push_back(node);
        if (!m_isRecognized)
            return;
        m_node = node;
        const BoundArguments arguments(m_dump, node);
        if (arguments.getOperator().hasFlag(OperatorFlag::Optimizer)) {
            m_isRecognized = readFusedCall(arguments);
            return;
        }
        m_factor.reset();
        m_consumesFactor = false;
        for (const BoundArguments &call : arguments.splitForeach())
            m_isRecognized = m_isRecognized && readElementwiseCall(call);
        if (m_consumesFactor)
            m_update.factors.pop_back();
        if (m_factor)
            m_update.factors.push_back(*m_factor);
        if (m_update.isApplied)
            m_update = {};
    }

    OptimizerSettings finish() &&
    {
        if (!m_isRecognized || m_settings.algorithm.empty())
            return {.calls = std::move(m_settings.calls)};
        m_settings.gradientNorm = std::sqrt(m_gradientSquares);
        return std::move(m_settings);
    }

private:
    void addHyperparameter(std::string_view name, ScalarArgument argument, std::int64_t elementCount)
    {
        std::vector<Hyperparameter> &known = m_settings.hyperparameters;
        const auto found = std::ranges::find_if(known, [&](const Hyperparameter &hyperparameter) {
            return hyperparameter.name == name && areEqualHyperparameters(hyperparameter.value, argument.value);
        });
        if (found != known.end())
            found->elementCount += elementCount;
        else if (std::isfinite(argument.value))
            known.push_back({name, argument.value, argument.node, elementCount});
        m_isRecognized = m_isRecognized && known.size() <= maxHyperparameters;
    }

    /// Without weight decay, Adam and AdamW are the same algorithm.
    void setAlgorithm(std::string_view algorithm)
    {
        if (m_settings.algorithm != "AdamW")
            m_settings.algorithm = algorithm;
    }

    void addGradient(ValueId gradient)
    {
        if (!gradient || (m_update.gradientReader && m_update.gradientReader != m_node))
            return;
        m_update.gradientReader = m_node;
        m_gradientSquares += std::pow(m_dump.values[gradient].statistic(Statistic::Norm).value_or(unknownNumber), 2);
    }

    bool readFusedCall(const BoundArguments &call)
    {
        const std::string_view name = call.getOperator().getName();
        std::int64_t elementCount = 0;
        m_update = {};
        for (const ValueId gradient : call[call["grads"].hasValue() ? "grads" : "grad"].getTensors()) {
            elementCount += m_dump.getShape(gradient).elementCount;
            addGradient(gradient);
        }
        m_update = {};
        if (call["grad_scale"].hasValue())
            m_gradientSquares = unknownNumber;
        if (elementCount == 0 || !readScalar(call["lr"]))
            return false;
        constexpr std::array<std::string_view, 8> names
            = {"lr", "beta1", "beta2", "eps", "epsilon", "weight_decay", "momentum", "dampening"};
        for (const std::string_view argument : names) {
            if (const std::optional<double> value = readScalar(call[argument]))
                addHyperparameter(argument == "epsilon" ? "eps" : argument, {*value, m_node}, elementCount);
        }
        const bool isDecoupled = name == "fused_adamw" || name == "npu_apply_adam_w" || name == "npu_bert_apply_adam";
        setAlgorithm(name == "fused_sgd" ? "SGD" : isDecoupled ? "AdamW" : "Adam");
        m_settings.elementCount += elementCount;
        return m_isRecognized;
    }

    /// Returns false for a call that is no part of SGD or Adam.
    bool readElementwiseCall(const BoundArguments &call)
    {
        const ResolvedOperator &resolved = call.getOperator();
        const std::string_view name = resolved.getName();
        if (name == "add")
            return readAddition(call);
        if (name == "addcdiv")
            return readAdamUpdate(call);
        const std::optional<double> scalar = call[name == "lerp" ? "weight" : "other"].getReal();
        if (name == "mul" && scalar && resolved.isInPlace) {
            m_factor = {*scalar, m_node};
        } else if (name == "lerp" && scalar) {
            m_update.beta1 = {1 - *scalar, m_node};
            addGradient(call["end"].getTensor());
        } else if (name == "addcmul" && !m_update.factors.empty()) {
            m_update.beta2 = m_update.factors.back();
            m_consumesFactor = true;
        } else if (name == "sqrt") {
            m_update.hasSquareRoot = true;
        } else if (name == "div" && scalar && m_update.hasSquareRoot) {
            m_update.biasCorrection = scalar;
        } else {
            const OperatorClass category = resolved.getCategory();
            return category == OperatorClass::DataMovement || category == OperatorClass::Allocate
                || category == OperatorClass::Collective || resolved.hasFlag(OperatorFlag::Creation);
        }
        return true;
    }

    bool readAddition(const BoundArguments &call)
    {
        const ValueId input = call["input"].getTensor();
        const ValueId other = call["other"].getTensor();
        if (!input)
            return false;
        if (!other || (m_dump.getShape(other).dimensions.empty() && m_dump.getShape(input).dimensions.empty())) {
            if (const std::optional<double> scalar = readScalar(call["other"]); scalar && m_update.hasSquareRoot)
                m_update.epsilon = {*scalar, m_node};
            return true; // Otherwise it increments the step counter.
        }
        const ScalarArgument alpha{call["alpha"].getReal().value_or(1), m_node};
        const bool writesParameter = call.getOperator().isInPlace && m_dump.values[input].requiresGrad.value_or(false);
        if (!writesParameter && m_dump.values[other].requiresGrad.value_or(false)) {
            m_update.coupledDecay = alpha;
            addGradient(input);
            return true;
        }
        addGradient(other);
        if (!call.getOperator().isInPlace)
            return true; // Nesterov momentum.
        if (writesParameter || m_update.factors.empty())
            return readSgdUpdate(alpha, m_dump.getShape(input).elementCount);
        m_update.beta1 = m_update.factors.back();
        m_consumesFactor = true;
        return true;
    }

    bool readSgdUpdate(ScalarArgument alpha, std::int64_t elementCount)
    {
        if (m_update.beta2 || !m_update.factors.empty() || m_settings.algorithm.starts_with("Adam") || alpha.value > 0)
            return false;
        setAlgorithm("SGD");
        addHyperparameter("lr", {-alpha.value, m_node}, elementCount);
        addHyperparameter("weight_decay", m_update.coupledDecay.value_or(ScalarArgument{0, m_node}), elementCount);
        // The first step copies the gradient into the momentum buffer, and so does not show the momentum.
        if (m_update.beta1 || m_dump.sources.front().step > 0)
            addHyperparameter("momentum", m_update.beta1.value_or(ScalarArgument{0, m_node}), elementCount);
        m_settings.elementCount += elementCount;
        m_update.isApplied = true;
        return true;
    }

    bool readAdamUpdate(const BoundArguments &call)
    {
        const PendingUpdate &update = m_update;
        const ValueId parameter = call["input"].getTensor();
        const std::optional<double> stepSize = call["value"].getReal();
        if (!parameter || !stepSize || !update.beta1 || !update.beta2 || !update.epsilon || !update.biasCorrection
            || update.factors.size() > 1)
            return false;
        const std::int64_t elementCount = m_dump.getShape(parameter).elementCount;
        const double step
            = std::round(std::log1p(-std::pow(*update.biasCorrection, 2)) / std::log(update.beta2->value));
        const double learningRate = -*stepSize * (1 - std::pow(update.beta1->value, step));
        ScalarArgument decay = update.coupledDecay.value_or(ScalarArgument{0, m_node});
        if (!update.factors.empty())
            decay = {(1 - update.factors.front().value) / learningRate, update.factors.front().node};
        setAlgorithm(update.factors.empty() ? "Adam" : "AdamW");
        addHyperparameter("lr", {learningRate, m_node}, elementCount);
        addHyperparameter("beta1", *update.beta1, elementCount);
        addHyperparameter("beta2", *update.beta2, elementCount);
        addHyperparameter("eps", *update.epsilon, elementCount);
        addHyperparameter("weight_decay", decay, elementCount);
        m_settings.elementCount += elementCount;
        m_update.isApplied = true;
        return true;
    }

    const Dump &m_dump;
    OptimizerSettings m_settings;
    PendingUpdate m_update;
    double m_gradientSquares = 0;
    bool m_isRecognized = true;
    // Of the current call. A foreach call changes PendingUpdate::factors once, and not for each of its elements.
    NodeId m_node;
    std::optional<ScalarArgument> m_factor;
    bool m_consumesFactor = false;
};

OptimizerSettings readOptimizerSettings(const Dump &dump, const Table<NodeId, UpdatePhase> &phases)
{
    OptimizerReader reader(dump);
    for (const NodeId node : dump.nodes.ids()) {
        if (phases[node] == UpdatePhase::Optimizer && isRecordedCall(dump.nodes[node]))
            reader.readCall(node);
    }
    return std::move(reader).finish();
}

} // namespace

bool areEqualHyperparameters(double first, double second)
{
    constexpr double relativeTolerance = 1e-5;
    // A beta close to 1 acts through its distance from 1.
    const double scale = std::max(std::min(std::abs(first), std::abs(1 - first)), std::abs(first) / 100);
    return std::abs(first - second) <= relativeTolerance * scale;
}

bool areMostCallsPaired(const Alignment &alignment, const OptimizerSettings &target, const OptimizerSettings &bench)
{
    const auto pairedCount = std::ranges::count_if(
        target.calls, [&](NodeId node) { return alignment.pairs[alignment.pairOfTarget[node]].isPaired(); });
    return 2 * pairedCount > std::max(std::ssize(target.calls), std::ssize(bench.calls));
}

RunUpdate readRunUpdate(const Dump &dump)
{
    RunUpdate update{findUpdatePhases(dump)};
    update.optimizer = readOptimizerSettings(dump, update.phases);
    update.clipping = readClippingSettings(dump, update.phases);
    return update;
}

ClippingSettings readClippingSettings(const Dump &dump, const Table<NodeId, UpdatePhase> &phases)
{
    // The coefficient is max_norm / (total_norm + 1e-6), which PyTorch computes as a reciprocal and a product.
    ClippingSettings settings;
    for (const NodeId node : dump.nodes.ids()) {
        if (phases[node] != UpdatePhase::Clipping || !isRecordedCall(dump.nodes[node]))
            continue;
        settings.firstCall = settings.firstCall ? settings.firstCall : node;
        const BoundArguments call(dump, node);
        const std::string_view name = call.getOperator().getName();
        const Argument &threshold = call[name == "div" ? "input" : "other"];
        if (name == "add" && call["other"].getReal()) {
            settings.totalNorm = readScalar(call["input"]).value_or(unknownNumber);
        } else if ((name == "mul" || name == "div") && threshold.getReal() && !std::isnan(settings.totalNorm)) {
            settings.maxNorm = *threshold.getReal();
            settings.thresholdCall = node;
            break;
        }
    }
    return settings;
}

} // namespace driftscope
