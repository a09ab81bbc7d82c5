// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/Sequences.h"

#include "base/Diagnostic.h"
#include "compare/metrics/ValueReader.h"
#include "model/Derive.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

namespace driftscope::batching {
namespace {

std::unique_ptr<TensorReader> openWithRecordedSize(const Dump &dump, ValueId value, const TensorSource &tensors)
{
    std::unique_ptr<TensorReader> reader = openValue(dump, value, tensors);
    if (reader->shape().elementCount != dump.getShape(value).elementCount)
        throw Error({}, TranslatableMessage::tr("The tensor's file does not have the shape that the dump records."));
    return reader;
}

/// Empty if @p value is none or has no file.
std::vector<std::int64_t> readIntegers(const Dump &dump, ValueId value, const TensorSource &tensors)
{
    constexpr double maxExactInteger = 0x1p53;
    if (!hasElements(dump, value))
        return {};
    const std::unique_ptr<TensorReader> reader = openWithRecordedSize(dump, value, tensors);
    std::vector<double> elements(static_cast<std::size_t>(reader->shape().elementCount));
    readAsDoubles(*reader, 0, elements);
    std::vector<std::int64_t> integers(elements.size());
    std::ranges::transform(elements, integers.begin(), [](double element) {
        return std::abs(element) < maxExactInteger ? static_cast<std::int64_t>(element) : -1;
    });
    return integers;
}

/// For each token of @p pass, whether it is no padding. In a matrix mask, such a token attends to itself.
std::vector<bool> readValidity(const Dump &dump, const TokenPass &pass, const TensorSource &tensors)
{
    std::vector<bool> isValid(static_cast<std::size_t>(pass.batchSize * pass.length), true);
    if (!hasElements(dump, pass.mask) || getLastDimension(dump, pass.mask) < pass.getContextLength())
        return isValid;
    const std::unique_ptr<TensorReader> reader = openWithRecordedSize(dump, pass.mask, tensors);
    const std::int64_t width = getLastDimension(dump, pass.mask);
    const bool isMatrix = dump.getShape(pass.mask).dimensions.size() > 2;
    std::vector<double> elements(isMatrix ? 1 : static_cast<std::size_t>(pass.length));
    for (std::int64_t index = 0; index < std::ssize(isValid); ++index) {
        const std::int64_t column = index % pass.length;
        if (isMatrix)
            readAsDoubles(*reader, index * width + pass.pastLength + column, elements);
        else if (column == 0)
            readAsDoubles(*reader, index / pass.length * width + pass.pastLength, elements);
        isValid[static_cast<std::size_t>(index)] = isMatrix
            ? isKeptByMask(Derivation::Operation::KeepMask, reader->dtype(), elements.front())
            : elements[static_cast<std::size_t>(column)] != 0;
    }
    return isValid;
}

class SequenceReader
{
public:
    SequenceReader(const Dump &dump, const TensorSource &tensors)
        : m_dump(dump)
        , m_tensors(tensors)
    {
    }

    void readPass(std::span<const TokenPass> passes, std::size_t passIndex)
    {
        const TokenPass &pass = passes[passIndex];
        std::vector<TokenSequence> rows = readRows(pass, static_cast<std::int32_t>(passIndex));
        if (pass.isFlat && pass.positions)
            return appendFlatRow(rows.front());
        const bool repeatsPrevious
            = passIndex > 0 && !pass.continuesPrevious && !passes[passIndex - 1].hasBackward
            && std::ranges::equal(rows, m_sequenceOfRow, [&](const TokenSequence &row, std::size_t sequence) {
                   return sequence < m_sequences.size() && !row.ids.empty()
                       && std::ranges::equal(m_sequences[sequence].ids, std::span(row.ids).first(row.ids.size() - 1));
               });
        if (!pass.continuesPrevious && !repeatsPrevious)
            m_sequenceOfRow.assign(rows.size(), noSequence);
        for (std::size_t rowIndex = 0; rowIndex < rows.size(); ++rowIndex) {
            const TokenSequence &row = rows[rowIndex];
            std::size_t &sequence = m_sequenceOfRow[rowIndex];
            // Generation without a cache processes all earlier tokens again.
            const std::size_t first = repeatsPrevious ? row.ids.size() - 1 : 0;
            for (std::size_t index = first; index < row.ids.size(); ++index) {
                const bool restarts = pass.positions && index > first && row.locations[index].positionId == 0;
                if (sequence == noSequence || restarts)
                    sequence = startSequence();
                appendToken(sequence, row, index);
            }
        }
    }

    std::vector<TokenSequence> takeSequences() && { return std::move(m_sequences); }

private:
    static constexpr std::size_t noSequence = ~std::size_t{0};

    std::vector<TokenSequence> readRows(const TokenPass &pass, std::int32_t passIndex) const
    {
        const std::vector<std::int64_t> ids = readIntegers(m_dump, pass.calls.tokens, m_tensors);
        const std::vector<std::int64_t> positions = readIntegers(m_dump, pass.positions, m_tensors);
        const std::vector<bool> isValid = readValidity(m_dump, pass, m_tensors);
        const auto length = static_cast<std::size_t>(pass.length);
        std::vector<TokenSequence> rows(static_cast<std::size_t>(pass.batchSize));
        for (std::size_t index = 0; index < ids.size(); ++index) {
            if (!isValid[index])
                continue;
            TokenSequence &row = rows[index / length];
            const auto column = static_cast<std::int32_t>(index % length);
            const std::int64_t position
                = positions.empty() ? pass.pastLength + column : positions[index % positions.size()];
            row.ids.push_back(ids[index]);
            row.locations.push_back(
                {passIndex, static_cast<std::int32_t>(index / length), column, static_cast<std::int32_t>(position)});
        }
        for (TokenSequence &row : rows) {
            if (!row.locations.empty())
                row.locations.back().isLastInRow = true;
        }
        return rows;
    }

    /// An inference engine concatenates the scheduled tokens of all requests. A token continues the earliest sequence
    /// that has the length of its position and that this pass has not continued yet.
    void appendFlatRow(const TokenSequence &row)
    {
        std::vector<std::size_t> continued;
        for (std::size_t index = 0; index < row.ids.size(); ++index) {
            const std::int64_t position = row.locations[index].positionId;
            const auto waiting = m_waitingSequences.lower_bound({position, 0});
            if (waiting != m_waitingSequences.end() && waiting->first == position) {
                continued.push_back(waiting->second);
                m_waitingSequences.erase(waiting);
            } else if (index == 0 || position != row.locations[index - 1].positionId + std::int64_t{1}) {
                continued.push_back(startSequence());
            }
            appendToken(continued.back(), row, index);
        }
        for (const std::size_t sequence : continued)
            m_waitingSequences.emplace(std::ssize(m_sequences[sequence].ids), sequence);
        m_sequenceOfRow.assign(1, noSequence);
    }

    std::size_t startSequence()
    {
        m_sequences.emplace_back();
        return m_sequences.size() - 1;
    }

    void appendToken(std::size_t sequence, const TokenSequence &row, std::size_t index)
    {
        m_sequences[sequence].ids.push_back(row.ids[index]);
        m_sequences[sequence].locations.push_back(row.locations[index]);
    }

    const Dump &m_dump;
    const TensorSource &m_tensors;
    std::vector<TokenSequence> m_sequences;
    std::vector<std::size_t> m_sequenceOfRow;
    std::set<std::pair<std::int64_t, std::size_t>> m_waitingSequences; ///< Length and index.
};

struct IdOrder
{
    bool operator()(std::span<const std::int64_t> left, std::span<const std::int64_t> right) const
    {
        return std::ranges::lexicographical_compare(left, right);
    }
};

/// The bench's sequences that have no match yet. Equal ones keep their order.
using SequenceIndex = std::multimap<std::span<const std::int64_t>, std::span<const TokenLocation>, IdOrder>;

std::size_t countCommonPrefix(std::span<const std::int64_t> left, std::span<const std::int64_t> right)
{
    return static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

/// The entry with the longest common prefix is a neighbour in lexicographic order. An entry that is a prefix of
/// @p ids wins a tie.
SequenceIndex::iterator findClosestSequence(SequenceIndex &index, std::span<const std::int64_t> ids)
{
    const auto after = index.lower_bound(ids);
    if (after == index.begin())
        return after;
    const auto before = std::prev(after);
    return after != index.end() && countCommonPrefix(after->first, ids) > countCommonPrefix(before->first, ids)
        ? after
        : index.lower_bound(before->first);
}

/// Matches the start of @p rest and removes it. Returns whether there was a match. Without @p mayDiverge, one of the
/// two sequences must be a prefix of the other.
bool matchPrefix(UnmatchedTokens &rest, bool mayDiverge, SequenceIndex &index, SequenceMatching &matching)
{
    const auto closest = findClosestSequence(index, rest.ids);
    const std::size_t count = closest == index.end() ? 0 : countCommonPrefix(closest->first, rest.ids);
    const bool diverges = count > 0 && count < rest.ids.size() && count < closest->first.size();
    if (count == 0 || (diverges && !mayDiverge))
        return false;
    SequenceMatch match{rest.ids.first(count), {rest.locations.first(count), closest->second.first(count)}};
    const UnmatchedTokens benchRest{closest->first.subspan(count), closest->second.subspan(count)};
    rest = {rest.ids.subspan(count), rest.locations.subspan(count)};
    index.erase(closest);
    if (diverges || rest.ids.size() + benchRest.ids.size() == 1)
        match.nextId = rest.ids.empty() ? benchRest.ids.front() : rest.ids.front();
    matching.matches.push_back(match);
    if (diverges)
        matching.unmatched[BenchSide].push_back(benchRest);
    else if (!benchRest.ids.empty())
        index.emplace(benchRest.ids, benchRest.locations);
    return true;
}

} // namespace

std::vector<TokenSequence> readSequences(const Dump &dump, std::span<const TokenPass> passes,
                                         const TensorSource &tensors, const TaskContext &task)
{
    SequenceReader reader(dump, tensors);
    for (std::size_t index = 0; index < passes.size(); ++index) {
        task.throwIfCancelled();
        reader.readPass(passes, index);
    }
    return std::move(reader).takeSequences();
}

SequenceMatching matchSequences(const PerSide<std::vector<TokenSequence>> &sequences, const TaskContext &task)
{
    SequenceIndex index;
    for (const TokenSequence &sequence : sequences[BenchSide])
        index.emplace(sequence.ids, sequence.locations);
    SequenceMatching matching;
    std::vector<UnmatchedTokens> pending;
    for (const TokenSequence &sequence : sequences[TargetSide]) {
        UnmatchedTokens tokens{sequence.ids, sequence.locations};
        if (index.contains(tokens.ids))
            matchPrefix(tokens, false, index, matching);
        else
            pending.push_back(tokens);
    }
    // A match can uncover the start of another sequence in a packed row of either run.
    for (bool hasMatched = true; std::exchange(hasMatched, false);) {
        task.throwIfCancelled();
        for (UnmatchedTokens &rest : pending) {
            // A single remaining token is the last generated one, and would take the start of another sequence.
            while ((rest.ids.size() > 1 || index.contains(rest.ids)) && matchPrefix(rest, false, index, matching))
                hasMatched = true;
        }
        std::erase_if(pending, [](const UnmatchedTokens &rest) { return rest.ids.empty(); });
    }
    for (UnmatchedTokens &rest : pending) {
        if (rest.ids.size() > 1)
            matchPrefix(rest, true, index, matching);
        if (!rest.ids.empty())
            matching.unmatched[TargetSide].push_back(rest);
    }
    for (const auto &[ids, locations] : index)
        matching.unmatched[BenchSide].push_back({ids, locations});
    std::ranges::sort(matching.matches, {}, [](const SequenceMatch &match) {
        const TokenLocation &first = match.locations[TargetSide].front();
        return std::tuple(first.pass, first.row, first.column);
    });
    return matching;
}

} // namespace driftscope::batching
