// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/SequenceDiff.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

namespace driftscope::pairing {
namespace {

constexpr std::size_t diffWindow = 96;
/// The end of an equal run may belong to what was inserted after it, so it is left to the window.
constexpr std::size_t equalRunMargin = 8;
constexpr std::size_t resumeRunLength = 8;
constexpr float unbrokenRunBonus = 0.125F;

/// Neighbouring layers can see like inputs by chance, but hardly five times at the same offset within a few calls.
std::vector<Match> keepCorroborated(const std::vector<Match> &matches)
{
    constexpr std::size_t witnesses = 2; // On each side.
    constexpr std::size_t widestSpan = 16;
    std::vector<Match> kept;
    for (std::size_t index = witnesses; index + witnesses < matches.size(); ++index) {
        const auto around = std::span(matches).subspan(index - witnesses, 2 * witnesses + 1);
        const auto hasSameOffset
            = [&](const Match &other) { return other[0] + matches[index][1] == other[1] + matches[index][0]; };
        if (around.back()[0] - around.front()[0] <= widestSpan && std::ranges::all_of(around, hasSameOffset))
            kept.push_back(matches[index]);
    }
    return kept;
}

class SequenceDiff
{
public:
    SequenceDiff(const PerSide<std::vector<SequenceItem>> &items, const ScoreFunction &score, const TaskContext &task)
        : m_items(items)
        , m_score(score)
        , m_task(task)
    {
    }

    std::vector<Match> run()
    {
        const Match end = {m_items[0].size(), m_items[1].size()};
        Match index = {};
        if (!fitsWindow(index, end) && !isEqualThroughout(index, end)) {
            std::vector<Match> anchors = findLandmarks(&SequenceItem::anchor);
            if (anchors.empty())
                anchors = keepCorroborated(findLandmarks(&SequenceItem::hint));
            for (const Match &anchor : anchors) {
                diff(index, anchor, true);
                m_matches.push_back(anchor);
                index = {anchor[0] + 1, anchor[1] + 1};
            }
        }
        diff(index, end, true);
        return std::move(m_matches);
    }

private:
    static bool fitsWindow(const Match &index, const Match &end)
    {
        return (end[0] - index[0]) * (end[1] - index[1]) <= diffWindow * diffWindow;
    }

    /// The window is wider on the side that has more items left. In a square one, pairing all items by position would
    /// outscore pairing fewer by their data.
    static Match getWindowEnd(const Match &index, const Match &end)
    {
        const std::size_t shorter = std::min(end[0] - index[0], end[1] - index[1]);
        const auto getEnd = [&](Side side) {
            const std::size_t surplus = end[side] - index[side] - shorter;
            return std::min(end[side], index[side] + diffWindow + std::min(surplus, 2 * diffWindow));
        };
        return {getEnd(TargetSide), getEnd(BenchSide)};
    }

    std::size_t equalRun(const Match &index, const Match &end) const
    {
        std::size_t length = 0;
        while (index[0] + length < end[0] && index[1] + length < end[1]
               && m_items[0][index[0] + length].exact == m_items[1][index[1] + length].exact)
            ++length;
        return length;
    }

    /// equalRun(), up to where the data stop agreeing. One side may repeat a call there, which only its data show.
    std::size_t countItemsInPhase(const Match &index, const Match &end) const
    {
        constexpr std::size_t maxMismatchCount = 16;
        const auto haveSameHint = [&](const Match &match) {
            const Key hint = m_items[0][match[0]].hint;
            return hint != 0 && hint == m_items[1][match[1]].hint;
        };
        bool hasAgreed = m_matches.empty() || haveSameHint(m_matches.back());
        std::optional<std::size_t> agreeingLength = hasAgreed ? std::optional(0UZ) : std::nullopt;
        std::size_t mismatchCount = 0;
        std::size_t length = 0;
        for (; index[0] + length < end[0] && index[1] + length < end[1]; ++length) {
            const SequenceItem &target = m_items[0][index[0] + length];
            const SequenceItem &bench = m_items[1][index[1] + length];
            if (target.exact != bench.exact)
                break;
            if (target.hint == 0)
                continue;
            // One hint can agree by chance.
            const bool agrees = haveSameHint({index[0] + length, index[1] + length});
            if (std::exchange(hasAgreed, agrees) && agrees) {
                agreeingLength = length + 1;
                mismatchCount = 0;
            } else if (agreeingLength && ++mismatchCount == maxMismatchCount) {
                return *agreeingLength;
            }
        }
        return length;
    }

    bool isEqualThroughout(const Match &index, const Match &end) const
    {
        return end[0] - index[0] == end[1] - index[1] && index[0] + equalRun(index, end) == end[0];
    }

    /// Repeated layers look alike in everything but their data, so only that keeps a long diff in phase.
    std::vector<Match> findLandmarks(Key SequenceItem::*key) const
    {
        struct Sightings
        {
            PerSide<std::uint32_t> count = {};
            Match place = {};
        };
        tsl::robin_map<Key, Sightings> seen;
        for (const Side side : bothSides) {
            for (std::size_t index = 0; index < m_items[side].size(); ++index) {
                Sightings &sightings = seen[m_items[side][index].*key];
                ++sightings.count[side];
                sightings.place[side] = index;
            }
        }
        std::vector<Match> unique;
        for (const SequenceItem &item : m_items[0]) {
            const Sightings &sightings = seen[item.*key];
            if (item.*key != 0 && sightings.count == PerSide<std::uint32_t>{1, 1} && m_score(sightings.place) > 0)
                unique.push_back(sightings.place);
        }
        // Coincidences come in no order.
        std::vector<Match> ordered = findLongestOrderedSubset(unique);
        if (ordered.size() < 4 || ordered.size() * 4 < unique.size() * 3)
            ordered.clear();
        return ordered;
    }

    void takeRun(Match &index, std::size_t length)
    {
        for (; length > 0; --length, ++index[0], ++index[1]) {
            if (m_score(index) > 0)
                m_matches.push_back(index);
        }
    }

    void diff(Match index, const Match &end, bool mayResume)
    {
        while (index[0] < end[0] && index[1] < end[1]) {
            m_task.throwIfCancelled();
            if (isEqualThroughout(index, end))
                return takeRun(index, end[0] - index[0]);
            const std::size_t equal = countItemsInPhase(index, end);
            takeRun(index, equal - std::min(equal, equalRunMargin));
            if (fitsWindow(index, end)) {
                const std::vector<Match> rest = bestMatches(index, end);
                m_matches.insert(m_matches.end(), rest.begin(), rest.end());
                return;
            }
            const Match stop = getWindowEnd(index, end);
            const std::vector<Match> found = bestMatches(index, stop);
            if (mayResume && looseMatchesIn(found) * 2 < std::min(stop[0] - index[0], stop[1] - index[1])) {
                const std::optional<Match> resumption = findResumption(index, end);
                mayResume = resumption.has_value();
                if (resumption) {
                    diff(index, *resumption, false);
                    index = *resumption;
                    takeRun(index, resumeRunLength);
                    continue;
                }
            }
            index = keepFirstHalf(found, index, stop, end);
        }
    }

    std::size_t looseMatchesIn(const std::vector<Match> &matches) const
    {
        return static_cast<std::size_t>(std::ranges::count_if(
            matches, [&](const Match &match) { return m_items[0][match[0]].loose == m_items[1][match[1]].loose; }));
    }

    /// Matches late in a window were chosen without seeing what follows. Returns where the next window starts.
    Match keepFirstHalf(const std::vector<Match> &found, const Match &index, const Match &stop, const Match &end)
    {
        if (found.empty()) {
            const Side longer = end[0] - index[0] >= end[1] - index[1] ? TargetSide : BenchSide;
            Match next = index;
            next[longer] = stop[longer];
            return next;
        }
        Match next = index;
        for (const Match &match : found) {
            if (next != index && std::max(match[0] - index[0], match[1] - index[1]) >= diffWindow / 2)
                break;
            m_matches.push_back(match);
            next = {match[0] + 1, match[1] + 1};
        }
        return next;
    }

    /// The nearest place where the sequences agree again, after an insertion too long for the window.
    std::optional<Match> findResumption(const Match &index, const Match &end) const
    {
        PerSide<tsl::robin_map<Key, std::size_t>> runs;
        for (std::size_t ahead = 0; ahead < std::max(end[0] - index[0], end[1] - index[1]); ++ahead) {
            for (const Side side : bothSides) {
                const std::size_t first = index[side] + ahead;
                if (first + resumeRunLength > end[side])
                    continue;
                Key run = 0;
                for (std::size_t item = first; item < first + resumeRunLength; ++item)
                    run = mixKeys(run, m_items[side][item].loose);
                const auto &others = runs[opposite(side)];
                if (const auto other = others.find(run); other != others.end())
                    return side == TargetSide ? Match{first, other->second} : Match{other->second, first};
                runs[side].try_emplace(run, first);
            }
        }
        return std::nullopt;
    }

    std::vector<Match> bestMatches(const Match &index, const Match &end)
    {
        const std::size_t rows = end[0] - index[0];
        const std::size_t columns = end[1] - index[1];
        const std::size_t stride = columns + 1;
        m_cells.assign((rows + 1) * stride, {});
        const auto afterMatch = [](const Cell &cell) {
            return std::max(cell.best, cell.matched > 0 ? cell.matched + unbrokenRunBonus : 0);
        };
        for (std::size_t row = rows; row-- > 0;) {
            for (std::size_t column = columns; column-- > 0;) {
                const std::size_t here = row * stride + column;
                const float score = m_score({index[0] + row, index[1] + column});
                const float matched = score > 0 ? score + afterMatch(m_cells[here + stride + 1]) : 0;
                m_cells[here] = {matched, std::max({matched, m_cells[here + 1].best, m_cells[here + stride].best})};
            }
        }
        std::vector<Match> matches;
        bool isInRun = false;
        for (std::size_t row = 0, column = 0; row < rows && column < columns;) {
            const std::size_t here = row * stride + column;
            const Cell &cell = m_cells[here];
            isInRun = cell.matched > 0 && cell.matched + (isInRun ? unbrokenRunBonus : 0) >= cell.best;
            if (isInRun)
                matches.push_back({index[0] + row++, index[1] + column++});
            else if (m_cells[here + stride].best >= m_cells[here + 1].best)
                ++row;
            else
                ++column;
        }
        return matches;
    }

    /// The best total for the items from here on: if these two are matched, and in any case.
    struct Cell
    {
        float matched = 0;
        float best = 0;
    };

    const PerSide<std::vector<SequenceItem>> &m_items;
    const ScoreFunction &m_score;
    const TaskContext &m_task;
    std::vector<Cell> m_cells;
    std::vector<Match> m_matches;
};

} // namespace

std::vector<Match> diffSequences(const PerSide<std::vector<SequenceItem>> &items, const ScoreFunction &score,
                                 const TaskContext &task)
{
    return SequenceDiff(items, score, task).run();
}

std::vector<Match> findLongestOrderedSubset(const std::vector<Match> &matches)
{
    const std::size_t none = matches.size();
    std::vector<std::size_t> ends; // Of the best subset of each length.
    std::vector<std::size_t> previous(matches.size());
    for (std::size_t index = 0; index < matches.size(); ++index) {
        const auto place = std::partition_point(ends.begin(), ends.end(),
                                                [&](std::size_t last) { return matches[last][1] < matches[index][1]; });
        previous[index] = place == ends.begin() ? none : *(place - 1);
        if (place == ends.end())
            ends.push_back(index);
        else
            *place = index;
    }
    std::vector<Match> subset;
    for (std::size_t index = ends.empty() ? none : ends.back(); index != none; index = previous[index])
        subset.push_back(matches[index]);
    std::ranges::reverse(subset);
    return subset;
}

} // namespace driftscope::pairing
