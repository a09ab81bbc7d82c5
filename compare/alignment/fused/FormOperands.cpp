// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/FormOperands.h"

#include "compare/alignment/Similarity.h"
#include "compare/operators/BoundArguments.h"
#include "model/Derive.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace driftscope::pairing {
namespace {

/// Bounds the search for a counterpart, which is quadratic.
constexpr std::size_t maxOperandCount = 64;

bool isRotary(FusedFamily family)
{
    return family == FusedFamily::Rotary || family == FusedFamily::RotaryPair;
}

/// "BSND", "BNSD", "SBND" or "TND"; empty if the form has no cosines that broadcast along the heads.
std::string_view findRotaryLetters(const Dump &dump, const FusedForm &form)
{
    constexpr std::array<std::string_view, 3> bySequenceAxis = {"SBND", "BSND", "BNSD"};
    for (const NodeId call : isRotary(form.family) ? form.calls : std::vector<NodeId>()) {
        const std::vector<ValueId> inputs = getCallTensors(dump, call, false);
        if (inputs.size() < 2 || resolveOperator(dump, call).getCategory() == OperatorClass::DataMovement)
            continue;
        std::vector<std::int64_t> angles = dump.getShape(inputs.back()).dimensions;
        if (angles.size() > 4
            || dump.getShape(inputs.back()).elementCount >= dump.getShape(inputs.front()).elementCount)
            break;
        if (dump.getShape(inputs.front()).dimensions.size() == 3 && angles.size() == 3 && angles[1] == 1)
            return "TND";
        angles.insert(angles.begin(), 4 - angles.size(), 1);
        for (std::size_t axis = bySequenceAxis.size(); axis-- > 0;) {
            if (angles[axis] > 1)
                return bySequenceAxis[axis];
        }
        break;
    }
    return {};
}

class OperandMatcher
{
public:
    OperandMatcher(const PerSide<FusedForm> &forms, CanonicalValues &values)
        : m_forms(forms)
        , m_values(values)
        , m_fusedSide(forms[TargetSide].isFused ? TargetSide : BenchSide)
        , m_fusedDump(values.getOriginal(m_fusedSide))
        , m_dump(values.getOriginal(opposite(m_fusedSide)))
        , m_call(forms[m_fusedSide].calls.back())
        , m_form(forms[opposite(m_fusedSide)])
    {
    }

    std::vector<OperandPair> match() &&
    {
        std::vector<ValueId> inputs = getCallTensors(m_fusedDump, m_call, false);
        std::vector<ValueId> results = listResults(m_fusedDump, m_call);
        if (m_form.family == FusedFamily::GroupedProduct && !m_form.isFused) {
            joinGroups(inputs, false);
            joinGroups(results, true);
            return std::move(m_pairs);
        }
        inputs.resize(std::min(inputs.size(), maxOperandCount));
        results.resize(std::min(results.size(), maxOperandCount));
        const auto isInteger = [&](ValueId value) { return !isInexact(m_fusedDump.values[value].dtype); };
        if (m_form.family == FusedFamily::TokenUnpermute) // The forms take a permutation and its inverse.
            std::erase_if(inputs, isInteger);
        if (m_form.family == FusedFamily::TokenPermute) // Each form has its own row maps and token counts.
            std::erase_if(results, isInteger);
        const BoundArguments arguments(m_fusedDump, m_call);
        for (const std::string_view name : {"row_idx", "positions", "cos_sin_cache"}) // No plain form takes these.
            std::erase(inputs, m_form.isFused ? ValueId() : arguments[name].getTensor());
        // No plain form includes these terms, so the result corresponds to that of a later call.
        for (const std::string_view name : {"skip1", "skip2", "bias"}) {
            if (m_form.family == FusedFamily::TokenUnpermute && !m_form.isFused && arguments[name].getTensor()) {
                std::erase(inputs, arguments[name].getTensor());
                results.clear();
            }
        }
        if (m_form.rotatesHalves) {
            joinHalves(inputs, results);
            return std::move(m_pairs);
        }
        matchInputs(inputs);
        matchResults(results);
        return std::move(m_pairs);
    }

private:
    static std::vector<ValueId> listResults(const Dump &dump, NodeId call)
    {
        const OperatorDefinition *definition = resolveOperator(dump, call).definition;
        std::vector<ValueId> results;
        std::size_t index = 0;
        for (const ValueId id : dump.nodes[call].values) {
            if (!isProduced(dump.values[id].role))
                continue;
            const bool isAuxiliary = definition && definition->isAuxiliaryOutput(index++);
            if (!isAuxiliary && dump.values[id].isTensor() && dump.getShape(id).elementCount > 0)
                results.push_back(id);
        }
        return results;
    }

    bool haveSameSize(ValueId fused, ValueId other) const
    {
        return m_fusedDump.getShape(fused).elementCount == m_dump.getShape(other).elementCount;
    }

    bool areCompatible(ValueId fused, ValueId other) const
    {
        return haveSameSize(fused, other)
            && isInexact(m_fusedDump.values[fused].dtype) == isInexact(m_dump.values[other].dtype);
    }

    /// The inputs of the form's calls that none of them computed.
    std::vector<ValueId> listExternalInputs() const
    {
        std::vector<ValueId> external;
        std::vector<ValueId> known;
        for (const NodeId call : m_form.calls | std::views::take(maxOperandCount)) {
            const ResolvedOperator resolved = resolveOperator(m_dump, call);
            if (resolved.hasFlag(OperatorFlag::View) || resolved.hasFlag(OperatorFlag::Cast))
                continue;
            for (const ValueId input : getCallTensors(m_dump, call, false) | std::views::take(maxOperandCount)) {
                const auto isSame = [&](ValueId other) {
                    return m_dump.getShape(other).elementCount == m_dump.getShape(input).elementCount
                        && computeSimilarity(m_dump.values[other], m_dump.values[input]) == 1;
                };
                if (std::ranges::none_of(known, isSame))
                    external.push_back(input);
            }
            known.append_range(getCallTensors(m_dump, call, true) | std::views::take(maxOperandCount));
        }
        return external;
    }

    void matchInputs(std::vector<ValueId> inputs)
    {
        std::vector<ValueId> candidates = listExternalInputs();
        if (m_form.family == FusedFamily::SwiGlu && !m_form.isFused && !inputs.empty() && candidates.size() == 2) {
            addJoined(inputs.front(), candidates,
                      findConcatenationAxis(m_dump, candidates, m_fusedDump.getShape(inputs.front())));
            return;
        }
        if (m_form.family == FusedFamily::TokenUnpermute) { // The rows are written into a zeroed buffer.
            std::erase_if(candidates,
                          [&](ValueId candidate) { return m_dump.values[candidate].statistic(Statistic::Norm) == 0; });
        }
        // Inputs that agree go first, so that one that differs cannot take their counterpart.
        for (const float minSimilarity : {agreeingCloseness, 0.0F}) {
            std::erase_if(inputs, [&](ValueId input) {
                const auto computeScore = [&](ValueId candidate) {
                    return (minSimilarity > 0 && isQuantizedWeight(input) ? haveSameSize(input, candidate)
                                                                          : areCompatible(input, candidate))
                        ? computeSimilarity(m_fusedDump.values[input], m_dump.values[candidate])
                        : -1;
                };
                const auto best = std::ranges::max_element(candidates, {}, computeScore);
                if (best == candidates.end() || computeScore(*best) < minSimilarity)
                    return false;
                add(input, *best);
                candidates.erase(best);
                return true;
            });
        }
        std::ranges::sort(m_pairs, {}, &OperandPair::fusedValue);
    }

    /// The first two products of each rotation take the halves of its operand, and its difference and its sum are the
    /// halves of its result. Dumps omit the calls that split and join them, so the fused call's mode applies.
    void joinHalves(const std::vector<ValueId> &inputs, const std::vector<ValueId> &results)
    {
        constexpr std::size_t productsPerRotation = 4;
        std::vector<ValueId> factors;
        std::vector<ValueId> sums;
        for (const NodeId call : m_form.calls) {
            const bool isResult = std::ranges::contains(m_form.resultCalls, call);
            const std::vector<ValueId> tensors = getCallTensors(m_dump, call, isResult);
            if (!tensors.empty() && (isResult || resolveOperator(m_dump, call).getName() == "mul"))
                (isResult ? sums : factors).push_back(tensors.front());
        }
        const BoundArguments arguments(m_fusedDump, m_call);
        const bool isInterleaved = arguments["is_neox_style"].getBoolean() == false
            || arguments["rotary_mode"].getString() == "interleave" || arguments["mode"].getInteger() == 1;
        const auto addHalves = [&](ValueId fused, ValueId first, ValueId second) {
            const Shape &half = m_dump.getShape(first);
            if (half.dimensions.empty() || half.dimensions != m_dump.getShape(second).dimensions
                || half.elementCount != m_fusedDump.getShape(fused).elementCount - half.elementCount)
                return;
            add(fused,
                m_values.derive(opposite(m_fusedSide),
                                {.axis = static_cast<int>(half.dimensions.size()) - 1,
                                 .parts = {first, second},
                                 .blocks = isInterleaved ? half.dimensions.back() : 1}));
        };
        for (std::size_t index = 0; index < inputs.size() && index * productsPerRotation + 1 < factors.size(); ++index)
            addHalves(inputs[index], factors[index * productsPerRotation], factors[index * productsPerRotation + 1]);
        for (std::size_t index = 0; index < results.size() && 2 * index + 1 < sums.size(); ++index)
            addHalves(results[index], sums[2 * index], sums[2 * index + 1]);
    }

    /// Goes by position and shape, and never by the elements.
    void matchResults(const std::vector<ValueId> &results)
    {
        std::vector<NodeId> calls = m_form.resultCalls;
        if (!m_form.prologue.empty() && m_form.calls.front() == m_form.prologue.front())
            calls.push_back(m_form.prologue.back());
        calls.append_range(m_form.calls | std::views::reverse | std::views::drop(1));
        std::vector<ValueId> candidates;
        for (const NodeId call : calls)
            candidates.append_range(listResults(m_dump, call));
        for (const ValueId result : results) {
            auto found = std::ranges::find_if(candidates, [&](ValueId other) { return areCompatible(result, other); });
            if (found == candidates.end() && result == results.front()) // The cast to integers is often not recorded.
                found = std::ranges::find_if(candidates, [&](ValueId other) { return haveSameSize(result, other); });
            if (found == candidates.end())
                continue;
            add(result, *found);
            candidates.erase(found);
        }
    }

    void joinGroups(const std::vector<ValueId> &fused, bool areProduced)
    {
        std::vector<ValueId> parts;
        for (const NodeId call : m_form.calls) {
            const std::vector<ValueId> tensors = getCallTensors(m_dump, call, areProduced);
            if (!tensors.empty() && m_dump.getShape(tensors.front()).dimensions.size() == 2)
                parts.push_back(tensors.front());
        }
        const auto hasSameWidth = [&](ValueId part) {
            return std::ranges::equal(m_dump.getShape(part).dimensions | std::views::drop(1),
                                      m_fusedDump.getShape(fused.front()).dimensions | std::views::drop(1));
        };
        if (!fused.empty() && !parts.empty() && std::ranges::all_of(parts, hasSameWidth))
            addJoined(fused.front(), parts, 0);
    }

    void addJoined(ValueId fused, const std::vector<ValueId> &parts, std::optional<int> axis)
    {
        if (!axis)
            return;
        const ValueId joined = m_values.derive(opposite(m_fusedSide), {.axis = *axis, .parts = parts});
        m_pairs.push_back({fromSide(m_fusedSide, fused, joined), fused});
    }

    void add(ValueId fused, ValueId other)
    {
        // A plain product takes the integers of a quantized weight as floating-point numbers.
        if (const Value &weight = m_fusedDump.values[fused]; isQuantizedWeight(fused) && !areCompatible(fused, other))
            other = m_values.declareType(opposite(m_fusedSide), other, weight.dtype,
                                         m_fusedDump.strings[weight.typeName]);
        const ValuePair values = fromSide(m_fusedSide, fused, other);
        PerSide<std::optional<HeadLayout>> layouts;
        for (const Side side : bothSides) {
            if (const std::string_view letters = findRotaryLetters(m_values.getOriginal(side), m_forms[side]);
                !letters.empty())
                layouts[side] = parseHeadLayout(letters, m_values.getDump(side).getShape(values[side]));
        }
        if (const std::optional<HeadLayout> layout = findPackedRotaryLayout(fused))
            layouts[m_fusedSide] = layout;
        const auto &[target, bench] = layouts;
        const std::optional<ValuePair> aligned
            = target && bench ? m_values.alignLayouts(values, {*target, *bench}) : std::nullopt;
        m_pairs.push_back({aligned ? *aligned : m_values.alignAxes(values, isTransposedWeight(fused)), fused});
    }

    /// For an operand or result of a kernel that rotates [token, head · feature] in place. A later call recorded each
    /// result, in its own layout.
    std::optional<HeadLayout> findPackedRotaryLayout(ValueId fused) const
    {
        if (m_form.family != FusedFamily::RotaryPair)
            return std::nullopt;
        const BoundArguments arguments(m_fusedDump, m_call);
        const std::int64_t headSize = arguments["head_size"].getInteger().value_or(0);
        const ValueId positions = arguments["positions"].getTensor();
        const std::int64_t tokenCount = positions ? m_fusedDump.getShape(positions).elementCount : 0;
        if (headSize < 1 || tokenCount < 1)
            return std::nullopt;
        const Shape &shape = m_fusedDump.getShape(fused);
        if (shape.dimensions.size() == 4 && shape.dimensions[0] * shape.dimensions[1] != tokenCount)
            return parseHeadLayout("BNSD", shape);
        const Shape packed = makeShape(std::array{tokenCount, shape.elementCount / tokenCount / headSize, headSize});
        return packed.elementCount == shape.elementCount ? parseHeadLayout("TND", packed) : std::nullopt;
    }

    bool isQuantizedWeight(ValueId fused) const
    {
        if (m_form.family != FusedFamily::QuantizedProduct)
            return false;
        const std::vector<ValueId> inputs = getCallTensors(m_fusedDump, m_call, false);
        return inputs.size() > 1 && fused == inputs[1];
    }

    /// `linear` takes the transpose of the matrix that a quantized product takes.
    bool isTransposedWeight(ValueId fused) const
    {
        return isQuantizedWeight(fused) && std::ranges::any_of(m_form.calls, [&](NodeId call) {
                   return resolveOperator(m_dump, call).getName() == "linear";
               });
    }

    const PerSide<FusedForm> &m_forms;
    CanonicalValues &m_values;
    Side m_fusedSide;
    const Dump &m_fusedDump;
    const Dump &m_dump; ///< Of the other form.
    NodeId m_call;
    const FusedForm &m_form;
    std::vector<OperandPair> m_pairs;
};

/// The scalar that an unfused RMS norm adds to the mean, or the argument of a fused one.
std::optional<double> findEpsilon(const Dump &dump, const FusedForm &form)
{
    for (const NodeId call : form.calls | std::views::reverse) {
        const BoundArguments arguments(dump, call);
        const bool isAddition = arguments.getOperator().getName() == "add";
        for (const std::string_view name : isAddition ? std::array{"other", "input"} : std::array{"epsilon", "eps"}) {
            if (const std::optional<double> number = arguments[name].getReal())
                return number;
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<OperandPair> pairOperands(const PerSide<FusedForm> &forms, CanonicalValues &values)
{
    return OperandMatcher(forms, values).match();
}

std::vector<ValuePair> pairScalars(const PerSide<FusedForm> &forms, CanonicalValues &values)
{
    const Dump &target = values.getOriginal(TargetSide);
    const Dump &bench = values.getOriginal(BenchSide);
    if (target.omitsScalars || bench.omitsScalars)
        return {};
    const NodePair nodes = {forms[TargetSide].calls.back(), forms[BenchSide].calls.back()};
    std::vector<ValuePair> pairs;
    if (forms[TargetSide].family == FusedFamily::RmsNorm) {
        const std::optional<double> targetEpsilon = findEpsilon(target, forms[TargetSide]);
        const std::optional<double> benchEpsilon = findEpsilon(bench, forms[BenchSide]);
        if (targetEpsilon && benchEpsilon)
            pairs.push_back(values.addNumbers(nodes, "epsilon", {*targetEpsilon, *benchEpsilon}));
        return pairs;
    }
    const BoundArguments targetArguments(target, nodes[TargetSide]);
    const BoundArguments benchArguments(bench, nodes[BenchSide]);
    for (const std::string_view name : {"reduction", "ignore_index", "label_smoothing", "k", "rotary_mode"}) {
        const std::optional<double> targetNumber = targetArguments[name].getReal();
        const std::optional<double> benchNumber = benchArguments[name].getReal();
        const std::optional<std::string_view> targetText = targetArguments[name].getString();
        const std::optional<std::string_view> benchText = benchArguments[name].getString();
        if (targetNumber && benchNumber)
            pairs.push_back(values.addNumbers(nodes, name, {*targetNumber, *benchNumber}));
        else if (targetText && benchText)
            pairs.push_back(values.addStrings(nodes, name, {std::string(*targetText), std::string(*benchText)}));
    }
    return pairs;
}

std::optional<HeadLayout> findRotaryLayout(const Dump &dump, const FusedForm &form)
{
    const std::string_view letters = findRotaryLetters(dump, form);
    const std::vector<ValueId> outputs = getCallTensors(dump, form.resultCalls.front(), true);
    return letters.empty() || outputs.empty() ? std::nullopt : parseHeadLayout(letters, dump.getShape(outputs.front()));
}

} // namespace driftscope::pairing
