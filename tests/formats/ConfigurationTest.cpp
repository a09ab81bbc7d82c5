// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/ZipArchive.h"
#include "tests/formats/FormatFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class ConfigurationTest : public QObject
{
    Q_OBJECT

    using Members = std::map<std::string, std::string>;

    static constexpr const char *hyperparametersFile = "hyperparameters/hyperparameters_static.json";
    static constexpr const char *weightsFile = "weights/step0/rank0/weight.json";

    static std::string makeArchive(Members members)
    {
        members.insert({{"env", R"({"HCCL_DETERMINISTIC": "true", "HOME": "/home/a"})"},
                        {"pip", "torch=2.6.0+cpu\nrich=13.0\n"},
                        {hyperparametersFile, R"({"lr": "1e-4", "save": "/a", "bf16": true})"},
                        {weightsFile, R"({"norm": {"max": 1.5, "min": -1, "mean": 0.25, "norm": 3}})"},
                        {"random/rank0.json", R"({"torch.randn": [{"count": 2, "stack": ["File a.py"]}]})"}});
        return makeZip({members.begin(), members.end()}, true);
    }

    static QString summarizeChange(const Members &changes)
    {
        const Workspace workspace;
        return summarizePaths(workspace.write("target.zip", makeArchive(changes)),
                              workspace.write("bench.zip", makeArchive({})));
    }

    /// The file, or all members of a workbook.
    static std::string readReportText(const std::filesystem::path &path)
    {
        if (path.extension() != ".xlsx")
            return readFile(path);
        const FileBytes file(path);
        const ZipArchive zip(file);
        std::string text;
        for (const std::string &name : zip.listNames())
            text += zip.find(name)->open(file).readAll(1 << 20);
        return text;
    }

private Q_SLOTS:
    void matchesEquivalentSettings()
    {
        VERIFY_TEXT_CONTAINS(
            summarizeChange(
                {{"env", R"({"NCCL_DETERMINISTIC": "1", "CUDA_LAUNCH_BLOCKING": "0", "HOME": "/home/b"})"},
                 {hyperparametersFile,
                  R"({"optimizer.learning_rate": 0.0001, "save": "/a", "bf16": true, "fp16": false})"},
                 {weightsFile, R"({"norm": {"max": 1.5, "min": -1, "mean": 0.2500001, "norm": 3.000001}})"}}),
            "match: The compared settings are equal.");
        VERIFY_TEXT_CONTAINS(summarizeChange({{"pip", "torch=2.6.0+cu124\nrich=14.0\ntorch_npu=2.6.0\n"}}),
                             "match: 3 settings differ");
    }

    void findsNumericSettings()
    {
        VERIFY_TEXT_CONTAINS(summarizeChange({{"env", "{}"}}), "diverged at env.HCCL_DETERMINISTIC");
        VERIFY_TEXT_CONTAINS(summarizeChange({{"pip", "torch=2.7.0\n"}}),
                             "pip.torch is 2.7.0 on the target and 2.6.0+cpu on the bench");
        VERIFY_TEXT_CONTAINS(summarizeChange({{hyperparametersFile, R"({"lr": "1e-4", "save": "/a"})"}}),
                             "diverged at hyperparameters.bf16");
        VERIFY_TEXT_CONTAINS(
            summarizeChange({{weightsFile, R"({"norm": {"max": NaN, "min": -Infinity, "mean": NaN, "norm": NaN}})"}}),
            "max=nan, min=-inf");
        VERIFY_TEXT_CONTAINS(summarizeChange({{"random/rank0.json", R"({"torch.randn": [{"count": 3}]})"}}),
                             "diverged at random.rank0.torch.randn");
        VERIFY_TEXT_CONTAINS(summarizeChange({{"dataset/step0/rank0/dataset.json",
                                               R"({"args": {"0": {"max": 1, "min": 0, "mean": 0, "norm": 1}}})"}}),
                             "inconclusive: ");
    }

    void neverMatchesOneSidedSettingWithUnknownDefault()
    {
        const auto summarizeAddition = [](const std::string &setting) {
            return summarizeChange(
                {{hyperparametersFile, R"({"lr": "1e-4", "save": "/a", "bf16": true, )" + setting + '}'}});
        };
        const QString summary = summarizeAddition(R"("init_method_std": 0.01)");
        VERIFY_TEXT_CONTAINS(summary, "inconclusive: ");
        VERIFY_TEXT_CONTAINS(summary, "hyperparameters.init_method_std is 0.01 on the target");
        VERIFY_TEXT_CONTAINS(summarizeAddition(R"("log_interval": 10)"), "match: ");
        VERIFY_TEXT_CONTAINS(
            summarizeChange({{"env", R"({"HCCL_DETERMINISTIC": "true", "NVIDIA_TF32_OVERRIDE": "0"})"}}),
            "inconclusive: ");
        VERIFY_TEXT_CONTAINS(summarizeChange({{"env", R"({"HCCL_DETERMINISTIC": "true", "TASK_QUEUE_ENABLE": "2"})"}}),
                             "match: ");
    }

    void classifiesHyperparametersByWholeName()
    {
        const Workspace workspace;
        const auto summarizeSetting = [&](const std::string &name) {
            return summarizePaths(
                workspace.write("a.zip", makeArchive({{hyperparametersFile, "{\"" + name + "\": 1}"}})),
                workspace.write("b.zip", makeArchive({{hyperparametersFile, "{\"" + name + "\": 2}"}})));
        };
        for (const std::string name : {"lora_rank", "per_device_train_batch_size", "moe_router_load_balancing_type",
                                       "attention_backend", "drop_path_rate", "load_in_4bit", "max_new_token"})
            VERIFY_TEXT_CONTAINS(summarizeSetting(name), "diverged at hyperparameters." + name);
        for (const std::string name :
             {"rank", "node_rank", "device", "load", "distributed_backend", "data_path", "run_name", "log_interval"})
            VERIFY_TEXT_CONTAINS(summarizeSetting(name), "match: ");
    }

    void withholdsCredentialsInHyperparameters()
    {
        for (const std::string setting :
             {R"("headers.Authorization": "Bearer PRIVATE")", R"("passphrase": "PRIVATE")",
              R"("api_keys": ["PRIVATE"])", R"("endpoint": "host/a?token=PRIVATE")",
              R"("arguments": ["--api-key", "PRIVATE"])", R"("command": "HF_TOKEN=PRIVATE python a.py")",
              R"("command": "HOME=PRIVATE python a.py")"}) {
            const Workspace workspace;
            const std::string archive
                = makeArchive({{hyperparametersFile, R"({"options": "--seed 1 depth=PUBLIC", )" + setting + '}'}});
            const ComparisonPtr comparison
                = compareDirectories(workspace.write("a.zip", archive), workspace.write("b.zip", archive));
            std::string text;
            for (std::size_t index = 0; index < comparison->target().strings.size(); ++index)
                text += comparison->target().strings[StringId(index)];
            QVERIFY2(text.contains("PUBLIC") && !text.contains("PRIVATE"), setting.c_str());
        }
    }

    void listsNumericDifferencesFirst()
    {
        const Workspace workspace;
        const ComparisonPtr comparison = compareDirectories(
            workspace.write("target.zip",
                            makeArchive({{hyperparametersFile, R"({"lr": "1e-4", "save": "/b", "bf16": true})"},
                                         {"pip", "torch=2.7.0\nrich=13.0"}})),
            workspace.write("bench.zip", makeArchive({})));
        QStringList firstRows;
        for (const AlignedValueId row : IdRange<AlignedValueId>{0, 3})
            firstRows.append(getCell(*comparison, row, "NPU Value") + u' ' + getCell(*comparison, row, "Result"));
        QCOMPARE(firstRows.join(u','), QStringLiteral("2.7.0 error,/b warning,true pass"));
    }

    void withholdsUnlistedEnvironment()
    {
        const Workspace workspace;
        workspace.write("bench.zip", makeArchive({}));
        const std::string target = workspace.write(
            "target.zip",
            makeArchive(
                {{"env",
                  R"({"HF_TOKEN": "PRIVATE1", "HCCL_PRIVATE2": "PRIVATE3", "HCCL_ALGO": "ring", "SITE": "PRIVATE4"})"},
                 {hyperparametersFile,
                  "{\"lr\": 3, \"url\": \"x?t=PRIVATE1\", \"wandb-api-key\": \"PRIVATE5\", \"SITE\": \"PRIVATE4\", "
                  "\"ray.env_vars.A\": \"PRIVATE6\", \"proxy\": \"http://u:PRIVATE7@h\"}"}}));
        for (const std::vector<std::string> &arguments :
             {std::vector<std::string>{"config_check", "-c", "bench.zip", "target.zip", "-o", "output"},
              {"compare", "-tp", "target.zip", "-gp", "bench.zip", "--json", "--format", "xlsx,csv,html,drift"}}) {
            const auto [status, output] = runCli(workspace.path(""), arguments);
            QVERIFY2(status == 1 && !output.contains(u"PRIVATE"), qPrintable(output));
        }
        int fileCount = 0;
        for (const auto &entry : std::filesystem::directory_iterator(workspace.path("output"))) {
            ++fileCount;
            std::string text;
            if (entry.path().extension() == ".drift") {
                const ComparisonPtr saved = compareDirectories(entry.path(), {});
                for (std::size_t index = 0; index < saved->target().strings.size(); ++index)
                    text += saved->target().strings[StringId(index)];
            } else {
                text = readReportText(entry.path());
            }
            QVERIFY2(text.contains("HCCL_ALGO") && !text.contains("PRIVATE"), entry.path().c_str());
        }
        QCOMPARE(fileCount, 5);
        QVERIFY(readReportText(workspace.path("output/result.xlsx")).contains("pass_check"));

        workspace.write("target.zip", makeArchive({{"env", "{\"HF_TOKEN\": \"PRIVATE1"}}));
        const QString refusal = summarizePaths(target, target);
        QVERIFY2(refusal.contains(u"target.zip/env: Invalid JSON") && !refusal.contains(u"PRIVATE"),
                 qPrintable(refusal));
    }

    void refusesOtherInputs()
    {
        const Workspace workspace;
        const std::string archive = workspace.write("a.zip", makeArchive({}));
        VERIFY_TEXT_CONTAINS(summarizePaths(archive, workspace.write("b.pt", makeStateDict(makeDecoderWeights()))),
                             "only be compared with another configuration");
        VERIFY_TEXT_CONTAINS(summarizePaths(archive, workspace.write("b.zip", makeZip({{"notes", "x"}}, true))),
                             "b.zip: This is an archive: extract it first");
        VERIFY_TEXT_CONTAINS(summarizePaths(archive, workspace.write("b.zip", makeArchive({}).substr(0, 300))),
                             "b.zip: File is truncated");
        VERIFY_TEXT_CONTAINS(summarizePaths(archive, {}), "inconclusive: ");
        QCOMPARE(runCli(workspace.path(""), {"config_check", "-c", "a.zip"}).first, 2);
    }
};

DRIFTSCOPE_TEST(ConfigurationTest)
#include "ConfigurationTest.moc"
