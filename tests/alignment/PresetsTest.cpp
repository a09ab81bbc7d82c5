// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/mapping/MappingFiles.h"
#include "tests/alignment/Decoder.h"
#include "tests/support/ErrorMessage.h"

using namespace driftscope;
using namespace driftscope::test;

class PresetsTest : public QObject
{
    Q_OBJECT

    Workspace m_space;
    const DumpOptions m_modules{.task = "tensor", .level = "L0"};

    ComparisonPtr againstInference(const Decoder &training, const char *backend)
    {
        const Decoder inference{.options = m_modules,
                                .names = {{"Linear", "ParallelLinear"}},
                                .fusesProjections = true,
                                .flattensBatch = true};
        return m_space.compare(training.run(), inference.run(),
                               {.mapping = loadMapping({.preset = parseMappingPreset(backend)})});
    }

private Q_SLOTS:
    void fsdp()
    {
        Decoder training{.options = m_modules,
                         .names = {{"model", "_fsdp_wrapped_module.model"}},
                         .wrapsLayers = true,
                         .hasBackward = true};
        const std::string mlp = "Module._fsdp_wrapped_module.model.layers.1._fsdp_wrapped_module.mlp.";
        const auto healthy = againstInference(training, "FSDP");
        QVERIFY(pairNamed(*healthy, mlp + "down_proj.Linear.forward.0").reason == PairReason::Mapping);
        QCOMPARE(findPartner(*healthy, mlp + "up_proj.Linear.forward.0"),
                 u"Module.model.layers.1.mlp.gate_up_proj.ParallelLinear.forward.0");
        QCOMPARE(getOutcome(*healthy), u"match");

        training.fault = "model.layers.1.mlp.down_proj";
        QCOMPARE(getOutcome(*againstInference(training, "fsdp")), toQString(mlp + "down_proj.Linear.forward.0"));
        training.fault = "model.layers.1.mlp.gate_proj";
        QCOMPARE(getOutcome(*againstInference(training, "fsdp")), toQString(mlp + "gate_proj.Linear.forward.0"));
    }

    void megatron()
    {
        Decoder training{.options = m_modules,
                         .names = {{"model", "0.module.decoder"},
                                   {"embed_tokens", "word_embeddings"},
                                   {"self_attn", "self_attention"},
                                   {"qkv_proj", "linear_qkv"},
                                   {"o_proj", "linear_proj"},
                                   {"post_attention_layernorm", "pre_mlp_layernorm"},
                                   {"gate_up_proj", "linear_fc1"},
                                   {"down_proj", "linear_fc2"},
                                   {"norm", "final_layernorm"},
                                   {"lm_head", "0.module.output_layer"}},
                         .fusesProjections = true,
                         .hasBackward = true};
        const std::string node = "Module.0.module.decoder.layers.1.self_attention.linear_proj.Linear.forward.0";
        const auto healthy = againstInference(training, "megatron");
        QCOMPARE(findPartner(*healthy, node), u"Module.model.layers.1.self_attn.o_proj.ParallelLinear.forward.0");
        QVERIFY(pairNamed(*healthy, node).reason == PairReason::Mapping);
        QCOMPARE(getOutcome(*healthy), u"match");

        training.fault = "model.layers.1.self_attn.o_proj";
        QCOMPARE(getOutcome(*againstInference(training, "megatron")), toQString(node));
    }

    void aPresetThatMatchesNothingSaysSo()
    {
        const auto result = againstInference({.options = {.level = "L1"}}, "fsdp");
        QVERIFY(result->alignment->diagnostics.at(0).message.toQString().contains(u"matched no module"));
        QVERIFY(captureErrorMessage([] { parseMappingPreset("vllm"); }).contains(u"fsdp or megatron"));
    }
};

DRIFTSCOPE_TEST(PresetsTest)
#include "PresetsTest.moc"
