// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/RowDifference.h"
#include "compare/metrics/ValueReader.h"
#include "importers/tensors/TensorFiles.h"
#include "importers/tensors/UnslicedTensors.h"
#include "tests/collector/CollectorFixture.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/ErrorMessage.h"

#include <array>
#include <chrono>
#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class CollectorOptionsTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    /// A block with one child, and a module after it. @p blockStatistics describe the block's output.
    std::string writeAclStatistics(const std::string &name, const char *blockStatistics) const
    {
        const auto formatTensor = [](const std::string &statistics) {
            return R"([{"type": "torch.Tensor", "dtype": "torch.float32", "shape": [4], )" + statistics + "}]";
        };
        const std::string input = formatTensor(R"("Max": 1.0, "Min": -1.0, "Mean": 0.1, "Norm": 1.5)");
        const std::string inner = formatTensor(R"("Max": 2.0, "Min": -1.5, "Mean": 0.2, "Norm": 3.0)");
        const std::string output = formatTensor(blockStatistics);
        const auto formatRecord = [](const std::string &module, const std::string &in, const std::string &out) {
            return "\"Module." + module + ".forward.0\": {\"input_args\": " + in + R"(, "output": )" + out + "}";
        };
        return m_space.write(name + "/step0/pid7/dump.json",
                             R"({"task": "statistics", "level": "L0", "framework": "pytorch", "data": {)"
                                 + formatRecord("__root__.Net", input, output) + ", "
                                 + formatRecord("block.Block", input, output) + ", "
                                 + formatRecord("block.fc.Linear", input, inner) + ", "
                                 + formatRecord("last.Identity", output, output) + "}}");
    }

    /// Writes @p run, which has checksums, as `summary_mode: xor` records it.
    std::string writeXorRun(const DumpWriter &run, const std::string &name) const
    {
        std::string file = run.write(m_space.path(name));
        replaceInFile(file, "\"(Max|Min|Mean|Norm)\": [^,]*,", "");
        replaceInFile(file, "\"md5\": \"", "\"md5\": \"0x00000000");
        return file;
    }

    static DumpWriter makeLinearRun(const DumpOptions &options, double gain = 1)
    {
        DumpWriter run(options);
        const Item input = randomTensor({4, 8}, 1);
        const Item weight = randomTensor({8, 8}, 2);
        const Item product = linear(input, weight);
        run.api("Functional.linear").in({input, weight}).out({product});
        run.api("Tensor.__mul__").in({product, 2}).out({scaled(product, 2 * gain)});
        return run;
    }

    static std::filesystem::path getTensorDirectory(const std::string &dumpFile)
    {
        return std::filesystem::path(dumpFile).replace_filename("dump_tensor_data");
    }

private Q_SLOTS:
    void ordersAclGraphModulesAfterTheirChildren()
    {
        const std::string bench
            = writeAclStatistics("acl-bench", R"("Max": 4.0, "Min": -3.0, "Mean": 0.4, "Norm": 6.0)");
        const ComparisonPtr comparison = compareDirectories(
            writeAclStatistics("acl-gain", R"("Max": 8.0, "Min": -6.0, "Mean": 0.8, "Norm": 12.0)"), bench);
        const Dump &dump = comparison->target();
        QCOMPARE(toQString(dump.getName(NodeId(0))), u"Module.block.fc.Linear.forward.0");
        QCOMPARE(toQString(dump.getName(dump.tree.parent(NodeId(0)))), u"Module.block.Block.forward.0");
        QCOMPARE(getOutcome(*comparison), u"Module.block.Block.forward.0");
    }

    void readsAclGraphNullAsNonFinite()
    {
        for (const char *statistics : {R"("Max": null, "Min": null, "Mean": null, "Norm": null)",
                                       R"("Max": null, "Min": -3.0, "Mean": null, "Norm": null)"})
            QCOMPARE(getOutcome(*compareDirectories(writeAclStatistics("acl-null", statistics), {})),
                     u"Module.block.Block.forward.0");
    }

    void readsAclGraphTensorsWithoutDumpJson()
    {
        const auto writeRun = [&](const std::string &name, double gain, bool keepsTimes) {
            const std::vector<Item> stages
                = {randomTensor({4, 8}, 1), randomTensor({4, 8}, 2), scaled(randomTensor({4, 8}, 3), gain),
                   scaled(randomTensor({4, 8}, 4), gain)};
            DumpWriter run({.task = "tensor"});
            run.api("Torch.cat").in(stages);
            const std::filesystem::path source = getTensorDirectory(run.write(m_space.path(name + "-files")));
            const std::filesystem::path directory = m_space.path(name + "/step0/pid7/dump_tensor_data");
            std::filesystem::create_directories(directory);
            const auto addFile = [&](const std::string &file, int stage, int time) {
                std::filesystem::copy_file(source / ("Torch.cat.0.forward.input." + std::to_string(stage) + ".npy"),
                                           directory / file);
                std::filesystem::last_write_time(directory / file,
                                                 std::filesystem::last_write_time(source)
                                                     + std::chrono::seconds(keepsTimes ? time : -time));
            };
            int stage = 0;
            for (const std::string module :
                 {"Module.up.Up.0", "Module.layer.0.output.Middle.0", "Module.down.Down.0"}) {
                addFile(module + ".input.0.pt", stage, stage);
                addFile(module + ".output.pt", stage + 1, stage);
                ++stage;
            }
            return m_space.path(name);
        };
        const std::string bench = writeRun("acl-tensor-bench", 1, true);
        for (const bool keepsTimes : {true, false}) {
            const ComparisonPtr comparison
                = compareDirectories(writeRun(keepsTimes ? "acl-kept" : "acl-copied", 1.5, keepsTimes), bench);
            QCOMPARE(toQString(comparison->target().getName(NodeId(0))), u"Module.up.Up.forward.0");
            QCOMPARE(getOutcome(*comparison), u"Module.layer.0.output.Middle.forward.0");
            QCOMPARE(comparison->target().diagnostics.empty(), keepsTimes);
        }
    }

    void comparesUnsavedCallsOfBenchPathByChecksum()
    {
        const DumpOptions options{.task = "tensor", .level = "L1", .checksums = true};
        const std::string bench = makeLinearRun(options).write(m_space.path("bench-path/bench"));
        const std::string target = makeLinearRun(options).write(m_space.path("bench-path/target"));
        std::filesystem::remove(getTensorDirectory(target) / "Functional.linear.0.forward.input.0.npy");
        QCOMPARE(getOutcome(*compareDirectories(target, bench)), u"inconclusive");
        std::filesystem::remove_all(getTensorDirectory(target));
        QCOMPARE(getOutcome(*compareDirectories(target, bench)), u"match");
        replaceInFile(target, R"("md5": "\w+")", R"("md5": "0badcafe")"); // As for a tensor hashed in storage order.
        QCOMPARE(getOutcome(*compareDirectories(target, bench)), u"match");
    }

    void skipsNzTensorsThatWereNamedButNotSaved()
    {
        const DumpOptions options{.task = "tensor", .level = "L1"};
        const std::string target = makeLinearRun(options).write(m_space.path("nz/target"));
        replaceInFile(
            target, "\"Max\":[^{}]*?(\"requires_grad\": \\w+,\\s*\"data_name\": \"Functional.linear.0.forward.input.1)",
            R"("Max": null, "Min": null, \1)");
        std::filesystem::remove(getTensorDirectory(target) / "Functional.linear.0.forward.input.1.npy");
        const ComparisonPtr comparison
            = compareDirectories(target, makeLinearRun(options).write(m_space.path("nz/bench")));
        QCOMPARE(listEqualRows(*comparison, "Functional.linear.0.forward"), u"input.0 output.0");
        QCOMPARE(getOutcome(*comparison), u"match");
    }

    void doesNotCompareXorWithCrc()
    {
        const DumpOptions options{.level = "L1", .checksums = true};
        const std::string target = writeXorRun(makeLinearRun(options), "xor/target");
        QCOMPARE(getOutcome(*compareDirectories(target, makeLinearRun(options).write(m_space.path("xor/crc")))),
                 u"inconclusive");
        QCOMPARE(getOutcome(*compareDirectories(target, writeXorRun(makeLinearRun(options, 2), "xor/faulty"))),
                 u"Tensor.__mul__.0.forward");
    }

    void doesNotBlameCallAfterFusedAttentionWithXor()
    {
        const auto writeRun = [&](const std::string &name, bool isFused, double gain) {
            DumpWriter run = makeLinearRun({.level = "L1", .checksums = true});
            const Item heads = randomTensor({1, 2, 4, 16}, 3);
            const Item merged = reshapeItem(permuteAxes(heads, {0, 2, 1, 3}), {1, 4, 32});
            const Item result = scaled(merged, gain);
            if (isFused)
                run.api("NPU.npu_fusion_attention").in({merged, merged, merged, 2, "BSH"}).out({result});
            else
                run.api("Functional.scaled_dot_product_attention").in({heads, heads, heads}).out({scaled(heads, gain)});
            const Item weight = randomTensor({8, 32}, 4);
            run.api("Functional.linear").in({result, weight}).out({linear(result, weight)});
            return writeXorRun(run, "attention/" + name);
        };
        const std::string target = writeRun("target", true, 1 + 1e-6);
        const ComparisonPtr comparison = compareDirectories(target, writeRun("unfused", false, 1));
        QCOMPARE(getOutcome(*comparison), u"inconclusive");
        QVERIFY(comparison->evaluation->headline.toUtf8().starts_with(
            "The checksums differ from NPU.npu_fusion_attention"));
        QCOMPARE(getOutcome(*compareDirectories(target, writeRun("fused", true, 1))),
                 u"NPU.npu_fusion_attention.0.forward");
    }

    void skipsAProcessBesideTheRanks()
    {
        for (const char *directory : {"proc/target/step0/rank0", "proc/target/step0/proc41", "proc/bench/step0/rank0"})
            makeLinearRun({}).write(m_space.path(directory));
        const ComparisonPipeline pipeline({.target = m_space.path("proc/target"), .bench = m_space.path("proc/bench")});
        QCOMPARE(pipeline.dumpPairs().size(), 1U);
        QVERIFY(pipeline.compareAll().verdict == Verdict::Match);
    }

    void ignoresTheUnwrittenAllGatherBufferOfFsdp()
    {
        const auto makeRun = [](double garbage, const char *function = "all_gather_copy_in_cuda") {
            DumpWriter run = makeLinearRun({});
            run.api("Tensor.narrow")
                .in({tensor({2}, {garbage, 1}), 0, 0, 1})
                .out({tensor({1}, {garbage})})
                .at("/venv/torch/distributed/fsdp/_fully_shard/_fsdp_collectives.py", 270, "x = output.narrow(",
                    function);
            return run;
        };
        QCOMPARE(getOutcome(*m_space.compare(makeRun(NAN), makeRun(3))), u"match");
        // One call stack suffices.
        std::array runs = {makeRun(5, "unknown"), makeRun(3)};
        for (DumpWriter &run : runs)
            run.api("Tensor.clone").in({tensor({2}, {1, 2})}).out({tensor({2}, {1, 2})});
        QCOMPARE(getOutcome(*m_space.compare(runs[0], runs[1])), u"match");
    }

    void refusesToRecomputeFromASlice()
    {
        const std::string samples = DRIFTSCOPE_SOURCE_DIR "/tests/tensors/samples";
        const TensorFiles files;
        QVERIFY(UnslicedTensors(files).open(samples, "float32.pt"));
        QVERIFY(
            captureErrorMessage([&] { UnslicedTensors(files).open(samples, "sliced.pt"); }).contains(u"only a slice"));
    }

    void unpacksFloat4()
    {
        DumpWriter run({.task = "tensor"});
        run.api("Torch.clone").in({tensor({1, 4}, {0x10, 0x32, 0x54, 0xf6}, DType::UInt8)});
        const std::string file = run.write(m_space.path("float4"));
        replaceInFile(file, "torch.uint8", "torch.float4_e2m1fn_x2");
        const auto reader = openValue(compareDirectories(file, {})->target(), ValueId(0), TensorFiles());
        QCOMPARE(toQString(reader->shape().text), u"[1, 8]");
        std::vector<double> elements(7);
        readAsDoubles(*reader, 1, elements);
        QCOMPARE(elements, (std::vector<double>{0.5, 1, 1.5, 2, 3, 4, -6}));
    }
};

DRIFTSCOPE_TEST(CollectorOptionsTest)
#include "CollectorOptionsTest.moc"
