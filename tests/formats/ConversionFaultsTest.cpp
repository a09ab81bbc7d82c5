// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/formats/FormatFixture.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

class ConversionFaultsTest : public QObject
{
    Q_OBJECT

    enum class MegatronFault : std::uint8_t { None, ConcatenatedQkv, SwappedGateUp, DivergedReplica };

    static QString summarizeWeights(const Arrays &target, const Arrays &bench = makeDecoderWeights(),
                                    ComparisonOptions options = {})
    {
        const Workspace workspace;
        return summarizePaths(workspace.write("target.safetensors", makeSafetensors(target)),
                              workspace.write("bench.safetensors", makeSafetensors(bench)), std::move(options));
    }

    static Array interleaveHeadGroups(const std::vector<Array> &parts, std::int64_t groupCount)
    {
        std::vector<Array> blocks;
        for (std::int64_t group = 0; group < groupCount; ++group) {
            for (const Array &part : parts)
                blocks.push_back(splitArray(part, 0, groupCount, group));
        }
        return concatenateRows(blocks);
    }

    /// The decoder with its projections fused, as vLLM has them unless @p groupCount interleaves the heads.
    static Arrays fuseProjections(const std::string &qkvName, std::int64_t groupCount)
    {
        Arrays weights = makeDecoderWeights();
        for (const std::string layer : {"model.layers.0.", "model.layers.1."}) {
            const auto take = [&](const char *module) { return weights.extract(layer + module + ".weight").mapped(); };
            const Array qkv = interleaveHeadGroups(
                {take("self_attn.q_proj"), take("self_attn.k_proj"), take("self_attn.v_proj")}, groupCount);
            const Array gateUp = concatenateRows({take("mlp.gate_proj"), take("mlp.up_proj")});
            weights[std::string(layer).append("self_attn.").append(qkvName).append(".weight")] = qkv;
            weights[layer + "mlp.gate_up_proj.weight"] = gateUp;
        }
        return weights;
    }

    /// @p weights with @p pattern replaced by @p replacement in each name.
    static Arrays renameWeights(const Arrays &weights, const char *pattern, const char *replacement)
    {
        Arrays renamed;
        for (const auto &[name, array] : weights)
            renamed[toQString(name).replace(toQString(pattern), toQString(replacement)).toStdString()] = array;
        return renamed;
    }

    /// Two tensor-parallel ranks in each of two pipeline stages, with a padded vocabulary.
    static void writeMegatronCheckpoint(const std::string &directory, MegatronFault fault)
    {
        const Arrays weights = makeDecoderWeights();
        for (const int rank : {0, 1, 2, 3}) {
            const int shard = rank % 2;
            const int stage = rank / 2;
            const auto get = [&](const char *module) {
                return weights.at("model.layers." + std::to_string(stage) + '.' + module + ".weight");
            };
            const auto split = [&](const Array &array, std::size_t axis) { return splitArray(array, axis, 2, shard); };
            const Array gateUp = concatenateRows({split(get("mlp.gate_proj"), 0), split(get("mlp.up_proj"), 0)});
            const std::string layer = "decoder.layers.0.";
            Arrays model = {
                {layer + "self_attention.linear_qkv.weight",
                 split(interleaveHeadGroups({get("self_attn.q_proj"), get("self_attn.k_proj"), get("self_attn.v_proj")},
                                            fault == MegatronFault::ConcatenatedQkv ? 1 : 2),
                       0)},
                {layer + "self_attention.linear_qkv.layer_norm_weight", get("input_layernorm")},
                {layer + "self_attention.linear_proj.weight", split(get("self_attn.o_proj"), 1)},
                {layer + "pre_mlp_layernorm.weight", get("post_attention_layernorm")},
                {layer + "mlp.linear_fc1.weight",
                 fault == MegatronFault::SwappedGateUp ? permuteRows(gateUp, {1, 0}) : gateUp},
                {layer + "mlp.linear_fc2.weight", split(get("mlp.down_proj"), 1)},
                {stage == 0 ? "embedding.word_embeddings.weight" : "output_layer.weight",
                 split(concatenateRows({weights.at(stage == 0 ? "model.embed_tokens.weight" : "lm_head.weight"),
                                        makeRandomArray({4, 16}, 99)}),
                       0)},
            };
            if (stage == 1)
                model["decoder.final_layernorm.weight"] = fault == MegatronFault::DivergedReplica && shard == 1
                    ? makeRandomArray({16}, 98)
                    : weights.at("model.norm.weight");
            TorchWriter writer;
            const std::string two = pickleInteger(2);
            const std::string root = pickleDictionary({{"args",
                                                        pickleInstance({{"tensor_model_parallel_size", two},
                                                                        {"pipeline_model_parallel_size", two},
                                                                        {"swiglu", "\x88"},
                                                                        {"group_query_attention", "\x88"},
                                                                        {"num_query_groups", two}})},
                                                       {"model", writer.pickleTensors(model)}});
            writeFile(directory + "/iter_0000007/mp_rank_0" + std::to_string(shard) + "_00" + std::to_string(stage)
                          + "/model_optim_rng.pt",
                      writer.makeFile(root));
        }
        writeFile(directory + "/latest_checkpointed_iteration.txt", "7\n");
    }

    static Arrays makeExperts()
    {
        Arrays experts;
        unsigned seed = 0;
        for (const std::string expert : {"0", "1", "2"}) {
            for (const char *module : {".gate_proj", ".up_proj", ".down_proj"})
                experts["layers.0.mlp.experts." + expert + module + ".weight"] = makeRandomArray({8, 8}, ++seed);
        }
        return experts;
    }

private Q_SLOTS:
    void summarizesRepeatedFaultWithoutInputs()
    {
        Arrays target = makeDecoderWeights();
        for (const char *name : {"model.layers.0.mlp.up_proj.weight", "model.layers.1.mlp.up_proj.weight"})
            target[name] = makeRandomArray({24, 16}, 99);
        const Workspace workspace;
        workspace.write("target.safetensors", makeSafetensors(target));
        workspace.write("bench.safetensors", makeSafetensors(makeDecoderWeights()));
        const auto [status, output]
            = runCli(workspace.path(""), {"compare", "target.safetensors", "bench.safetensors"});
        QCOMPARE(status, 1);
        VERIFY_TEXT_CONTAINS(output, "same cause: 1, the next being model.layers.1.mlp.up_proj.weight.");
        VERIFY_TEXT_CONTAINS(output, "The weights differ.");
        QVERIFY2(!output.contains(u"The inputs"), qPrintable(output));
    }

    void namesFaultOfOneTensor()
    {
        const std::string name = "model.layers.1.self_attn.q_proj.weight";
        const Array original = makeDecoderWeights()[name];
        const auto mapElements = [&](float (*function)(float)) {
            Array changed = original;
            std::ranges::transform(changed.elements, changed.elements.begin(), function);
            return changed;
        };
        Array oneElement = original;
        oneElement.elements[77] = std::nextafter(oneElement.elements[77], 2.0F);
        const std::vector<std::pair<Array, const char *>> faults = {
            {transposeMatrix(original), "is transposed"},
            {permuteRows(original, {2, 0, 3, 1}), "are permuted, in blocks of 4 along axis 0"},
            {transposeMatrix(permuteRows(transposeMatrix(original), {1, 0, 2, 3})),
             "are permuted, in blocks of 4 along axis 1"},
            {permuteRows(original, {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15}),
             "rotary layout, with a head size of 4"},
            {mapElements([](float element) { return element / 4; }), "scaled by 0.25"},
            {mapElements([](float element) { return element + 1; }), "plus 1"},
            {mapElements([](float) { return 0.0F; }), "all zeros"},
            {mapElements([](float element) { return element > 0.9F ? NAN : element; }), "NaN or Inf"},
            {splitArray(original, 0, 2, 0), "has the shape [8, 16]"},
            {makeRandomArray({16, 16}, 99), "differs from the bench's"},
            {oneElement, "differs from the bench's"},
        };
        for (const auto &[array, expected] : faults) {
            Arrays target = makeDecoderWeights();
            target[name] = array;
            const QString summary = summarizeWeights(target);
            VERIFY_TEXT_CONTAINS(summary, "diverged at " + name);
            VERIFY_TEXT_CONTAINS(summary, expected);
        }
    }

    void findsAnyRowPermutationAfterRounding()
    {
        std::mt19937 generator(1);
        for (unsigned seed = 0; seed < 10; ++seed) {
            const Array bench = makeRandomArray({60, 12}, seed);
            Sizes order(10 * (1 + seed % 3));
            std::ranges::iota(order, 0);
            std::ranges::shuffle(order, generator);
            Array target = permuteRows(bench, order);
            target.dtype = DType::BFloat16;
            VERIFY_TEXT_CONTAINS(summarizeWeights({{"fc.weight", target}}, {{"fc.weight", bench}}),
                                 "in blocks of " + std::to_string(60 / order.size()) + " along axis 0");
        }
    }

    void acceptsOnlyRoundingToNearest()
    {
        Arrays target = makeDecoderWeights();
        for (auto &[name, array] : target)
            array.dtype = DType::BFloat16;
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), "match: ");
        VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), target), "match: ");
        ComparisonOptions exact;
        exact.rules = RuleSetKind::Exact;
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, makeDecoderWeights(), exact), "diverged at ");
        for (float &element : target["lm_head.weight"].elements)
            element = std::bit_cast<float>(std::bit_cast<std::uint32_t>(element) & 0xffff0000U);
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), "diverged at lm_head.weight");
    }

    void checksEveryElementBesideSubnormals()
    {
        Arrays bench = {{"fc.weight", makeRandomArray({100, 100}, 1)}};
        bench["fc.weight"].elements[5000] = 1e-42F; // Rounds to 0, so the largest relative error proves nothing.
        Arrays target = bench;
        target["fc.weight"].dtype = DType::BFloat16;
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, bench), "match: ");
        for (const std::size_t index : {0, 4999, 9999}) {
            Arrays faulty = target;
            faulty["fc.weight"].elements[index] *= 1.02F;
            VERIFY_TEXT_CONTAINS(summarizeWeights(faulty, bench), "diverged at fc.weight");
        }
    }

    void toleratesNoiseOnlyInActivations()
    {
        const Array bench = makeRandomArray({8, 8}, 1);
        Array target = bench;
        target.elements[0] += 1e-5F;
        VERIFY_TEXT_CONTAINS(summarizeWeights({{"logits", target}}, {{"logits", bench}}), "match: ");
        VERIFY_TEXT_CONTAINS(summarizeWeights({{"fc.weight", target}}, {{"fc.weight", bench}}),
                             "diverged at fc.weight");
        target.elements[0] += 0.01F;
        VERIFY_TEXT_CONTAINS(summarizeWeights({{"logits", target}}, {{"logits", bench}}), "diverged at logits");
    }

    void toleratesHalfPrecisionNoiseOnlyUnderActivationNames()
    {
        Array bench = makeRandomArray({8, 8}, 1);
        bench.dtype = DType::BFloat16;
        Array target = bench;
        for (float &element : target.elements)
            element *= 1.02F;
        VERIFY_TEXT_CONTAINS(summarizeWeights({{"layer3_out", target}}, {{"layer3_out", bench}}), "match: ");
        VERIFY_TEXT_CONTAINS(summarizeWeights({{"w1", target}}, {{"w1", bench}}), "inconclusive: w1 differs by ");
    }

    void findsRenamedTensorsThatAreExchangedInOneLayer()
    {
        Arrays target = renameWeights(makeDecoderWeights(), "_proj", "_dense");
        std::swap(target.at("model.layers.0.mlp.gate_dense.weight"), target.at("model.layers.0.mlp.up_dense.weight"));
        const QString summary = summarizeWeights(target);
        VERIFY_TEXT_CONTAINS(summary, "diverged at model.layers.0.mlp.");
        VERIFY_TEXT_CONTAINS(summary, "holds the elements of the bench's model.layers.0.mlp.");
    }

    void needsNamesOrMappingToRuleOutExchange()
    {
        const Arrays target = renameWeights(renameWeights(makeDecoderWeights(), "gate_proj", "a"), "up_proj", "b");
        VERIFY_TEXT_CONTAINS(
            summarizeWeights(target),
            "inconclusive: model.layers.1.mlp.a.weight and model.layers.1.mlp.b.weight have one shape");
        ComparisonOptions mapped;
        for (const std::string mlp : {"model.layers.0.mlp.", "model.layers.1.mlp."})
            mapped.mapping.rows.push_back({mlp + "a.weight", mlp + "gate_proj.weight"});
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, makeDecoderWeights(), mapped), "match: ");
        const Arrays exchanged
            = renameWeights(renameWeights(makeDecoderWeights(), "gate_proj", "up_fc"), "up_proj", "gate_fc");
        VERIFY_TEXT_CONTAINS(summarizeWeights(exchanged), "inconclusive: ");
    }

    void neverMatchesUnconventionalOrderOfFusedParts()
    {
        Arrays target = fuseProjections("packed", 1);
        Array &fused = target.at("model.layers.1.self_attn.packed.weight");
        fused = permuteRows(fused, {0, 1, 3, 2}); // Exchanges the keys and the values.
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), "inconclusive: model.layers.1.self_attn.packed.weight holds");
    }

    void neverMatchesLinearQkvThatIsConcatenatedInEveryLayer()
    {
        for (const Arrays &bench : {makeDecoderWeights(), fuseProjections("qkv_proj", 1)}) {
            VERIFY_TEXT_CONTAINS(summarizeWeights(fuseProjections("linear_qkv", 1), bench),
                                 "inconclusive: model.layers.0.self_attn.linear_qkv.weight concatenates its parts");
        }
    }

    void reportsMissingAndExchangedTensors()
    {
        Arrays target = makeDecoderWeights();
        std::swap(target["model.layers.0.mlp.gate_proj.weight"], target["model.layers.0.mlp.up_proj.weight"]);
        VERIFY_TEXT_CONTAINS(summarizeWeights(target),
                             "gate_proj.weight holds the elements of the bench's model.layers.0.mlp.up_proj.weight");
        target = makeDecoderWeights();
        target.erase("model.norm.weight");
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), "model.norm.weight is missing from the target");
        VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), target),
                             "model.norm.weight is missing from the bench");
    }

    void skipsOnlyDerivedBuffers()
    {
        Arrays bench = makeDecoderWeights();
        bench["model.rotary_emb.inv_freq"] = makeRandomArray({2}, 90);
        bench["model.layers.0.attn.bias"] = makeRandomArray({1, 1, 4, 4}, 91);
        VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), bench), "match: ");
        for (const std::string name : {"model.layers.1.attn.bias", "scaler.weight"}) {
            Arrays extended = bench;
            extended[name] = makeRandomArray({4}, 92);
            VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), extended), "diverged at " + name);
        }
    }

    void followsMappings()
    {
        const Arrays target = {{"a.fc.weight", makeRandomArray({4}, 1)}, {"b.fc.weight", makeRandomArray({4}, 2)}};
        const Arrays bench = {{"a.fc.weight", makeRandomArray({4}, 2)}, {"b.fc.weight", makeRandomArray({4}, 1)}};
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, bench), "diverged at ");
        ComparisonOptions byRows;
        byRows.mapping.rows = {{"a.fc.weight", "b.fc.weight"}, {"b.fc.weight", "a.fc.weight"}};
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, bench, byRows), "match: ");
        ComparisonOptions byGroups;
        byGroups.mapping.manualPairs = {{"a", "b"}, {"b", "a"}};
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, bench, byGroups), "match: ");
    }

    void groupsOneFaultAcrossLayers()
    {
        const Workspace workspace;
        Arrays target = makeDecoderWeights();
        for (const char *name : {"model.layers.0.mlp.up_proj.weight", "model.layers.1.mlp.up_proj.weight"})
            target[name] = transposeMatrix(target[name]);
        const ComparisonPtr comparison
            = compareDirectories(workspace.write("a.npz", makeNpz(target, false)),
                                 workspace.write("b.pt", makeStateDict(makeDecoderWeights())));
        QCOMPARE(comparison->evaluation->findings.size(), 1U);
        QCOMPARE(comparison->evaluation->findings.front().repeats.size(), 1U);
        VERIFY_TEXT_CONTAINS(comparison->evaluation->headline.toQString(), "is transposed");
    }

    void distinguishesTiedFromUntiedHeads()
    {
        Arrays tied = makeDecoderWeights();
        tied["lm_head.weight"] = tied["model.embed_tokens.weight"];
        Arrays storedOnce = tied;
        storedOnce.erase("lm_head.weight");
        VERIFY_TEXT_CONTAINS(summarizeWeights(tied, storedOnce), "match: ");
        VERIFY_TEXT_CONTAINS(summarizeWeights(storedOnce, tied), "match: ");
        VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), tied),
                             "diverged at lm_head.weight: lm_head.weight is untied");
        VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), storedOnce),
                             "diverged at lm_head.weight: lm_head.weight is untied");
        VERIFY_TEXT_CONTAINS(summarizeWeights(storedOnce),
                             "diverged at lm_head.weight: lm_head.weight is missing from the target");
    }

    void pairsRenamedModules()
    {
        Arrays target;
        for (const auto &[name, array] : makeDecoderWeights())
            target[toQString(name)
                       .replace(QStringLiteral("model.layers"), QStringLiteral("net.stack"))
                       .replace(QStringLiteral("_proj"), QStringLiteral("_dense"))
                       .replace(QStringLiteral("norm"), QStringLiteral("scale"))
                       .toStdString()] = array;
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), "match: ");
        Array &culprit = target.at("net.stack.1.self_attn.o_dense.weight");
        culprit = transposeMatrix(culprit);
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), "net.stack.1.self_attn.o_dense.weight is transposed");
    }

    void pairsFusedProjections()
    {
        for (const auto &[name, groupCount] : {std::pair("qkv_proj", 1), std::pair("query_key_value", 2),
                                               std::pair("packed", 1), std::pair("packed", 2)}) {
            VERIFY_TEXT_CONTAINS(summarizeWeights(fuseProjections(name, groupCount)), "match: ");
            VERIFY_TEXT_CONTAINS(summarizeWeights(makeDecoderWeights(), fuseProjections(name, groupCount)), "match: ");
        }
        VERIFY_TEXT_CONTAINS(summarizeWeights(fuseProjections("qkv_proj", 2)), "interleaves its parts in 2 groups");
        Arrays split = makeDecoderWeights();
        split["model.layers.1.self_attn.v_proj.weight"] = makeRandomArray({8, 16}, 99);
        VERIFY_TEXT_CONTAINS(summarizeWeights(split, fuseProjections("query_key_value", 2)),
                             "diverged at model.layers.1.self_attn.v_proj.weight");
    }

    void requiresOneQkvLayoutInAllLayers()
    {
        const std::string name = "model.layers.1.self_attn.linear_qkv.weight";
        Arrays target = fuseProjections("linear_qkv", 2);
        target.at(name) = fuseProjections("linear_qkv", 1).at(name);
        VERIFY_TEXT_CONTAINS(summarizeWeights(target), name + " concatenates its parts");
        VERIFY_TEXT_CONTAINS(summarizeWeights(target, fuseProjections("qkv_proj", 1)), "diverged at " + name);
    }

    void comparesInterleavedWithConcatenatedQkv()
    {
        const Arrays concatenated = fuseProjections("qkv_proj", 1);
        Arrays interleaved = fuseProjections("linear_qkv", 2);
        VERIFY_TEXT_CONTAINS(summarizeWeights(interleaved, concatenated), "match: ");
        VERIFY_TEXT_CONTAINS(summarizeWeights(concatenated, interleaved), "match: ");
        const std::string name = "model.layers.1.self_attn.linear_qkv.weight";
        interleaved.at(name).elements.back() += 1;
        VERIFY_TEXT_CONTAINS(summarizeWeights(interleaved, concatenated), "diverged at " + name);
    }

    void pairsStackedExperts()
    {
        std::vector<Array> gateUps;
        std::vector<Array> downs;
        for (const auto &[name, array] : makeExperts())
            (name.contains("down") ? downs : gateUps).push_back(array);
        Arrays stacked = {{"layers.0.mlp.experts.gate_up_proj", {{3, 16, 8}, concatenateRows(gateUps).elements}},
                          {"layers.0.mlp.experts.down_proj", {{3, 8, 8}, concatenateRows(downs).elements}}};
        VERIFY_TEXT_CONTAINS(summarizeWeights(stacked, makeExperts()), "match: ");
        Array &culprit = stacked["layers.0.mlp.experts.down_proj"];
        culprit = permuteRows(culprit, {1, 2, 0});
        VERIFY_TEXT_CONTAINS(summarizeWeights(stacked, makeExperts()),
                             "The experts of layers.0.mlp.experts.down_proj are permuted");
    }

    void joinsMegatronShards()
    {
        const Workspace workspace;
        const std::string bench = workspace.write("bench.safetensors", makeSafetensors(makeDecoderWeights()));
        const std::string target = workspace.path("megatron");
        for (const auto &[fault, expected] :
             {std::pair(MegatronFault::ConcatenatedQkv, "linear_qkv.weight concatenates its parts"),
              std::pair(MegatronFault::SwappedGateUp, "The gate and up halves of decoder.layers."),
              std::pair(MegatronFault::DivergedReplica, "inconclusive: "), std::pair(MegatronFault::None, "match: ")}) {
            writeMegatronCheckpoint(target, fault);
            VERIFY_TEXT_CONTAINS(summarizePaths(target, bench), expected);
        }
        VERIFY_TEXT_CONTAINS(summarizePaths(bench, target), "match: ");
        std::filesystem::resize_file(target + "/iter_0000007/mp_rank_01_001/model_optim_rng.pt", 1000);
        VERIFY_TEXT_CONTAINS(summarizePaths(target, bench), "mp_rank_01_001/model_optim_rng.pt: File is truncated");
        std::filesystem::remove_all(target + "/iter_0000007/mp_rank_01_001");
        VERIFY_TEXT_CONTAINS(summarizePaths(target, bench), "Expected 4 shards, found 3");
    }

    void pairsGroupsAtDifferentDepths()
    {
        const Workspace workspace;
        writeMegatronCheckpoint(workspace.path("megatron"), MegatronFault::None);
        const ComparisonPtr comparison = compareDirectories(
            workspace.path("megatron"), workspace.write("bench.safetensors", makeSafetensors(makeDecoderWeights())));
        for (const auto &[target, bench] : {std::pair("decoder", "model"), std::pair("decoder.layers", "model.layers"),
                                            std::pair("decoder.layers.1", "model.layers.1"),
                                            std::pair("decoder.layers.1.self_attention", "model.layers.1.self_attn"),
                                            std::pair("decoder.layers.1.mlp", "model.layers.1.mlp"),
                                            std::pair("embedding.word_embeddings", "model.embed_tokens")})
            QCOMPARE(findPartner(*comparison, target), QLatin1StringView(bench));
    }

    void joinsMegatronExpertRanks()
    {
        const Workspace workspace;
        Arrays bench;
        for (const unsigned rank : {0U, 1U}) {
            const Array expert = bench["model.layers.0.mlp.experts." + std::to_string(rank) + ".down_proj.weight"]
                = makeRandomArray({4, 4}, rank);
            TorchWriter writer;
            const std::string root = pickleDictionary(
                {{"args", pickleInstance({{"pipeline_model_parallel_size", pickleInteger(1)}})},
                 {"model", writer.pickleTensors({{"decoder.layers.0.mlp.experts.linear_fc2.weight0", expert}})}});
            workspace.write("megatron/mp_rank_00_00" + std::to_string(rank) + "/model_optim_rng.pt",
                            writer.makeFile(root));
        }
        VERIFY_TEXT_CONTAINS(
            summarizePaths(workspace.path("megatron"), workspace.write("b.safetensors", makeSafetensors(bench))),
            "match: ");
    }

    void findsLayersOfLaterPipelineStage()
    {
        const Workspace workspace;
        const auto makeName = [](int layerIndex) { return "layers." + std::to_string(layerIndex) + ".fc"; };
        Arrays weights;
        for (int layerIndex = 0; layerIndex < 4; ++layerIndex)
            weights[makeName(layerIndex) + ".weight"] = makeRandomArray({4, 4}, layerIndex + 1);
        const std::string healthy = workspace.write("healthy.safetensors", makeSafetensors(weights));
        for (const std::string task : {"tensor", "statistics"}) {
            DumpWriter run({.task = task});
            for (const int layerIndex : {0, 1}) {
                const std::vector<float> &elements = weights[makeName(layerIndex + 2) + ".weight"].elements;
                run.module(makeName(layerIndex), "Linear")
                    .in({randomTensor({2, 4}, 5)})
                    .parameter("weight", tensor({4, 4}, {elements.begin(), elements.end()}))
                    .out({randomTensor({2, 4}, 6)});
            }
            run.write(workspace.path(task + "/step0/rank1"));
        }
        weights["layers.3.fc.weight"] = makeRandomArray({4, 4}, 9);
        const std::string faulty = workspace.write("faulty.safetensors", makeSafetensors(weights));
        for (const std::string task : {"tensor", "statistics"}) {
            VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path(task), healthy), "match: ");
            VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path(task), faulty), "diverged at layers.1.fc.weight");
        }
    }

    void comparesDumpWithCheckpoint()
    {
        const Workspace workspace;
        Arrays weights = {{"fc.weight", makeRandomArray({4, 4}, 1)}, {"unused.weight", makeRandomArray({3}, 2)}};
        const std::string healthy = workspace.write("healthy.safetensors", makeSafetensors(weights));
        const std::vector<float> elements = weights["fc.weight"].elements;
        weights["fc.weight"] = makeRandomArray({4, 4}, 3);
        const std::string faulty = workspace.write("faulty.safetensors", makeSafetensors(weights));
        for (const std::string task : {"tensor", "statistics"}) {
            for (const int step : {0, 1}) {
                DumpWriter run({.task = task});
                const Item weight
                    = step == 0 ? tensor({4, 4}, {elements.begin(), elements.end()}) : randomTensor({4, 4}, 4);
                run.module("fc", "Linear")
                    .in({randomTensor({2, 4}, 5)})
                    .parameter("weight", weight)
                    .out({randomTensor({2, 4}, 6)});
                run.write(workspace.path(task + "/step" + std::to_string(step) + "/rank0"));
            }
            VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path(task), healthy), "match: ");
            VERIFY_TEXT_CONTAINS(summarizePaths(healthy, workspace.path(task)), "match: ");
            VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path(task), faulty), "diverged at fc.weight");
        }
    }
};

DRIFTSCOPE_TEST(ConversionFaultsTest)
#include "ConversionFaultsTest.moc"
