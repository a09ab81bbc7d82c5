// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/StepRankMatching.h"

#include "app/pipeline/ModelInputs.h"
#include "base/Parallel.h"

#include <algorithm>
#include <map>

namespace driftscope {
namespace {

using Partners = std::vector<std::optional<std::size_t>>;

/// Which of the target's candidates were fed the same data as which of the bench's.
class InputAgreement
{
public:
    InputAgreement(const std::vector<Candidate> &target, const std::vector<Candidate> &bench, const TaskContext &task)
        : m_target(target.size())
        , m_bench(bench.size())
    {
        parallelFor(target.size() + bench.size(), [&](std::size_t index) {
            if (index < target.size())
                m_target[index].emplace(*target[index].dump, task);
            else
                m_bench[index - target.size()].emplace(*bench[index - target.size()].dump, task);
        });
        for (const auto &mine : m_target) {
            task.throwIfCancelled();
            for (const auto &benchValue : m_bench)
                m_mostShared = std::max(m_mostShared, mine->countSharedWith(*benchValue));
        }
    }

    /// Masks and position ids are shared by every batch, so only sharing the most counts.
    bool agree(std::size_t target, std::size_t bench) const
    {
        return m_target[target]->countSharedWith(*m_bench[bench]) == m_mostShared;
    }

    std::size_t countAgreeing(const Partners &partners) const
    {
        std::size_t count = 0;
        for (std::size_t index = 0; index < partners.size(); ++index)
            count += partners[index] && agree(index, *partners[index]) ? 1 : 0;
        return count;
    }

private:
    std::vector<std::optional<ModelInputs>> m_target;
    std::vector<std::optional<ModelInputs>> m_bench;
    std::size_t m_mostShared = 1;
};

Partners shiftedOrder(std::size_t targetCount, std::size_t benchCount, std::ptrdiff_t shift)
{
    Partners partners(targetCount);
    for (std::size_t index = 0; index < targetCount; ++index) {
        if (const std::size_t partner = index + shift; partner < benchCount)
            partners[index] = partner;
    }
    return partners;
}

/// Nothing if a number is missing or repeated, or if the sides have none in common.
std::optional<StepRankMatching> matchNumbers(const std::vector<Candidate> &target, const std::vector<Candidate> &bench)
{
    std::map<int, std::size_t> benchByNumber;
    for (std::size_t index = 0; index < bench.size(); ++index) {
        if (!bench[index].number || !benchByNumber.emplace(*bench[index].number, index).second)
            return std::nullopt;
    }
    StepRankMatching matching;
    for (const Candidate &candidate : target) {
        if (!candidate.number)
            return std::nullopt;
        const auto found = benchByNumber.extract(*candidate.number);
        matching.partners.push_back(found ? std::optional(found.mapped()) : std::nullopt);
    }
    return benchByNumber.size() < bench.size() ? std::optional(matching) : std::nullopt;
}

/// The ordinary case is settled by a look at the start of two dumps.
bool firstPairSharesAllInputs(const std::vector<Candidate> &target, const std::vector<Candidate> &bench,
                              const Partners &partners, const TaskContext &task)
{
    const auto first = std::ranges::find_if(partners, [](const auto &partner) { return partner.has_value(); });
    const ModelInputs mine(*target[first - partners.begin()].dump, task);
    return mine.size() > 0 && mine.countSharedWith(ModelInputs(*bench[**first].dump, task)) == mine.size();
}

} // namespace

StepRankMatching matchSteps(const std::vector<Candidate> &target, const std::vector<Candidate> &bench,
                            const TaskContext &task)
{
    StepRankMatching best
        = matchNumbers(target, bench)
              .value_or(StepRankMatching{StepRankMatching::Basis::Order, shiftedOrder(target.size(), bench.size(), 0)});
    if (target.size() == 1 && bench.size() == 1)
        return best;
    if (best.basis == StepRankMatching::Basis::Number && firstPairSharesAllInputs(target, bench, best.partners, task))
        return best;

    const InputAgreement agreement(target, bench, task);
    std::size_t maxAgreeing = agreement.countAgreeing(best.partners);
    if (best.basis == StepRankMatching::Basis::Order && maxAgreeing > 0)
        best.basis = StepRankMatching::Basis::Inputs;
    for (std::ptrdiff_t shift = 1 - std::ssize(target); shift < std::ssize(bench); ++shift) {
        task.throwIfCancelled();
        Partners partners = shiftedOrder(target.size(), bench.size(), shift);
        if (const std::size_t agreeing = agreement.countAgreeing(partners); agreeing > maxAgreeing) {
            maxAgreeing = agreeing;
            best = {StepRankMatching::Basis::Inputs, std::move(partners)};
        }
    }
    return best;
}

StepRankMatching matchRanks(const std::vector<Candidate> &target, const std::vector<Candidate> &bench,
                            const TaskContext &task)
{
    if (const std::optional<StepRankMatching> byNumber = matchNumbers(target, bench))
        return *byNumber;
    StepRankMatching inOrder{StepRankMatching::Basis::Order, shiftedOrder(target.size(), bench.size(), 0)};
    if (target.size() == 1 && bench.size() == 1)
        return inOrder;

    const InputAgreement agreement(target, bench, task);
    StepRankMatching byInputs{StepRankMatching::Basis::Inputs, Partners(target.size())};
    std::vector<bool> isTaken(bench.size());
    const auto pairWhere = [&](const auto &isSuitable) {
        for (std::size_t mine = 0; mine < target.size(); ++mine) {
            for (std::size_t benchValue = 0; benchValue < bench.size() && !byInputs.partners[mine]; ++benchValue) {
                if (!isTaken[benchValue] && isSuitable(mine, benchValue)) {
                    byInputs.partners[mine] = benchValue;
                    isTaken[benchValue] = true;
                }
            }
        }
    };
    pairWhere([&](std::size_t mine, std::size_t benchValue) { return agreement.agree(mine, benchValue); });
    if (agreement.countAgreeing(byInputs.partners) == 0)
        return inOrder;
    // A rank that was fed other data is a finding, and must not be dropped for it.
    pairWhere([](std::size_t, std::size_t) { return true; });
    return byInputs;
}

} // namespace driftscope
