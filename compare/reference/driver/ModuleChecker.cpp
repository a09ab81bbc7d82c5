// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/ModuleChecker.h"

#include "compare/reference/driver/ApiCheck.h"
#include "compare/reference/driver/StaleOperands.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>

namespace driftscope::reference {
namespace {

/// The settings that a module may have had. A dump records its parameters, but none of its attributes.
struct AttributeCandidates
{
    std::vector<Arguments> settings = {{}};
    bool isExhaustive = false; ///< No other setting exists, so a mismatch with all is a fault.
    bool isTypical = false; ///< Other settings are rare, so a mismatch with a distinct pattern is a fault.

    void multiply(const std::string &name, const std::vector<Argument> &values)
    {
        std::vector<Arguments> product;
        for (const Argument &value : values) {
            for (const Arguments &setting : settings)
                product.emplace_back(setting).push_back({name, value});
        }
        settings = std::move(product);
    }
};

Argument makeIntegerList(const Sizes &numbers)
{
    std::vector<Argument> items;
    for (const std::int64_t number : numbers)
        items.push_back(Argument::fromInteger(number));
    return Argument::fromItems(std::move(items));
}

/// The strides and paddings, equal on all spatial axes, that give the recorded output shape.
std::vector<Arguments> listWindowSettings(const Sizes &input, const Sizes &window, const Sizes &output)
{
    std::vector<Arguments> settings;
    const std::int64_t largestWindow = std::ranges::max(window);
    for (std::int64_t stride = 1; stride <= std::clamp<std::int64_t>(largestWindow, 2, 64) && settings.size() < 4;
         ++stride) {
        for (const bool isPadded : {true, false}) {
            Sizes padding;
            bool isMatching = isPadded || largestWindow > 1;
            for (std::size_t axis = 0; axis < window.size(); ++axis) {
                const std::size_t index = input.size() - window.size() + axis;
                padding.push_back(isPadded ? window[axis] / 2 : 0);
                isMatching &= (input[index] + 2 * padding.back() - window[axis]) / stride + 1 == output[index];
            }
            if (isMatching)
                settings.push_back({{"stride", Argument::fromInteger(stride)}, {"padding", makeIntegerList(padding)}});
        }
    }
    return settings;
}

AttributeCandidates listAttributeCandidates(const PreparedCall &call)
{
    const std::string_view name = call.definition->name;
    const Operand *weight = call.findOperand("weight");
    const Sizes &input = call.findOperand("input")->tensor.shape;
    const Sizes &output = call.outputs.front().shape;
    AttributeCandidates candidates;
    if (call.definition->category == OperatorClass::Normalization && !input.empty()) {
        candidates.isTypical = name == "layer_norm" || name == "rms_norm";
        if (candidates.isTypical)
            candidates.multiply("normalized_shape",
                                {makeIntegerList(weight != nullptr ? weight->tensor.shape : Sizes{input.back()})});
        if (name == "group_norm")
            candidates.multiply("num_groups",
                                {Argument::fromInteger(32), Argument::fromInteger(1), Argument::fromInteger(8)});
        if (name == "batch_norm") {
            candidates.settings
                = {{{"running_mean", {}}, {"running_var", {}}, {"training", Argument::fromBoolean(true)}}};
        }
        std::vector<Argument> epsilons;
        for (const double epsilon : {1e-5, 1e-6, 1e-12, 0x1p-23, 1e-8, 1e-3, 1e-4, 0x1p-7, 0x1p-10})
            epsilons.push_back(Argument::fromReal(epsilon));
        candidates.multiply("eps", epsilons);
    } else if (call.definition->hasFlag(OperatorFlag::Convolution) && weight != nullptr) {
        const Sizes &kernel = weight->tensor.shape;
        if (kernel.size() < 3 || kernel.size() != input.size() || input.size() != output.size() || kernel[1] == 0)
            return candidates;
        candidates.settings = listWindowSettings(input, {kernel.begin() + 2, kernel.end()}, output);
        candidates.multiply("groups", {Argument::fromInteger(input[1] / kernel[1])});
        candidates.isTypical = true;
    } else if (name == "gelu") {
        candidates.multiply("approximate", {Argument::fromText("none"), Argument::fromText("tanh")});
        candidates.isTypical = true; // Models also give this class name to the sigmoid approximation.
    } else if (name == "softmax" || name == "log_softmax") {
        candidates.multiply("dim", {Argument::fromInteger(-1), Argument::fromInteger(1)});
    } else if (name == "dropout") {
        candidates.multiply("training", {Argument::fromBoolean(false)});
    } else if (name.starts_with("adaptive_") && output.size() > 2) {
        candidates.multiply("output_size", {makeIntegerList({output.begin() + 2, output.end()})});
    } else {
        constexpr std::array withoutAttributes
            = {"linear", "embedding", "relu", "silu", "tanh", "sigmoid", "mish", "hardswish"};
        candidates.isExhaustive = std::ranges::contains(withoutAttributes, name);
    }
    return candidates;
}

/// A larger error is more likely another definition under the same class name, or a gradient of several passes.
constexpr float maxKernelError = 0.35F;
constexpr float maxEpsilonError = 0.005F;

/// Whether every faulty value has a pattern that neither an unknown attribute nor a second gradient source gives.
bool hasDistinctPatterns(const CallCheck &check, bool acceptsRounding)
{
    using enum LocalErrorPattern;
    constexpr std::array distinctPatterns = {Tf32, Hf32, ZeroedTail, StaleRow, NonFinite};
    return std::ranges::all_of(check.values, [&](const RecomputedValue &value) {
        const LocalError &error = value.localError;
        return !error.isFault() || std::ranges::contains(distinctPatterns, error.pattern)
            || (error.error < maxKernelError
                && (error.pattern == Gain || (acceptsRounding && error.pattern == Rounding)));
    });
}

bool hasOnlyKernelSizedErrors(const CallCheck &check)
{
    return std::ranges::all_of(check.values, [](const RecomputedValue &value) {
        return value.localError.error < maxKernelError || value.localError.pattern == LocalErrorPattern::NoWrite;
    });
}

/// The check of the first setting that passes, or else of the one with the smallest error.
CallCheck checkBestSetting(const PreparedCall &call, const std::vector<Arguments> &settings,
                           const CheckContext &context)
{
    std::optional<CallCheck> best;
    for (const Arguments &setting : settings) {
        PreparedCall configured = call;
        for (const NamedArgument &argument : setting)
            configured.setArgument(argument.name, argument.value);
        try {
            CallCheck check = checkCall(std::move(configured), context);
            if (!check.isFaulty())
                return check;
            if (!best || check.getMaxBoundRatio() < best->getMaxBoundRatio())
                best = std::move(check);
        } catch (const SkippedCallError &error) {
            if (error.state != RecomputationState::UnsupportedArguments || settings.size() == 1)
                throw;
        }
    }
    return best.value_or(CallCheck());
}

} // namespace

ModuleChecker::ModuleChecker(const Dump &dump, const NodeOperators &operators)
    : m_dump(dump)
    , m_operators(operators)
    , m_calls(dump.nodes.size())
{
    std::unordered_map<StringId, int> callCounts;
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.direction == Direction::Backward && node.forward && node.hasRecord)
            m_calls[node.forward].backward = id;
        if (node.kind == NodeKind::Module && node.direction == Direction::Forward && !node.isRecomputed)
            ++callCounts[node.path];
    }
    for (const NodeId id : dump.nodes.ids())
        m_calls[id].isOnlyCall = dump.nodes[id].kind == NodeKind::Module && callCounts[dump.nodes[id].path] == 1;
    markSharedWeights();
}

/// A tied weight's gradient is the sum over all of its users.
void ModuleChecker::markSharedWeights()
{
    std::map<TensorFingerprint, std::set<StringId>> users; // The paths of the modules that use each tensor.
    for (const Value &value : m_dump.values) {
        if (!value.isTensor() || isProduced(value.role) || !value.node
            || m_dump.shapes[value.shape].dimensions.size() < 2)
            continue;
        const bool isApi = m_dump.nodes[value.node].kind == NodeKind::Api;
        if (isApi ? !m_calls[value.node].backward : value.role != ValueRole::Parameter)
            continue;
        const NodeId parent = m_dump.tree.parent(value.node);
        users[getTensorFingerprint(value)].insert(m_dump.nodes[isApi && parent ? parent : value.node].path);
    }
    for (const Value &value : m_dump.values) {
        const auto found = value.role == ValueRole::Parameter ? users.find(getTensorFingerprint(value)) : users.end();
        if (found != users.end() && found->second.size() > 1)
            m_calls[value.node].hasSharedWeight = true;
    }
}

bool ModuleChecker::isCheckedAsModule(NodeId forward, Direction direction) const
{
    const ResolvedOperator &resolved = m_operators[forward];
    if (!resolved.isModule || resolved.isGenericModule || resolved.hasFlag(OperatorFlag::View)
        || !m_dump.nodes[forward].hasRecord || findReferenceFunction(resolved.getName()) == nullptr)
        return false;
    std::vector<NodeId> children;
    for (const NodeId child : m_dump.tree.children(forward)) {
        if (m_dump.nodes[child].kind == NodeKind::Module)
            return false;
        if (m_dump.nodes[child].hasRecord)
            children.push_back(child);
    }
    if (children.empty())
        return true;
    if (direction == Direction::Forward || children.size() != 1 || resolved.getName() != "linear"
        || m_operators[children.front()].getName() != "linear")
        return false;
    // A subclass or a hook may transform the operands.
    const BoundArguments module(m_dump, forward, resolved);
    const BoundArguments api(m_dump, children.front(), m_operators[children.front()]);
    const auto isPassedOn = [&](const char *name) {
        const ValueId outer = module[name].getTensor();
        const ValueId inner = api[name].getTensor();
        return outer && inner
            && getTensorFingerprint(m_dump.values[outer]) == getTensorFingerprint(m_dump.values[inner]);
    };
    if (!isPassedOn("input") || !isPassedOn("weight"))
        return false;
    // For a matrix input, the API's own backward record holds the gradients.
    return !m_calls[children.front()].backward || m_dump.getShape(api["input"].getTensor()).dimensions.size() != 2;
}

void ModuleChecker::addModuleResults(PreparedCall &call, NodeId node, const CheckContext &context) const
{
    const Node &record = m_dump.nodes[node];
    if (record.direction == Direction::Forward) {
        addOutputResults(call, context);
        return;
    }
    const ModuleCall &moduleCall = m_calls[record.forward];
    const bool isParameterGradient = record.direction == Direction::Gradient;
    if (isParameterGradient && moduleCall.hasSharedWeight)
        throw SkippedCallError(
            RecomputationState::UnsupportedArguments,
            TranslatableMessage::tr("Another call also contributes to the gradient of this weight."));
    if (!moduleCall.backward)
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the incoming gradient."));
    for (const ValueId value : listValues(m_dump, node, isParameterGradient ? ValueRole::Result : ValueRole::Output)) {
        const std::string_view slot = m_dump.strings[m_dump.values[value].slot];
        const std::string_view name = slot.substr(0, slot.find('.'));
        Operand *operand = call.findOperand(isParameterGradient ? name : name == "0" ? "input" : "");
        if (operand == nullptr || !m_dump.values[value].isTensor()
            || m_dump.getShape(value).dimensions != operand->tensor.shape)
            continue;
        operand->requiresGradient = true;
        call.results.push_back({openTensor(m_dump, value, context.tensors),
                                static_cast<std::size_t>(operand - call.operands.data()),
                                false,
                                {}});
    }
    if (!call.results.empty())
        addOutputGradients(call, moduleCall.backward, context);
}

std::optional<CallCheck> ModuleChecker::checkModule(NodeId node, const CheckContext &context) const
{
    const Direction direction = m_dump.nodes[node].direction;
    const NodeId forward = direction == Direction::Forward ? node : m_dump.nodes[node].forward;
    if (!forward || !isCheckedAsModule(forward, direction))
        return std::nullopt;
    PreparedCall call = prepareCall(m_dump, BoundArguments(m_dump, forward, m_operators[forward]),
                                    listValues(m_dump, forward, ValueRole::Output));
    if (call.findOperand("input") == nullptr)
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the module's input."));
    addModuleResults(call, node, context);
    if (call.results.empty())
        return std::nullopt;

    const AttributeCandidates candidates = listAttributeCandidates(call);
    CallCheck check = checkBestSetting(call, candidates.settings, context);
    // An epsilon between two candidates looks like a small gain.
    const bool mayBeOtherEpsilon = call.definition->category == OperatorClass::Normalization
        && std::ranges::all_of(check.values,
                               [](const RecomputedValue &value) { return value.localError.error < maxEpsilonError; });
    // A parameter's gradient is recorded as accumulated, and may hold earlier passes, other uses of the weight or a
    // hook's changes. Without API records, neither the module's true operator nor a double backward pass shows.
    const bool isForward = direction == Direction::Forward;
    const bool isConfirmedByApi = direction == Direction::Backward
        && std::ranges::any_of(m_dump.tree.children(forward),
                               [&](NodeId child) { return m_dump.nodes[child].hasRecord; });
    const bool isAttributable = (candidates.isExhaustive || candidates.isTypical)
        && (direction != Direction::Gradient || m_calls[forward].isOnlyCall);
    const bool isFaultCertain = isConfirmedByApi || (isAttributable && hasDistinctPatterns(check, isForward))
        || (candidates.isExhaustive && isForward && hasOnlyKernelSizedErrors(check));
    if (check.values.empty() || (check.isFaulty() && (!isFaultCertain || mayBeOtherEpsilon))) {
        throw SkippedCallError(
            RecomputationState::UnsupportedArguments,
            isForward ? TranslatableMessage::tr(
                            "The dump does not record the module's attributes, and no common setting fits.")
                      : TranslatableMessage::tr("The gradient may depend on the module's attributes, on another call "
                                                "or on an earlier backward pass."));
    }
    return check;
}

} // namespace driftscope::reference
