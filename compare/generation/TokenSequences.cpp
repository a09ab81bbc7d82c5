// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/TokenSequences.h"

#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

namespace driftscope {
namespace {

/// A tensor with more elements is not a list of token ids or a row of logits.
constexpr std::int64_t maxReadElementCount = std::int64_t(1) << 24;
/// A larger batch is not separated into sequences.
constexpr std::int64_t maxSequenceCount = std::int64_t(1) << 16;

std::int64_t convertToTokenId(double number)
{
    return number >= 0 && number < 0x1p53 ? static_cast<std::int64_t>(number) : unknownToken;
}

/// The id of every element of @p value if the statistics show that they are equal.
std::int64_t findUniformId(const Dump &dump, ValueId value)
{
    const std::optional<double> maximum = value ? dump.values[value].statistic(Statistic::Max) : std::nullopt;
    return maximum && maximum == dump.values[value].statistic(Statistic::Min) ? convertToTokenId(*maximum)
                                                                              : unknownToken;
}

/// Empty unless the dump shows every element.
std::vector<std::int64_t> readTokenIds(const GeneratingRun &run, ValueId value)
{
    const std::int64_t count = value ? run.dump.getShape(value).elementCount : 0;
    const std::vector<double> elements = readElementRange(run, value, 0, count);
    std::vector<std::int64_t> ids(elements.size());
    std::ranges::transform(elements, ids.begin(), convertToTokenId);
    if (ids.empty() && count == 1 && findUniformId(run.dump, value) != unknownToken)
        ids.push_back(findUniformId(run.dump, value));
    return ids;
}

/// The last id of each row of @p value.
std::vector<std::int64_t> readLastColumn(const GeneratingRun &run, ValueId value)
{
    const auto length = static_cast<std::size_t>(getLastDimension(run.dump, value));
    const std::vector<std::int64_t> ids = readTokenIds(run, value);
    std::vector<std::int64_t> column;
    for (std::size_t end = length; end <= ids.size(); end += length)
        column.push_back(ids[end - 1]);
    return column;
}

class SequenceReader
{
public:
    SequenceReader(const GeneratingRun &run, std::size_t loopIndex, const TaskContext &task)
        : m_run(run)
        , m_loopIndex(loopIndex)
        , m_loop(run.loops[loopIndex])
        , m_task(task)
    {
    }

    std::vector<RunSequence> readSequences() &&
    {
        const std::int64_t batchSize = m_loop.steps.front().batchSize;
        if (batchSize > maxSequenceCount || !readSeparateSequences())
            return {readBatchAsOneSequence()};
        readPrompts();
        if (batchSize > 1)
            std::ranges::for_each(m_sequences, removePadding);
        return std::move(m_sequences);
    }

private:
    /// Without a recorded selection, no step shows the last token.
    std::size_t countVisibleTokens() const
    {
        return m_loop.steps.size() - (m_loop.steps.back().pass.selection ? 0 : 1);
    }

    bool readSeparateSequences()
    {
        m_sequences.assign(static_cast<std::size_t>(m_loop.steps.front().batchSize), {.loopIndex = m_loopIndex});
        std::vector<std::size_t> sequenceOfRow(m_sequences.size());
        std::ranges::iota(sequenceOfRow, 0);
        for (std::size_t index = 0; index < countVisibleTokens(); ++index) {
            m_task.throwIfCancelled();
            const LoopStep &step = m_loop.steps[index];
            const std::vector<std::int64_t> selected = readTokenIds(m_run, step.pass.selectedTokens);
            std::vector<std::int64_t> ids;
            if (step.feedback == TokenFeedback::Decode)
                ids = readTokenIds(m_run, m_loop.steps[index + 1].pass.tokens);
            else if (step.feedback == TokenFeedback::Append)
                ids = readLastColumn(m_run, m_loop.steps[index + 1].pass.tokens);
            if (ids.empty())
                ids = selected;
            if (ids.size() != sequenceOfRow.size())
                return false;
            for (std::size_t row = 0; row < ids.size(); ++row) {
                m_sequences[sequenceOfRow[row]].tokens.push_back(
                    {ids[row], selected.empty() ? unknownToken : selected[row], static_cast<std::int64_t>(row)});
            }
            if (step.feedback == TokenFeedback::Rebatch
                && !followRebatching(m_loop.steps[index + 1], ids, sequenceOfRow))
                return false;
        }
        return true;
    }

    /// Finds the sequence of each row of @p next by the token that it reads, which is one of @p ids.
    bool followRebatching(const LoopStep &next, const std::vector<std::int64_t> &ids,
                          std::vector<std::size_t> &sequenceOfRow) const
    {
        if (next.batchSize == std::ssize(ids))
            return true;
        const std::vector<std::int64_t> nextIds = readTokenIds(m_run, next.pass.tokens);
        std::multimap<std::int64_t, std::size_t> sequencesByToken;
        for (std::size_t row = 0; row < ids.size(); ++row)
            sequencesByToken.emplace(ids[row], sequenceOfRow[row]);
        sequenceOfRow.clear();
        for (const std::int64_t id : nextIds) {
            const auto entry = sequencesByToken.lower_bound(id);
            if (entry == sequencesByToken.end() || entry->first != id)
                return false;
            sequenceOfRow.push_back(sequencesByToken.extract(entry).mapped());
        }
        return !nextIds.empty();
    }

    void readPrompts()
    {
        for (const ForwardPass &pass : m_loop.promptPasses) {
            const std::vector<std::int64_t> ids = readTokenIds(m_run, pass.tokens);
            const std::int64_t length = getLastDimension(m_run.dump, pass.tokens);
            const bool isSeparable = !ids.empty() && std::ssize(ids) == length * std::ssize(m_sequences);
            for (std::int64_t row = 0; row < std::ssize(m_sequences); ++row) {
                std::vector<std::int64_t> &prompt = m_sequences[static_cast<std::size_t>(row)].prompt;
                if (isSeparable)
                    prompt.insert(prompt.end(), ids.begin() + row * length, ids.begin() + (row + 1) * length);
                else
                    prompt.clear();
            }
            if (!isSeparable)
                return;
        }
    }

    /// A finished sequence stays in its batch, where one padding id replaces each token that is selected for it.
    static void removePadding(RunSequence &sequence)
    {
        std::vector<RunToken> &tokens = sequence.tokens;
        if (tokens.size() < 3)
            return;
        std::size_t end = tokens.size();
        // No step reads the last token, so it is never replaced.
        const std::int64_t paddingId = tokens[tokens.size() - 2].id;
        for (std::size_t index = tokens.size() - 2; index > 0 && tokens[index].id == paddingId; --index) {
            if (tokens[index].selectedId != unknownToken && tokens[index].selectedId != paddingId)
                end = index;
        }
        tokens.resize(end);
    }

    RunSequence readBatchAsOneSequence() const
    {
        RunSequence sequence{m_loopIndex,
                             static_cast<std::uint32_t>(std::min(m_loop.steps.front().batchSize, maxSequenceCount))};
        for (std::size_t index = 0; index < countVisibleTokens(); ++index) {
            sequence.tokens.push_back({findUniformId(m_run.dump, m_run.findTokenTensor(sequence, index)),
                                       findUniformId(m_run.dump, m_loop.steps[index].pass.selectedTokens)});
        }
        return sequence;
    }

    const GeneratingRun &m_run;
    std::size_t m_loopIndex;
    const GenerationLoop &m_loop;
    const TaskContext &m_task;
    std::vector<RunSequence> m_sequences;
};

} // namespace

ValueId GeneratingRun::findTokenTensor(const RunSequence &sequence, std::size_t tokenIndex) const
{
    const LoopStep &step = getStep(sequence, tokenIndex);
    return step.feedback == TokenFeedback::Decode ? getStep(sequence, tokenIndex + 1).pass.tokens
                                                  : step.pass.selectedTokens;
}

GeneratingRun readGeneratingRun(const Dump &dump, std::span<const ForwardPass> passes, const TensorSource *tensors,
                                const TaskContext &task)
{
    GeneratingRun run{dump, tensors, findGenerationLoops(dump, passes)};
    for (std::size_t index = 0; index < run.loops.size(); ++index)
        std::ranges::move(SequenceReader(run, index, task).readSequences(), std::back_inserter(run.sequences));
    return run;
}

std::vector<double> readElementRange(const GeneratingRun &run, ValueId value, std::int64_t first, std::int64_t count)
{
    if (run.tensors == nullptr || !value || count <= 0 || count > maxReadElementCount || !hasElements(run.dump, value))
        return {};
    try {
        const std::unique_ptr<TensorReader> reader = openValue(run.dump, value, *run.tensors);
        if (reader->shape().elementCount != run.dump.getShape(value).elementCount || first < 0
            || first > reader->shape().elementCount - count)
            return {};
        std::vector<double> elements(static_cast<std::size_t>(count));
        readAsDoubles(*reader, first, elements);
        return elements;
    } catch (const Error &) {
        return {}; // The measurements report the file.
    }
}

} // namespace driftscope
