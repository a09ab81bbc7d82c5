// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/SmallDecoder.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <numeric>
#include <random>
#include <span>

namespace driftscope::test {
namespace {

constexpr std::int64_t decoderWidth = 16;
constexpr std::int64_t decoderPositionCount = 32;
constexpr std::int64_t decoderVocabularySize = SmallDecoder::vocabularySize;

std::span<const double> getDecoderRow(const Item &item, double row)
{
    const auto width = static_cast<std::size_t>(item.shape->back());
    return std::span(*item.values).subspan(static_cast<std::size_t>(row) * width, width);
}

class DecoderWriter
{
public:
    explicit DecoderWriter(const SmallDecoder &options)
        : m_options(options)
        , m_run(options.dump)
        , m_batchSize(std::ssize(options.prompts))
        , m_tokenTable(makeWeight(decoderVocabularySize, 0, false))
        , m_positionTable(makeWeight(decoderPositionCount, 1, false))
        , m_head(makeWeight(decoderVocabularySize, 2, options.hasNearTies))
        , m_random(options.samplingSeed.value_or(0))
        , m_isUnfinished(options.prompts.size(), 1)
    {
    }

    const DumpWriter &getRun() const { return m_run; }

    SmallDecoder::Tokens generateTokens()
    {
        SmallDecoder::Tokens sequences = m_options.prompts;
        SmallDecoder::Tokens generated(sequences.size());
        for (int step = 0; step < m_options.tokenCount && std::ranges::contains(m_isUnfinished, 1.0); ++step) {
            const Item logits = computeLogits(sequences, step);
            const std::vector<double> selected
                = selectTokens(step == m_options.penaltyStep ? penalizeTopLogit(logits) : logits, step);
            for (std::size_t row = 0; row < sequences.size(); ++row) {
                const auto token = static_cast<std::int64_t>(selected[row] * m_isUnfinished[row]);
                if (m_isUnfinished[row] != 0)
                    generated[row].push_back(token);
                sequences[row].push_back(m_options.feedsTokensBack ? token : (token + 5) % decoderVocabularySize);
            }
            if (m_options.endToken)
                markFinishedSequences(selected);
        }
        return generated;
    }

private:
    Item makeWeight(std::int64_t rowCount, unsigned index, bool hasNearDuplicates) const
    {
        std::vector<double> values = *randomTensor({rowCount, decoderWidth}, 3 * m_options.weightSeed + index).values;
        for (std::size_t element = 0; hasNearDuplicates && element < values.size(); ++element) {
            if (element / decoderWidth % 2 == 1)
                values[element] = values[element - decoderWidth] + 0.004 * values[element];
        }
        return tensor({rowCount, decoderWidth}, values, m_options.dtype);
    }

    Item lookUpRows(const char *path, const Item &table, const Item &ids)
    {
        std::vector<double> values;
        for (const double id : *ids.values)
            std::ranges::copy(getDecoderRow(table, id), std::back_inserter(values));
        Item output = tensor({m_batchSize, ids.shape->back(), decoderWidth}, values, m_options.dtype);
        m_run.enter(path, "Embedding").in({ids}).parameter("weight", table).out({output});
        m_run.api("Functional.embedding").in({ids, table}).out({output}).at("model.py", 5, std::string(path) + "(ids)");
        m_run.leave();
        return output;
    }

    Item computeLogits(const SmallDecoder::Tokens &sequences, int step)
    {
        const std::size_t end = sequences.front().size();
        const std::size_t first = step > 0 && m_options.usesCache ? end - 1 : 0;
        const auto length = static_cast<std::int64_t>(end - first);
        std::vector<double> idValues;
        std::vector<double> positionValues;
        for (const std::vector<std::int64_t> &sequence : sequences) {
            for (std::size_t position = first; position < end; ++position) {
                idValues.push_back(static_cast<double>(sequence[position]));
                positionValues.push_back(static_cast<double>(position));
            }
        }
        const Item ids = tensor({m_batchSize, length}, idValues, DType::Int64);
        Item positions = tensor({m_batchSize, length}, positionValues, DType::Int64);
        if (step == m_options.wrongPositionStep) {
            std::ranges::for_each(positionValues, [](double &position) { --position; });
            const Item shifted = tensor({m_batchSize, length}, positionValues, DType::Int64);
            m_run.api("Tensor.__sub__")
                .in({positions, 1})
                .out({shifted})
                .at("generate.py", 21, "positions = positions - 1");
            positions = shifted;
        }
        Call &body = m_run.enter("body", "Decoder").in({ids}).keyword("position_ids", positions);
        const Item tokenRows = lookUpRows("body.tokens", m_tokenTable, ids);
        const Item positionRows = lookUpRows("body.positions", m_positionTable, positions);
        std::vector<double> sums(tokenRows.values->size());
        std::ranges::transform(*tokenRows.values, *positionRows.values, sums.begin(), std::plus());
        Item hidden = tensor(*tokenRows.shape, sums, m_options.dtype);
        m_run.api("Tensor.__add__").in({tokenRows, positionRows}).out({hidden}).at("model.py", 6, "x = x + p");
        if (!m_options.hiddenScales.empty()) {
            const double scale = m_options.hiddenScales.at(static_cast<std::size_t>(step));
            std::ranges::transform(*hidden.values, sums.begin(), [&](double element) { return element * scale; });
            const Item scaled = tensor(*hidden.shape, sums, m_options.dtype);
            m_run.api("Tensor.__mul__").in({hidden, scale}).out({scaled}).at("model.py", 8, "x = x * scale");
            hidden = scaled;
        }
        body.out({hidden});
        m_run.leave();

        std::vector<double> lastValues;
        std::vector<double> logitValues;
        for (std::int64_t row = 1; row <= m_batchSize; ++row) {
            const std::span<const double> state = getDecoderRow(hidden, static_cast<double>(row * length - 1));
            std::ranges::copy(state, std::back_inserter(lastValues));
            for (std::int64_t token = 0; token < decoderVocabularySize; ++token) {
                logitValues.push_back(std::inner_product(
                    state.begin(), state.end(), getDecoderRow(m_head, static_cast<double>(token)).begin(), 0.0));
            }
        }
        const Item last = tensor({m_batchSize, decoderWidth}, lastValues, m_options.dtype);
        Item logits = tensor({m_batchSize, decoderVocabularySize}, logitValues, m_options.dtype);
        m_run.enter("head", "Linear").in({last}).parameter("weight", m_head).out({logits});
        m_run.api("Functional.linear").in({last, m_head, nullptr}).out({logits}).at("model.py", 7, "self.head(x)");
        m_run.leave();
        return logits;
    }

    /// Records the calls that transformers adds if it has an end-of-sequence id.
    void markFinishedSequences(const std::vector<double> &selected)
    {
        const auto makeIntegers
            = [&](const std::vector<double> &values) { return tensor({m_batchSize}, values, DType::Int64); };
        const Item unfinished = makeIntegers(m_isUnfinished);
        const auto endToken = static_cast<double>(m_options.endToken.value_or(0));
        std::vector<double> tokens(selected.size());
        std::vector<double> isEnd(selected.size());
        for (std::size_t row = 0; row < selected.size(); ++row) {
            tokens[row] = selected[row] * m_isUnfinished[row];
            isEnd[row] = tokens[row] == endToken ? 1 : 0;
            m_isUnfinished[row] *= 1 - isEnd[row];
        }
        m_run.api("Tensor.__mul__").in({makeIntegers(selected), unfinished}).out({makeIntegers(tokens)});
        m_run.api("Torch.isin")
            .in({makeIntegers(tokens), tensor({1}, {endToken}, DType::Int64)})
            .out({tensor({m_batchSize}, isEnd, DType::Bool)});
    }

    Item penalizeTopLogit(const Item &logits)
    {
        std::vector<double> values = *logits.values;
        std::vector<double> penalties(values.size());
        const auto top = static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
        penalties[top] = 100;
        values[top] -= penalties[top];
        Item scores = tensor(*logits.shape, values, m_options.dtype);
        m_run.api("Torch.sub").in({logits, tensor(*logits.shape, penalties, m_options.dtype)}).out({scores});
        return scores;
    }

    std::vector<double> selectTokens(const Item &logits, int step)
    {
        std::vector<double> selected;
        for (std::int64_t row = 0; row < m_batchSize; ++row) {
            const std::span<const double> scores = getDecoderRow(logits, static_cast<double>(row));
            const auto best = step == m_options.wrongSelectionStep ? std::ranges::min_element(scores)
                                                                   : std::ranges::max_element(scores);
            selected.push_back(m_options.samplingSeed ? static_cast<double>(m_random() % scores.size())
                                                      : static_cast<double>(best - scores.begin()));
        }
        Call &call = m_options.samplingSeed ? m_run.api("Torch.multinomial").in({logits, 1})
                                            : m_run.api("Torch.argmax").in({logits}).keyword("dim", -1);
        call.out({tensor({m_batchSize}, selected, DType::Int64)}).at("generate.py", 25, "token = select(logits)");
        return selected;
    }

    const SmallDecoder &m_options;
    DumpWriter m_run;
    std::int64_t m_batchSize;
    Item m_tokenTable;
    Item m_positionTable;
    Item m_head;
    std::mt19937 m_random;
    std::vector<double> m_isUnfinished; ///< 1 or 0, by sequence.
};

} // namespace

SmallDecoder::Tokens SmallDecoder::writeRun(const std::string &directory) const
{
    DecoderWriter writer(*this);
    Tokens tokens = writer.generateTokens();
    writer.getRun().write(directory);
    return tokens;
}

unsigned SmallDecoder::findSeedForWrongPosition(int step)
{
    for (unsigned seed = 0;; ++seed) {
        const SmallDecoder correct{.weightSeed = seed, .tokenCount = step + 1};
        const SmallDecoder wrong{.weightSeed = seed, .tokenCount = step + 1, .wrongPositionStep = step};
        if (DecoderWriter(correct).generateTokens() != DecoderWriter(wrong).generateTokens())
            return seed;
    }
}

} // namespace driftscope::test
