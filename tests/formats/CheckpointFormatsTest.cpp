// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/TensorFiles.h"
#include "importers/tensors/ZipArchive.h"
#include "tests/formats/FormatFixture.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

class CheckpointFormatsTest : public QObject
{
    Q_OBJECT

    struct WrittenCheckpoint
    {
        std::string path;
        std::string dataFile; ///< One of the files that hold elements.
    };

    static WrittenCheckpoint writeShards(const std::string &directory, const Arrays &weights, bool isSafetensors,
                                         bool hasIndex)
    {
        std::map<std::string, Arrays> shards;
        std::string weightMap;
        for (const auto &[name, array] : weights) {
            const std::string file = std::string(name.contains("mlp") ? "model-00001-of-00002" : "model-00002-of-00002")
                + (isSafetensors ? ".safetensors" : ".bin");
            shards[file][name] = array;
            weightMap.append(weightMap.empty() ? "\"" : ",\"").append(name).append("\":\"").append(file).append("\"");
        }
        for (const auto &[file, arrays] : shards)
            writeFile(directory + file, isSafetensors ? makeSafetensors(arrays) : makeStateDict(arrays));
        if (hasIndex)
            writeFile(directory + (isSafetensors ? "model.safetensors" : "pytorch_model.bin") + ".index.json",
                      "{\"weight_map\":{" + weightMap + "}}");
        return {directory, directory + shards.begin()->first};
    }

    static WrittenCheckpoint writeCheckpoint(const QString &format, const std::string &directory, const Arrays &weights)
    {
        const auto writeOne = [&](const std::string &name, const std::string &bytes) {
            writeFile(directory + name, bytes);
            return WrittenCheckpoint{directory + name, directory + name};
        };
        if (format == u"safetensors")
            return writeOne("weights.safetensors", makeSafetensors(weights));
        if (format.contains(u"shards"))
            return writeShards(directory, weights, format.startsWith(u"safetensors"),
                               !format.endsWith(u"without index"));
        if (format.endsWith(u"npz"))
            return writeOne("weights.npz", makeNpz(weights, format.startsWith(u"deflated")));
        if (format.startsWith(u"torch")) {
            TorchWriter writer;
            const std::string root = writer.pickleTensors(weights);
            return writeOne("weights.pt",
                            format.endsWith(u"legacy") ? writer.makeLegacyFile(root) : writer.makeFile(root));
        }
        if (format == u"distributed") {
            writeDistributedCheckpoint(directory, weights);
            return {directory, directory + "__1_0.distcp"};
        }
        WrittenCheckpoint last;
        for (const auto &[name, array] : weights) {
            const std::string subdirectory = "data/" + name + "/step0/rank0/micro_step0/";
            if (format == u"SingleSave")
                writeOne(subdirectory + name + ".json", "{}");
            last = writeOne(
                (format == u"SingleSave"
                     ? subdirectory + name
                     : toQString(name).replace(QStringLiteral(".layers."), QStringLiteral("/layers/")).toStdString())
                    + ".npy",
                makeNpy(array));
        }
        return {directory, last.dataFile};
    }

    static void addFormatRows()
    {
        QTest::addColumn<QString>("format");
        for (const char *format :
             {"safetensors", "safetensors shards", "safetensors shards without index", "torch", "torch legacy",
              "torch shards", "npz", "deflated npz", "distributed", "directory", "SingleSave"})
            QTest::newRow(format) << QString::fromLatin1(format);
    }

private Q_SLOTS:
    void comparesWithSafetensors_data() { addFormatRows(); }

    void comparesWithSafetensors()
    {
        QFETCH(const QString, format);
        const Workspace workspace;
        Arrays weights = makeDecoderWeights();
        const std::string bench = workspace.write("bench/model.safetensors", makeSafetensors(weights));
        const std::string healthy = writeCheckpoint(format, workspace.path("healthy/"), weights).path;
        VERIFY_TEXT_CONTAINS(summarizePaths(healthy, bench), "match: Every paired tensor is identical.");
        VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path("bench"), healthy),
                             "match: Every paired tensor is identical.");

        const std::string culprit = "model.layers.1.self_attn.o_proj.weight";
        weights[culprit] = transposeMatrix(weights[culprit]);
        VERIFY_TEXT_CONTAINS(summarizePaths(writeCheckpoint(format, workspace.path("faulty/"), weights).path, bench),
                             "diverged at " + culprit + ": " + culprit + " is transposed.");
    }

    void namesTruncatedFile_data() { addFormatRows(); }

    void namesTruncatedFile()
    {
        QFETCH(const QString, format);
        const Workspace workspace;
        const WrittenCheckpoint checkpoint = writeCheckpoint(format, workspace.path("model/"), makeDecoderWeights());
        const std::string bytes = readFile(checkpoint.dataFile);
        for (const std::size_t size : {0UZ, 7UZ, 60UZ, bytes.size() / 2, bytes.size() - 30}) {
            writeFile(checkpoint.dataFile, bytes.substr(0, size));
            const QString summary = summarizePaths(checkpoint.path, checkpoint.path);
            VERIFY_TEXT_CONTAINS(summary, "error: ");
            VERIFY_TEXT_CONTAINS(summary, std::filesystem::path(checkpoint.dataFile).filename().native());
        }
    }

    void survivesChangedBytes_data() { addFormatRows(); }

    void survivesChangedBytes()
    {
        QFETCH(const QString, format);
        const Workspace workspace;
        const Arrays weights = {{"mlp.weight", makeRandomArray({2, 2}, 1)}, {"norm.weight", makeRandomArray({2}, 2)}};
        const std::string bench = workspace.write("bench.safetensors", makeSafetensors(weights));
        const WrittenCheckpoint checkpoint = writeCheckpoint(format, workspace.path("model/"), weights);
        const std::string file = format == u"distributed" ? checkpoint.path + ".metadata" : checkpoint.dataFile;
        const std::string bytes = readFile(file);
        std::mt19937 generator(1);
        int detectedCount = 0;
        for (int trial = 0; trial < 60; ++trial) {
            std::string changed = bytes;
            changed[generator() % changed.size()] = static_cast<char>(generator());
            writeFile(file, changed);
            detectedCount += summarizePaths(checkpoint.path, bench).startsWith(u"match") ? 0 : 1;
        }
        QCOMPARE_GT(detectedCount, 10);
    }

    void refusesMissingShard()
    {
        const Workspace workspace;
        for (const bool hasIndex : {false, true}) {
            const WrittenCheckpoint checkpoint
                = writeShards(workspace.path("model/"), makeDecoderWeights(), true, hasIndex);
            std::filesystem::remove(checkpoint.dataFile);
            VERIFY_TEXT_CONTAINS(summarizePaths(checkpoint.path, checkpoint.path),
                                 hasIndex ? "model-00001-of-00002" : "Expected 2 shards, found 1");
        }
    }

    void refusesBadSafetensorsHeaders()
    {
        const Workspace workspace;
        const QString bytes
            = QString::fromLatin1(makeSafetensors({{"a", makeRandomArray({2}, 1)}, {"b", makeRandomArray({2}, 2)}}));
        for (const auto &[from, to] : {std::pair(u"[8,16]", u"[0, 8]"), std::pair(u"[2]", u"[3]"),
                                       std::pair(u"[2]", u"{} "), std::pair(u"\"a\":", u"\"a\";")}) {
            const std::string file = workspace.write(
                "bad.safetensors",
                QString(bytes).replace(QString::fromUtf16(from), QString::fromUtf16(to)).toLatin1().toStdString());
            VERIFY_TEXT_CONTAINS(summarizePaths(file, file), "error: " + file);
        }
        const std::string pointer = workspace.write("lfs.safetensors", "version https://git-lfs.github.com/spec/v1\n");
        VERIFY_TEXT_CONTAINS(summarizePaths(pointer, pointer), "git lfs pull");
    }

    void staysInsideDirectory()
    {
        const Workspace workspace;
        workspace.write("outside.safetensors", makeSafetensors({{"a", makeRandomArray({2}, 1)}}));
        const std::string index = workspace.write("model/model.safetensors.index.json",
                                                  R"({"weight_map": {"a": "../outside.safetensors"}})");
        VERIFY_TEXT_CONTAINS(summarizePaths(index, index), "leaves the checkpoint's directory");
        QVERIFY_THROWS_EXCEPTION(Error, TensorFiles().open(workspace.path("model"), "./../outside.safetensors//a"));
    }

    void skipsUnknownObjectsAndTrainingState()
    {
        const Workspace workspace;
        const Arrays weights = makeDecoderWeights();
        TorchWriter writer;
        const std::string root
            = pickleDictionary({{"model", writer.pickleTensors(weights)},
                                {"optimizer", writer.pickleTensors({{"exp_avg", makeRandomArray({3}, 1)}})},
                                {"args", pickleInstance({{"seed", pickleInteger(1)}})},
                                {"call", "cexample\nfunction\n(C\2ab\x8ftR"},
                                {"loop", "]q\1h\1a"}});
        const QString summary = summarizePaths(workspace.write("train.pt", writer.makeFile(root)),
                                               workspace.write("b.safetensors", makeSafetensors(weights)));
        VERIFY_TEXT_CONTAINS(summary, "match: ");
        VERIFY_TEXT_CONTAINS(summary, "optimizer.exp_avg");
    }

    void neverMatchesWithUnreadableTensor()
    {
        const Workspace workspace;
        TorchWriter writer;
        const std::string root = pickleDictionary({{"dense", writer.pickleTensor(makeRandomArray({3}, 1))},
                                                   {"sparse", "ctorch._utils\n_rebuild_sparse_tensor\n)R"}});
        const std::string file = workspace.write("sparse.pt", writer.makeFile(root));
        VERIFY_TEXT_CONTAINS(summarizePaths(file, workspace.write("copy.pt", readFile(file))), "inconclusive: ");
    }

    void neverMatchesWithPickledArray()
    {
        const Workspace workspace;
        const auto summarizeWithArray = [&](const std::string &typeCode) {
            const std::string dtype = "cnumpy\ndtype\n(" + pickleString(typeCode) + "tR";
            const std::string array
                = "cnumpy._core.multiarray\n_reconstruct\n)R(" + pickleInteger(1) + pickleTuple({1}) + dtype + "tb";
            TorchWriter writer;
            const std::string bytes = writer.makeFile(
                pickleDictionary({{"weight", writer.pickleTensor(makeRandomArray({3}, 1))}, {"array", array}}));
            return summarizePaths(workspace.write("a.pt", bytes), workspace.write("b.pt", bytes));
        };
        VERIFY_TEXT_CONTAINS(summarizeWithArray("f4"), "inconclusive: ");
        VERIFY_TEXT_CONTAINS(summarizeWithArray("u4"), "match: ");
    }

    void readsNpuTensors()
    {
        const Workspace workspace;
        const Array weight = makeRandomArray({3}, 1);
        TorchWriter writer;
        std::string tensor = writer.pickleTensor(weight);
        tensor.replace(0, tensor.find('('), "ctorch_npu.utils.storage\n_rebuild_npu_tensor\n");
        tensor.insert(tensor.size() - 2, pickleInteger(2));
        VERIFY_TEXT_CONTAINS(summarizePaths(workspace.write("npu.pt", writer.makeFile(tensor)),
                                            workspace.write("cpu.npy", makeNpy(weight))),
                             "match: ");

        tensor.replace(tensor.find("Float"), 5, "Byte");
        workspace.write("hifloat8.pt",
                        writer.makeFile("cbuiltins\ngetattr\ncexample\n_HiFloat8Tensor\n"
                                        + pickleString("_make_in_reduce_ex") + "\x86R" + tensor + "N\x86R"));
        QCOMPARE(TensorFiles().open(workspace.path(""), "hifloat8.pt")->dtype(), DType::HiFloat8);
    }

    void refusesDeepNesting()
    {
        const Workspace workspace;
        const std::string file = workspace.write("deep.pt", TorchWriter().makeFile('N' + std::string(100, '\x85')));
        VERIFY_TEXT_CONTAINS(summarizePaths(file, file), "more than 64 levels");
    }

    void splitsStackedLayersOfDistributedCheckpoint()
    {
        const Workspace workspace;
        const Array stacked = makeRandomArray({2, 4, 6}, 1);
        writeDistributedCheckpoint(workspace.path("megatron"), {{"decoder.layers.mlp.linear_fc2.weight", stacked}});
        Arrays layers;
        for (const int layer : {0, 1})
            layers["model.layers." + std::to_string(layer) + ".mlp.down_proj.weight"]
                = {{4, 6}, splitArray(stacked, 0, 2, layer).elements};
        VERIFY_TEXT_CONTAINS(
            summarizePaths(workspace.path("megatron"), workspace.write("b.safetensors", makeSafetensors(layers))),
            "match: ");
    }

    void readsDeflatedMemberAtAnyOffset()
    {
        std::string content(20 << 20, 'x');
        for (std::size_t index = 0; index < content.size(); index += 61)
            content[index] = static_cast<char>(index / 61 % 251);
        const FileBytes file("archive", makeZip({{"member", content}}, true));
        ZipMember member = *ZipArchive(file).find("member");
        const FileBytes inflated = member.open(file);
        std::mt19937 generator(1);
        for (int trial = 0; trial < 20; ++trial) {
            const std::size_t offset = generator() % content.size();
            QVERIFY(inflated.readUpTo(offset, 100'000) == content.substr(offset, 100'000));
        }
        member.checksum ^= 1;
        QVERIFY_THROWS_EXCEPTION(Error, member.open(file).read(content.size() - 1, 1));
    }

    void prefersDumpsToCheckpointsBesideThem()
    {
        const Workspace workspace;
        DumpWriter run;
        run.api("Torch.relu").in({randomTensor({4}, 1)}).out({randomTensor({4}, 2)});
        run.write(workspace.path("run/step0/rank0"));
        workspace.write("run/model.safetensors", makeSafetensors(makeDecoderWeights()));
        QCOMPARE(compareDirectories(workspace.path("run"), workspace.path("run"))->target().nodes.size(), 1U);
    }

    void writesReportsBesideCheckpointFiles()
    {
        const Workspace workspace;
        Arrays weights = makeDecoderWeights();
        workspace.write("bench.safetensors", makeSafetensors(weights));
        weights["model.norm.weight"].elements[3] += 2;
        workspace.write("target.pt", makeStateDict(weights));
        const auto [status, output]
            = runCli(workspace.path(""),
                     {"compare", "-tp", "target.pt", "-gp", "bench.safetensors", "--format", "drift,csv,html,xlsx"});
        QVERIFY2(status == 1, qPrintable(output));
        for (const auto &entry : std::filesystem::directory_iterator(workspace.path("output"))) {
            if (entry.path().extension() == ".drift")
                VERIFY_TEXT_CONTAINS(summarizePaths(entry.path(), {}), "diverged at model.norm.weight");
        }
        QCOMPARE(runCli(workspace.path(""), {"config_check", "-c", "bench.safetensors", "target.pt"}).first, 1);
        const QJsonObject norm = QJsonDocument::fromJson(QByteArray::fromStdString(
            readFile(workspace.path("ckpt_similarity.json"))))[u"model.norm.weight"]
                                     .toObject();
        QCOMPARE_LT(std::abs(norm[u"l2"].toDouble() - 2), 1e-5);
        QCOMPARE(norm[u"numel"].toInt(), 16);
    }
};

DRIFTSCOPE_TEST(CheckpointFormatsTest)
#include "CheckpointFormatsTest.moc"
