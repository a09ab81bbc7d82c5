// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/FusedForms.h"

#include "compare/alignment/Similarity.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

namespace driftscope::pairing {
namespace {

/// Operator names are the registry's, and '|' separates alternatives.
struct Decomposition
{
    FusedFamily family;
    std::string_view fusedOperators;
    /// Steps between spaces. A step ends in '?' if it is optional and in '*' if it repeats. It starts with '@' if it
    /// must broadcast a scalar or vector, and with '~' if it only runs in between. Calls that move data are skipped.
    std::string_view steps;
    std::string_view requiredOperator = {};
    std::string_view prologueOperators = {};
    std::size_t prologueOperand = 0;
};

using enum FusedFamily;

// The first pattern that matches wins. A further pattern of a family does not repeat the fused operators.
constexpr std::array decompositions = std::to_array<Decomposition>({
    {Attention,
     "scaled_dot_product_attention|npu_fusion_attention|npu_fused_infer_attention_score|npu_prompt_flash_attention|"
     "npu_incre_flash_attention|npu_flash_attention|npu_paged_attention|flash_attention_score|"
     "npu_fusion_attention_v2|npu_fusion_attention_v3|npu_flash_attention_v2|npu_paged_attention_v2",
     "matmul|bmm|baddbmm @mul|div? add|masked_fill|where* softmax dropout? matmul|bmm",
     {},
     "mul|div"},
    {MaskedSoftmax, "npu_scaled_masked_softmax", "@mul? masked_fill softmax"},
    {RmsNorm, "rms_norm|npu_rms_norm|npu_add_rms_norm", "pow|square|mul mean add rsqrt|sqrt mul|div @mul?", {}, "add"},
    {RotaryPair, "npu_apply_rotary_pos_emb|npu_rotary_embedding", "neg? mul neg? mul add neg? mul neg? mul add"},
    {RotaryPair, {}, "mul mul sub mul mul add mul mul sub mul mul add"},
    {Rotary, "npu_rotary_mul|npu_rotary_position_embedding", "neg? mul neg? mul add"},
    {Rotary, {}, "mul mul sub mul mul add"},
    {SwiGlu, "npu_swiglu", "silu ~linear|matmul? mul"},
    {FastGelu, "npu_fast_gelu", "@mul sigmoid mul"},
    {CrossEntropy, "cross_entropy|npu_cross_entropy_loss", "log_softmax nll_loss"},
    {SoftmaxGating, "npu_moe_gating_top_k_softmax", "softmax topk"},
    {GroupedGating, "npu_moe_gating_top_k",
     "sigmoid|softmax add|topk|sum|amax|max|scatter|masked_fill|bitwise_not|gather|div|mul*", "topk"},
    {TokenPermute, "npu_moe_token_permute|npu_moe_init_routing|npu_moe_init_routing_v2",
     "argsort|sort floor_divide|div? index_select|getitem"},
    {TokenUnpermute, "npu_moe_token_unpermute|npu_moe_finalize_routing", "index_copy|index_select|setitem mul? sum"},
    {TokenUnpermute, {}, "mul index_add|scatter_add"},
    {DynamicQuantization, "npu_dynamic_quant", "abs amax|max clamp? div|mul div|mul round clamp?"},
    {GroupedProduct, "npu_grouped_matmul|npu_gmm", "matmul|mm|linear matmul|mm|linear matmul|mm|linear*"},
    {QuantizedProduct,
     "npu_quant_matmul|npu_weight_quant_batchmatmul",
     "matmul|mm|linear @add|mul*",
     {},
     "add|sub|mul",
     1},
});

/// Bounds the look-ahead, so that the search is linear.
constexpr std::size_t maxSkippedCalls = 16;
constexpr std::size_t maxPrologueLength = 2;

bool isAlternative(std::string_view name, std::string_view alternatives)
{
    return !name.empty() && std::ranges::any_of(std::views::split(alternatives, '|'), [&](const auto &alternative) {
        return std::string_view(alternative) == name;
    });
}

/// By the index in NodeOperators::getDistinctOperators(); null for an operator that is not fused.
std::vector<const Decomposition *> findDecompositions(const NodeOperators &operators)
{
    std::vector<const Decomposition *> found;
    for (const ResolvedOperator &resolved : operators.getDistinctOperators()) {
        const auto *entry = std::ranges::find_if(decompositions, [&](const Decomposition &candidate) {
            return isAlternative(resolved.getName(), candidate.fusedOperators);
        });
        found.push_back(entry == decompositions.end() ? nullptr : entry);
    }
    return found;
}

bool isRecordedForwardCall(const Node &node)
{
    return node.kind == NodeKind::Api && node.direction == Direction::Forward && node.hasRecord;
}

class FormFinder
{
public:
    FormFinder(const Dump &dump, const NodeOperators &operators)
        : m_dump(dump)
        , m_operators(operators)
    {
        for (const NodeId node : dump.nodes.ids()) {
            if (isRecordedForwardCall(dump.nodes[node]))
                m_calls.push_back(node);
        }
    }

    std::vector<FusedForm> find(const std::set<FusedFamily> &unfusedFamilies) &&
    {
        const std::vector<const Decomposition *> fused = findDecompositions(m_operators);
        for (std::size_t index = 0; index < m_calls.size(); index = std::max(index + 1, m_firstFree)) {
            if (const Decomposition *entry = fused[m_operators.getIndex(m_calls[index])]) {
                addForm({.family = entry->family, .isFused = true, .calls = {m_calls[index]}}, *entry, index,
                        index + 1);
                continue;
            }
            for (const Decomposition &entry : decompositions) {
                if (unfusedFamilies.contains(entry.family) && entry.steps.contains(getName(m_calls[index]))
                    && matchSteps(entry, index))
                    break;
            }
        }
        return std::move(m_forms);
    }

private:
    std::string_view getName(NodeId call) const { return m_operators[call].getName(); }

    bool movesData(NodeId call) const
    {
        const ResolvedOperator &resolved = m_operators[call];
        return resolved.getCategory() == OperatorClass::DataMovement
            || resolved.getCategory() == OperatorClass::Allocate || resolved.hasFlag(OperatorFlag::Creation);
    }

    /// Also true if data_mode omitted the inputs of @p call.
    bool broadcastsOperand(NodeId call) const
    {
        const std::vector<ValueId> inputs = getCallTensors(m_dump, call, false);
        return inputs.size() <= 1 || (inputs.size() == 2 && std::ranges::any_of(inputs, [&](ValueId input) {
                                          return std::ranges::count_if(m_dump.getShape(input).dimensions,
                                                                       [](std::int64_t length) { return length > 1; })
                                              <= 1
                                              || m_dump.getShape(input).dimensions.back() == 1;
                                      }));
    }

    /// The experts of a grouped product have weights of one shape, and the scales and biases of a quantized one are
    /// tensors.
    bool continuesForm(const FusedForm &form, NodeId call) const
    {
        if ((form.family != GroupedProduct && form.family != QuantizedProduct) || form.calls.empty())
            return true;
        const std::vector<ValueId> first = getCallTensors(m_dump, form.calls.front(), false);
        const std::vector<ValueId> next = getCallTensors(m_dump, call, false);
        return first.size() > 1 && next.size() > 1
            && (form.family == QuantizedProduct || m_dump.values[first[1]].shape == m_dump.values[next[1]].shape);
    }

    /// A loop over the experts adds each one's rows to one buffer, so only its last form has the result.
    void removePartialSum(const FusedForm &form)
    {
        const auto recentForms = m_forms | std::views::reverse | std::views::take(maxSkippedCalls);
        const auto previous = std::ranges::find(recentForms, TokenUnpermute, &FusedForm::family);
        if (previous == recentForms.end() || (*previous).isFused)
            return;
        const std::vector<ValueId> sums = getCallTensors(m_dump, (*previous).calls.back(), true);
        const std::vector<ValueId> operands = getCallTensors(m_dump, form.calls.back(), false);
        if (!sums.empty() && !operands.empty()
            && m_dump.values[sums.front()].shape == m_dump.values[operands.front()].shape
            && computeSimilarity(m_dump.values[sums.front()], m_dump.values[operands.front()]) == 1)
            m_forms.erase(m_forms.end() - 1 - std::ranges::distance(recentForms.begin(), previous));
    }

    /// Consumes one call of @p step at or after @p next, and the data movement before it.
    bool matchStep(std::string_view step, std::size_t &next, FusedForm &form) const
    {
        const std::string_view names = step.substr(step.find_first_not_of("@~"));
        const std::size_t end = std::min(m_calls.size(), next + (form.calls.empty() ? 1 : maxSkippedCalls));
        for (std::size_t index = next; index < end; ++index) {
            const NodeId call = m_calls[index];
            if (isAlternative(getName(call), names) && (!step.starts_with('@') || broadcastsOperand(call))
                && continuesForm(form, call)) {
                for (; next <= index; ++next) {
                    if (!step.starts_with('~') && (next == index || form.family != GroupedProduct))
                        form.calls.push_back(m_calls[next]);
                }
                return true;
            }
            if (!movesData(call))
                break;
        }
        return false;
    }

    bool matchSteps(const Decomposition &entry, std::size_t first)
    {
        FusedForm form{.family = entry.family};
        std::size_t next = first;
        for (const auto &text : std::views::split(entry.steps, ' ')) {
            std::string_view step(text);
            const bool repeats = step.ends_with('*');
            const bool isOptional = repeats || step.ends_with('?');
            step.remove_suffix(isOptional ? 1 : 0);
            bool hasMatched = matchStep(step, next, form);
            if (!hasMatched && !isOptional)
                return false;
            while (hasMatched && repeats)
                hasMatched = matchStep(step, next, form);
        }
        const auto isRequired = [&](NodeId call) { return getName(call) == entry.requiredOperator; };
        if (!entry.requiredOperator.empty() && std::ranges::none_of(form.calls, isRequired))
            return false;
        addForm(std::move(form), entry, first, next);
        return true;
    }

    std::vector<NodeId> findPrologue(const Decomposition &entry, std::size_t first) const
    {
        std::vector<NodeId> prologue;
        std::vector<ValueId> operands = getCallTensors(m_dump, m_calls[first], false);
        std::size_t operand = entry.prologueOperand;
        const std::size_t maxLength = entry.family == QuantizedProduct ? maxPrologueLength : 1;
        const std::size_t begin = std::max(m_firstFree, first - std::min(first, maxSkippedCalls));
        for (std::size_t index = first; index-- > begin && prologue.size() < maxLength && operand < operands.size();) {
            const NodeId call = m_calls[index];
            if (movesData(call))
                continue;
            const std::vector<ValueId> outputs = getCallTensors(m_dump, call, true);
            if (!isAlternative(getName(call), entry.prologueOperators) || outputs.empty()
                || (entry.family == Attention && getCallTensors(m_dump, call, false).size() != 1)
                || m_dump.getShape(outputs.front()).elementCount != m_dump.getShape(operands[operand]).elementCount
                || computeSimilarity(m_dump.values[outputs.front()], m_dump.values[operands[operand]])
                    < agreeingCloseness)
                break;
            prologue.insert(prologue.begin(), call);
            operands = getCallTensors(m_dump, call, false);
            operand = 0;
        }
        return prologue;
    }

    void addForm(FusedForm form, const Decomposition &entry, std::size_t first, std::size_t end)
    {
        if (!entry.prologueOperators.empty() && (!form.isFused || form.family == RmsNorm))
            form.prologue = findPrologue(entry, first);
        form.rotatesHalves
            = (form.family == Rotary || form.family == RotaryPair) && entry.steps.contains("sub") && !form.isFused;
        for (const NodeId call : form.calls) {
            if (call == form.calls.back() || form.family == GroupedProduct
                || (form.family == RotaryPair && getName(call) == "add")
                || (form.rotatesHalves && getName(call) == "sub"))
                form.resultCalls.push_back(call);
        }
        if (form.family == TokenUnpermute && !form.isFused)
            removePartialSum(form);
        m_forms.push_back(std::move(form));
        m_firstFree = end;
    }

    const Dump &m_dump;
    const NodeOperators &m_operators;
    std::vector<NodeId> m_calls;
    std::vector<FusedForm> m_forms;
    std::size_t m_firstFree = 0; ///< The index in `m_calls` after the last form.
};

} // namespace

std::set<FusedFamily> findUnequalFamilies(const Dump &target, const NodeOperators &targetOperators, const Dump &bench,
                                          const NodeOperators &benchOperators)
{
    std::map<std::pair<FusedFamily, std::string_view>, std::int64_t> balances;
    const auto countCalls = [&](const Dump &dump, const NodeOperators &operators, std::int64_t sign) {
        const std::vector<const Decomposition *> fused = findDecompositions(operators);
        for (const NodeId node : dump.nodes.ids()) {
            const Decomposition *entry = fused[operators.getIndex(node)];
            if (entry && isRecordedForwardCall(dump.nodes[node]) && !dump.nodes[node].original)
                balances[{entry->family, operators[node].getName()}] += sign;
        }
    };
    countCalls(target, targetOperators, 1);
    countCalls(bench, benchOperators, -1);
    std::set<FusedFamily> families;
    for (const auto &[key, balance] : balances) {
        if (balance != 0)
            families.insert(key.first);
    }
    return families;
}

std::vector<FusedForm> findFusedForms(const Dump &dump, const NodeOperators &operators,
                                      const std::set<FusedFamily> &unfusedFamilies)
{
    return FormFinder(dump, operators).find(unfusedFamilies);
}

FusedForm extendForm(FusedForm form, std::string_view ownOperator, std::string_view counterpartOperator)
{
    constexpr std::string_view residualNorm = "npu_add_rms_norm";
    if (form.family == FusedFamily::RmsNorm && (counterpartOperator != residualNorm || ownOperator == residualNorm))
        return form;
    form.calls.insert(form.calls.begin(), form.prologue.begin(), form.prologue.end());
    form.isFused = form.isFused && form.prologue.empty();
    return form;
}

std::vector<ValueId> getCallTensors(const Dump &dump, NodeId node, bool areProduced)
{
    std::vector<ValueId> tensors;
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        if (value.isTensor() && !value.isUnwritten && isProduced(value.role) == areProduced
            && dump.getShape(id).elementCount > 0)
            tensors.push_back(id);
    }
    return tensors;
}

} // namespace driftscope::pairing
