// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/formats/FormatFixture.h"

#include <algorithm>
#include <cmath>

using namespace driftscope;
using namespace driftscope::test;

class ActivationFormatsTest : public QObject
{
    Q_OBJECT

    static constexpr int layerCount = 4;

    /// The model's input, and then each layer's output. Layer 2 of a faulty run halves its result.
    static std::vector<Array> simulateActivations(bool isFaulty)
    {
        std::vector<Array> activations = {makeRandomArray({4, 16}, 1)};
        for (int layer = 0; layer < layerCount; ++layer) {
            Array output = activations.back();
            for (float &element : output.elements)
                element = (0.9F * element + 0.1F * std::sin(3 * element)) * (isFaulty && layer == 2 ? 0.5F : 1);
            activations.push_back(output);
        }
        return activations;
    }

    static std::string getLayerPath(int layer) { return "layers." + std::to_string(layer); }

    static void writeSglangDumper(const std::string &directory, const std::vector<Array> &activations)
    {
        int dumpIndex = 0;
        const auto write = [&](const std::string &name, const Array &array) {
            TorchWriter writer;
            const std::string root = pickleDictionary(
                {{"value", writer.pickleTensor(array)}, {"meta", pickleDictionary({{"name", pickleString(name)}})}});
            writeFile(directory + "/step=0___rank=0___dump_index=" + std::to_string(++dumpIndex) + "___name=" + name
                          + "___layer_id=0.pt",
                      writer.makeFile(root));
        };
        write("positions", makeRandomArray({4}, 9));
        for (int layer = 0; layer < layerCount; ++layer) {
            const std::string module = "non_intrusive__" + getLayerPath(layer);
            write(module + ".inputs.0", activations[layer]);
            write(module + ".fc.inputs.0", activations[layer]);
            write(module + ".fc.output", activations[layer + 1]);
            write(module + ".output", activations[layer + 1]);
        }
        write("non_intrusive__head.inputs.0", activations.back());
        write("non_intrusive__head.output", activations.back());
    }

    /// One of @p rankCount ranks: the first projection is sharded, and the second leaves a partial sum.
    static void writeSglangRank(const std::string &directory, int rank, int rankCount, float gain)
    {
        const auto scale = [](Array array, float factor) {
            for (float &element : array.elements)
                element *= factor;
            return array;
        };
        const Array input = makeRandomArray({4, 16}, 1);
        const Array hidden = splitArray(makeRandomArray({4, 32}, 2), 1, rankCount, rank);
        const Array output = makeRandomArray({4, 16}, 3);
        const Array term = scale(output, rankCount == 1 ? 1.0F : rank == 0 ? 2.0F : -1.0F);
        int dumpIndex = 0;
        const auto write = [&](const std::string &name, const Array &array, const std::string &dims) {
            TorchWriter writer;
            const std::string sizes
                = pickleDictionary({{"tp_size", pickleInteger(rankCount)}, {"pp_size", pickleInteger(1)}});
            const std::string meta = pickleDictionary({{"dims", pickleString(dims)}, {"sglang_parallel_info", sizes}});
            writeFile(directory + "/step=0___rank=" + std::to_string(rank)
                          + "___dump_index=" + std::to_string(++dumpIndex) + "___name=" + name + ".pt",
                      writer.makeFile(pickleDictionary({{"value", writer.pickleTensor(array)}, {"meta", meta}})));
        };
        write("non_intrusive__mlp.up.inputs.0", input, "t h");
        write("non_intrusive__mlp.up.output", scale(hidden, gain), "t h[tp]");
        write("mlp_output", term, "t h[tp:partial]");
        write("non_intrusive__head.inputs.0", output, "t h");
        write("non_intrusive__head.output", makeRandomArray({4, 16}, 4), "t h");
    }

    static void writeSglangHook(const std::string &directory, const std::vector<Array> &activations)
    {
        TorchWriter writer;
        ZipMembers outputs = {{"token_embedding", "](" + writer.pickleTensor(activations[0]) + "Ne"}};
        for (int layer = 0; layer < layerCount; ++layer)
            outputs.emplace_back(getLayerPath(layer) + ".fc", writer.pickleTensor(activations[layer + 1]));
        writeFile(directory + "/TP0_PP0_Rank0_pid77/Pass00000.pt", writer.makeFile(pickleDictionary(outputs)));
    }

    /// With files, the JSON lacks the middle layers, as by default.
    static void writeDebugTree(const std::string &directory, const std::vector<Array> &activations, bool hasFiles)
    {
        const auto describeTensor = [&](const std::string &stem, const Array &array) {
            if (hasFiles)
                writeFile(directory + '/' + stem + ".safetensors", makeSafetensors({{"data", array}}));
            return QString::asprintf("{\"shape\": \"torch.Size([4, 16])\", \"dtype\": \"torch.float32\", \"value\": "
                                     "%s, \"min\": \"tensor(%.4e)\", \"max\": \"tensor(%.4e, device='npu:0')\"}",
                                     (hasFiles ? "\"./" + stem + ".safetensors\"" : "[\"tensor([...])\"]").c_str(),
                                     std::ranges::min(array.elements), std::ranges::max(array.elements))
                .toStdString();
        };
        std::string layers;
        for (int layer = 0; layer < layerCount; ++layer) {
            const std::string path = "Net." + getLayerPath(layer);
            std::string node = "{\"module_path\": \"" + path;
            node.append("\", \"inputs\": {\"args\": [")
                .append(describeTensor(path + "_inputs_args_0", activations[layer]));
            node.append("], \"kwargs\": {\"mask\": \"None\"}}, \"children\": [{\"module_path\": \"")
                .append(path)
                .append(".fc\", \"inputs\": {\"args\": [");
            node.append(describeTensor(path + ".fc_inputs_args_0", activations[layer])).append("]}, \"outputs\": ");
            node.append(describeTensor(path + ".fc_outputs", activations[layer + 1])).append("}]}");
            if (!hasFiles || layer == 0 || layer == layerCount - 1)
                layers.append(layers.empty() ? "" : ",").append(node);
        }
        layers.append(",{\"module_path\": \"Net.head\", \"inputs\": {\"args\": [")
            .append(describeTensor("Net.head_inputs_args_0", activations.back()));
        layers.append("]}, \"outputs\": ").append(describeTensor("Net.head_outputs", activations.back())).append("}");
        writeFile(directory + "/Net_debug_tree_FULL_TENSORS.json",
                  "{\"module_path\": \"Net\", \"children\": [" + layers + "]}");
    }

    /// With files, each child refers to the copies that its parent stored.
    static void writeAtb(const std::string &directory, const std::vector<Array> &activations, bool hasFiles)
    {
        const std::string round = directory + "/atb_dump_data/data/0_77/0/";
        QString csv = QStringLiteral("Device and PID,Execution Count,Op Name,Op Type,Op "
                                     "Id,Input/Output,Index,Dtype,Format,Shape,Max,Min,Mean,Norm,Tensor Path\n");
        for (int layer = 0; layer < layerCount; ++layer) {
            for (const bool isOutput : {false, true}) {
                const Array &array = activations[layer + (isOutput ? 1 : 0)];
                const std::string id = std::to_string(layer);
                const std::string file = isOutput ? "outtensor0.bin" : "intensor0.bin";
                const std::string path = (isOutput ? "/after/" : "/before/") + file;
                if (hasFiles) {
                    const std::string parent = round + id + "_Layer";
                    writeFile(parent + path, makeAtbTensor(array) + "appended by a later run");
                    writeFile(std::string(parent).append("/0_Linear").append(path),
                              makeAtbTensor(array, std::string(id).append("_").append(file)));
                }
                csv += QString::asprintf("0_77,0,Layer/Linear,Linear,%d_0,%s,0,float,nd,4x16,%.9g,%.9g,N/A,N/A,N/A\n",
                                         layer, isOutput ? "output" : "input", std::ranges::max(array.elements),
                                         std::ranges::min(array.elements));
            }
        }
        if (!hasFiles)
            writeFile(round + "statistic.csv", csv.toStdString());
    }

    static std::string writeRun(const QString &format, const std::string &directory, bool isFaulty)
    {
        const std::vector<Array> activations = simulateActivations(isFaulty);
        if (format == u"SGLang dumper")
            writeSglangDumper(directory, activations);
        else if (format == u"SGLang hook")
            writeSglangHook(directory, activations);
        else if (format.startsWith(u"transformers"))
            writeDebugTree(directory, activations, format.endsWith(u"tensors"));
        else
            writeAtb(directory, activations, format.endsWith(u"tensors"));
        return directory;
    }

private Q_SLOTS:
    void findsFaultyLayer_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("culprit");
        for (const auto &[format, culprit] :
             {std::pair("SGLang dumper", "layers.2.fc"), std::pair("SGLang hook", "layers.2.fc"),
              std::pair("transformers tensors", "Net.layers.2.fc"),
              std::pair("transformers statistics", "Net.layers.2.fc"), std::pair("ATB tensors", "2_Layer/0_Linear"),
              std::pair("ATB statistics", "2_Layer/0_Linear")})
            QTest::newRow(format) << QString::fromLatin1(format) << QString::fromLatin1(culprit);
    }

    void findsFaultyLayer()
    {
        QFETCH(const QString, format);
        QFETCH(const QString, culprit);
        const Workspace workspace;
        const std::string bench = writeRun(format, workspace.path("bench"), false);
        VERIFY_TEXT_CONTAINS(summarizePaths(writeRun(format, workspace.path("healthy"), false), bench), "match: ");
        VERIFY_TEXT_CONTAINS(summarizePaths(writeRun(format, workspace.path("faulty"), true), bench),
                             "diverged at " + culprit.toStdString() + ':');
    }

    void mergesTheTensorParallelRanksOfSglang()
    {
        const Workspace workspace;
        writeSglangRank(workspace.path("bench"), 0, 1, 1);
        for (const auto &[gain, expected] : {std::pair(1.0F, "match: "), std::pair(1.1F, "diverged at mlp.up:")}) {
            writeSglangRank(workspace.path("target"), 0, 2, 1);
            writeSglangRank(workspace.path("target"), 1, 2, gain);
            VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path("target"), workspace.path("bench")), expected);
        }
    }

    void mergesTheTensorParallelRanksOfSglangHook()
    {
        const Workspace workspace;
        const auto writeRank = [&](const std::string &run, int rank, int rankCount, unsigned seed) {
            TorchWriter writer;
            const std::string index = std::to_string(rank);
            const std::string root = pickleDictionary(
                {{"embed", writer.pickleTensor(makeRandomArray({4, 16}, 1))},
                 {"mlp.up", writer.pickleTensor(splitArray(makeRandomArray({4, 32}, seed), 1, rankCount, rank))},
                 {"mlp.down", writer.pickleTensor(makeRandomArray({4, 16}, 3))}});
            workspace.write(run + "/TP" + index + "_PP0_Rank" + index + "_pid7/Pass00000.pt", writer.makeFile(root));
        };
        writeRank("bench", 0, 1, 2);
        writeRank("target", 0, 2, 2);
        for (const auto &[seed, expected] : {std::pair(2U, "match: "), std::pair(9U, "diverged at mlp.up:")}) {
            writeRank("target", 1, 2, seed);
            VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path("target"), workspace.path("bench")), expected);
        }
    }

    void neverMatchesWithTruncatedTensor()
    {
        const Workspace workspace;
        for (const QString &format : {QStringLiteral("SGLang dumper"), QStringLiteral("SGLang hook"),
                                      QStringLiteral("transformers tensors"), QStringLiteral("ATB tensors")}) {
            const std::string run = writeRun(format, workspace.path(format.toStdString()), false);
            std::filesystem::path truncated;
            for (const auto &entry : std::filesystem::recursive_directory_iterator(run)) {
                if (entry.is_regular_file() && entry.file_size() > 256 && entry.path().extension() != ".json")
                    truncated = std::max(truncated, entry.path());
            }
            std::filesystem::resize_file(truncated, 200);
            const QString summary = summarizePaths(run, writeRun(format, run + " bench", false));
            QVERIFY2(summary.startsWith(u"inconclusive") || summary.startsWith(u"error"), qPrintable(summary));
            VERIFY_TEXT_CONTAINS(summary, truncated.filename().native());
        }
    }

    void comparesAcrossTools()
    {
        const Workspace workspace;
        const std::vector<Array> activations = simulateActivations(false);
        DumpWriter run({.task = "tensor", .level = "L0"});
        const auto getItem = [&](int index) {
            return tensor({4, 16}, {activations[index].elements.begin(), activations[index].elements.end()});
        };
        for (int layer = 0; layer < layerCount; ++layer) {
            run.enter(getLayerPath(layer), "Layer").in({getItem(layer)}).out({getItem(layer + 1)});
            run.module(getLayerPath(layer) + ".fc", "Scale").in({getItem(layer)}).out({getItem(layer + 1)});
            run.leave();
        }
        run.module("head", "Head").in({getItem(layerCount)}).out({getItem(layerCount)});
        const std::string bench = run.write(workspace.path("msprobe/step0/rank0"));
        for (const QString &format : {QStringLiteral("SGLang dumper"), QStringLiteral("transformers tensors")}) {
            VERIFY_TEXT_CONTAINS(summarizePaths(writeRun(format, workspace.path(format.toStdString()), false), bench),
                                 "match: ");
            VERIFY_TEXT_CONTAINS(summarizePaths(writeRun(format, workspace.path(format.toStdString()), true), bench),
                                 "layers.2.fc:");
        }
    }

    void comparesPrintedStatisticsWithTensors()
    {
        const Workspace workspace;
        const ComparisonPtr comparison
            = compareDirectories(writeRun(QStringLiteral("transformers statistics"), workspace.path("target"), false),
                                 writeRun(QStringLiteral("transformers tensors"), workspace.path("bench"), false));
        QCOMPARE(getCell(*comparison, "Net.layers.1.fc.output.0", "Status"), QStringLiteral("identical"));
    }

    void followsAtbReferences()
    {
        const Workspace workspace;
        const std::string run = writeRun(QStringLiteral("ATB tensors"), workspace.path("run"), false);
        QCOMPARE(compareDirectories(run, run)->evaluation->coverage.measuredTensors, 4U * layerCount);
        std::filesystem::remove(run + "/atb_dump_data/data/0_77/0/1_Layer/after/outtensor0.bin");
        VERIFY_TEXT_CONTAINS(summarizePaths(run, run), "The stored copy 1_outtensor0.bin is missing");
    }

    void doesNotCompareFractalNzTensors()
    {
        const Workspace workspace;
        const std::string target = writeRun(QStringLiteral("ATB tensors"), workspace.path("target"), false);
        const std::string bench = writeRun(QStringLiteral("ATB tensors"), workspace.path("bench"), false);
        const auto writeTiled = [&](int layer, const char *file) {
            Array array = simulateActivations(false).back();
            array.shape = {1, 2, 2, 16};
            std::string bytes = makeAtbTensor(array);
            bytes.insert(bytes.find("\ndtype="), "9"); // format=29
            writeFile(target + "/atb_dump_data/data/0_77/0/" + std::to_string(layer) + "_Layer/" + file, bytes);
        };
        writeTiled(1, "after/outtensor0.bin");
        const ComparisonPtr comparison = compareDirectories(target, bench);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Match);
        // A reference to the stored copy has its own format field, but the same elements.
        QCOMPARE(comparison->evaluation->coverage.comparedTensors, 4U * layerCount - 2);
        VERIFY_TEXT_CONTAINS(summarizePaths(target, bench), "FRACTAL_NZ format were not compared: 2.");

        for (int layer = 0; layer < layerCount; ++layer) {
            writeTiled(layer, "before/intensor0.bin");
            writeTiled(layer, "after/outtensor0.bin");
        }
        QCOMPARE(compareDirectories(target, bench)->evaluation->verdict, Verdict::Inconclusive);
    }
};

DRIFTSCOPE_TEST(ActivationFormatsTest)
#include "ActivationFormatsTest.moc"
