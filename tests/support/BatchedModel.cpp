// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/BatchedModel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <random>
#include <utility>

namespace driftscope::test {
namespace {

class BatchedRecorder
{
public:
    explicit BatchedRecorder(const BatchedRun &run)
        : m_run(run)
        , m_writer({.task = run.task})
    {
    }

    DumpWriter recordRun() &&
    {
        for (const BatchedPass &pass : m_run.passes) {
            m_isFaulty = m_run.faultyPass == &pass - m_run.passes.data();
            recordPass(pass);
        }
        return std::move(m_writer);
    }

private:
    using Elements = std::vector<double>;
    static constexpr std::int64_t vocabularySize = 23;
    static constexpr std::int64_t headCount = 2;
    static constexpr std::int64_t headWidth = 4;
    static constexpr std::int64_t width = headCount * headWidth;

    /// The last axis of @p input against the last axis of @p weight, or with @p isTransposed against the first.
    static Item multiply(const Item &input, const Item &weight, bool isTransposed = false)
    {
        Dimensions shape = *input.shape;
        const std::int64_t inner = std::exchange(shape.back(), (*weight.shape)[isTransposed ? 1 : 0]);
        const std::int64_t outer = shape.back();
        Elements result(input.values->size() / inner * outer);
        for (std::int64_t index = 0; index < std::ssize(result); ++index) {
            for (std::int64_t term = 0; term < inner; ++term) {
                result[index] += (*input.values)[index / outer * inner + term]
                    * (*weight.values)[isTransposed ? term * outer + index % outer : index % outer * inner + term];
            }
        }
        return tensor(shape, result);
    }

    template<typename Function>
    Item mapSlots(const std::vector<TokenRow> &rows, Function getElement) const
    {
        Elements elements;
        for (const TokenRow &row : rows)
            std::ranges::transform(row, std::back_inserter(elements), getElement);
        return tensor({m_batchSize, std::ssize(rows.front())}, elements, DType::Int64);
    }

    Item recordEmbedding(const std::string &path, const Item &indices, const Item &table)
    {
        Elements elements;
        for (const double index : *indices.values)
            std::copy_n(table.values->begin() + static_cast<std::int64_t>(index) * width, width,
                        std::back_inserter(elements));
        Item output = tensor({m_batchSize, m_length, width}, elements);
        m_writer.enter(path, "Embedding").in({indices}).parameter("weight", table).out({output});
        m_writer.api("Functional.embedding").in({indices, table}).out({output});
        m_writer.leave();
        return output;
    }

    Item recordSum(const Item &left, const Item &right)
    {
        Elements elements(left.values->size());
        std::ranges::transform(*left.values, *right.values, elements.begin(), std::plus());
        Item sum = tensor(*left.shape, elements);
        m_writer.api("Tensor.__add__").in({left, right}).out({sum});
        return sum;
    }

    /// [batch, head, token, channel] from each row's [token, head, channel], starting at @p firstToken.
    Item splitHeads(const std::vector<Elements> &rows, std::int64_t firstToken) const
    {
        const std::int64_t count = std::ssize(m_context.front()) - firstToken;
        Elements elements;
        for (std::int64_t index = 0; index < m_batchSize * headCount * count; ++index) {
            const std::int64_t offset = (firstToken + index % count) * width + index / count % headCount * headWidth;
            std::copy_n(rows[index / count / headCount].begin() + offset, headWidth, std::back_inserter(elements));
        }
        return tensor({m_batchSize, headCount, count, headWidth}, elements);
    }

    Item makeAttentionMask(bool isFaulty) const
    {
        const std::int64_t keyCount = std::ssize(m_context.front());
        Elements elements;
        for (const TokenRow &row : m_context) {
            for (std::int64_t query = keyCount - m_length; query < keyCount; ++query) {
                for (std::int64_t key = 0; key < keyCount; ++key) {
                    const bool isSameSequence
                        = row[key].sequence == row[query].sequence || (isFaulty && m_run.ignoresBoundaries);
                    const bool isHidden = isFaulty && m_run.masksCachedKeys && key < keyCount - m_length;
                    elements.push_back(key <= query && isSameSequence && !isHidden ? 1 : 0);
                }
            }
        }
        return tensor({m_batchSize, 1, m_length, keyCount}, elements, DType::Bool);
    }

    /// Queries, keys and values are all the input itself.
    Item recordAttention(std::size_t layer, const Item &input)
    {
        std::vector<Elements> &cache = m_caches[layer];
        for (std::int64_t row = 0; row < m_batchSize; ++row)
            std::copy_n(input.values->begin() + row * m_length * width, m_length * width,
                        std::back_inserter(cache[row]));
        const std::int64_t keyCount = std::ssize(m_context.front());
        const Item queries = splitHeads(cache, keyCount - m_length);
        const Item keys = splitHeads(cache, 0);
        const Item mask = makeAttentionMask(m_isFaulty && layer == 1);
        Elements byHead(queries.values->size());
        Elements byToken(byHead.size());
        for (std::int64_t index = 0; index < m_batchSize * headCount * m_length; ++index) {
            const std::int64_t token = index / m_length / headCount * m_length + index % m_length;
            const double *key = keys.values->data() + index / m_length * keyCount * headWidth;
            std::array<double, headWidth> sums = {};
            double total = 0;
            for (std::int64_t keyIndex = 0; keyIndex < keyCount; ++keyIndex, key += headWidth) {
                const double score
                    = std::inner_product(key, key + headWidth, queries.values->data() + index * headWidth, 0.0);
                const double weight = (*mask.values)[token * keyCount + keyIndex] * std::exp(score * attentionScale);
                total += weight;
                for (std::int64_t channel = 0; channel < headWidth; ++channel)
                    sums[channel] += weight * key[channel];
            }
            for (std::int64_t channel = 0; channel < headWidth; ++channel) {
                byHead[index * headWidth + channel] = sums[channel] / total;
                byToken[token * width + index / m_length % headCount * headWidth + channel] = sums[channel] / total;
            }
        }
        m_writer.api("Functional.scaled_dot_product_attention")
            .in({queries, keys, keys})
            .keyword("attn_mask", mask)
            .keyword("scale", attentionScale)
            .out({tensor(*queries.shape, byHead)});
        return tensor(*input.shape, byToken);
    }

    void recordBackward(const BatchedPass &pass, const Call &head, const Item &input, const Item &weight)
    {
        Elements elements;
        for (const TokenRow &row : pass.rows) {
            for (std::int64_t index = 0; index < m_length * vocabularySize; ++index) {
                const TokenSlot slot = row[index / vocabularySize];
                const double element
                    = std::sin(slot.sequence * 7 + slot.position * 3 + static_cast<int>(index % vocabularySize));
                elements.push_back(slot.sequence < 0 ? 0 : element * (m_isFaulty ? m_run.gradientFactor : 1));
            }
        }
        const Item gradient = tensor({m_batchSize, m_length, vocabularySize}, elements);
        for (std::int64_t index = 0; index < std::ssize(elements) * width; ++index) {
            m_weightGradient[index % (vocabularySize * width)] += (*gradient.values)[index / width]
                * (*input.values)[index / width / vocabularySize * width + index % width];
        }
        m_writer.gradient(head).parameter("weight", tensor(*weight.shape, m_weightGradient));
        m_writer.backward(head).in({gradient}).out({multiply(gradient, weight, true)});
    }

    void recordPass(const BatchedPass &pass)
    {
        m_batchSize = std::ssize(pass.rows);
        m_length = std::ssize(pass.rows.front());
        if (!pass.usesCache) {
            m_context.assign(pass.rows.size(), {});
            m_caches.fill(std::vector<Elements>(pass.rows.size()));
        }
        for (std::size_t row = 0; row < pass.rows.size(); ++row)
            m_context[row].insert(m_context[row].end(), pass.rows[row].begin(), pass.rows[row].end());
        const Item ids = mapSlots(pass.rows, [&](TokenSlot slot) { return getTokenId(slot, m_run.dataSeed); });
        const Item positions = mapSlots(
            pass.rows, [&](TokenSlot slot) { return slot.position + (m_isFaulty ? m_run.positionOffset : 0); });
        Call &model = m_writer.enter("model", "Decoder").keyword("input_ids", ids).keyword("position_ids", positions);
        model.keyword("attention_mask", mapSlots(m_context, [](TokenSlot slot) { return slot.sequence < 0 ? 0 : 1; }));
        Item hidden = recordEmbedding("model.tokens", ids, randomTensor({vocabularySize, width}, 1));
        hidden = recordSum(hidden, recordEmbedding("model.positions", positions, randomTensor({16, width}, 2)));
        for (std::size_t layer = 0; layer < m_caches.size(); ++layer) {
            Call &block = m_writer.enter("model.layers." + std::to_string(layer), "Block").in({hidden});
            hidden = recordSum(hidden, recordAttention(layer, hidden));
            block.out({hidden});
            m_writer.leave();
        }
        model.out({hidden});
        m_writer.leave();
        const Item weight = randomTensor({vocabularySize, width}, 3);
        const Call &head = m_writer.module("head", "Linear")
                               .in({hidden})
                               .parameter("weight", weight)
                               .out({multiply(hidden, weight)});
        if (m_run.hasBackward)
            recordBackward(pass, head, hidden, weight);
    }

    static constexpr double attentionScale = 0.03125;

    const BatchedRun &m_run;
    DumpWriter m_writer;
    bool m_isFaulty = false;
    std::int64_t m_batchSize = 0;
    std::int64_t m_length = 0;
    std::vector<TokenRow> m_context; ///< The cached and the current tokens.
    std::array<std::vector<Elements>, 2> m_caches;
    Elements m_weightGradient = Elements(vocabularySize * width);
};

} // namespace

BatchedPass makePaddedPass(const std::vector<int> &lengths, bool padsLeft, int first)
{
    BatchedPass pass;
    const int rowLength = std::ranges::max(lengths);
    for (const int length : lengths) {
        TokenRow &row = pass.rows.emplace_back(rowLength);
        for (int position = 0; position < length; ++position)
            row[position + (padsLeft ? rowLength - length : 0)] = {first, position};
        ++first;
    }
    return pass;
}

BatchedPass makePackedPass(const std::vector<int> &lengths)
{
    TokenRow packed;
    for (const TokenRow &row : makePaddedPass(lengths, false).rows)
        std::ranges::copy_if(row, std::back_inserter(packed), [](TokenSlot slot) { return slot.sequence >= 0; });
    return {{packed}};
}

std::vector<BatchedPass> splitColumns(const BatchedPass &pass, const std::vector<int> &widths)
{
    std::vector<BatchedPass> passes;
    int column = 0;
    for (const int width : widths) {
        BatchedPass &part = passes.emplace_back();
        part.usesCache = column > 0;
        for (const TokenRow &row : pass.rows)
            part.rows.emplace_back(row.begin() + column, row.begin() + column + width);
        column += width;
    }
    return passes;
}

int getTokenId(TokenSlot slot, unsigned dataSeed)
{
    if (slot.sequence < 0)
        return 0;
    std::mt19937 generator(dataSeed * 10'000 + static_cast<unsigned>(slot.sequence * 100 + slot.position));
    return 1 + static_cast<int>(generator() % 22);
}

DumpWriter recordBatchedRun(const BatchedRun &run)
{
    return BatchedRecorder(run).recordRun();
}

} // namespace driftscope::test
