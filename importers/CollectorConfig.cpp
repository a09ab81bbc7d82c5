// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/CollectorConfig.h"

#include "base/InputFile.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <system_error>

namespace driftscope {
namespace {

nlohmann::json parseCollectorConfig(const std::string &file)
{
    constexpr std::size_t maxFileBytes = 16 << 20;
    constexpr int maxDepth = 32;
    const InputFile input(file);
    if (input.size() > maxFileBytes)
        throw Error(file, TranslatableMessage::tr("File is larger than the limit of %1 bytes.").arg(maxFileBytes));
    std::string text(input.size(), '\0');
    text.resize(input.read(0, text.data(), text.size()));
    const auto limitDepth = [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json &) {
        if (depth > maxDepth)
            throw Error(file,
                        TranslatableMessage::tr("A value is nested deeper than the limit of %1 levels.").arg(maxDepth));
        return true;
    };
    nlohmann::json config = nlohmann::json::parse(text, limitDepth, false);
    if (!config.is_object() || !config.contains("task") || !config["task"].is_string())
        throw Error(file, TranslatableMessage::tr("Expected msprobe's config.json: a JSON object with a \"task\"."));
    return config;
}

bool writesInto(const std::string &file, const std::filesystem::path &root)
{
    try {
        const nlohmann::json dumpPath = parseCollectorConfig(file).value("dump_path", nlohmann::json());
        return dumpPath.is_string()
            && (std::filesystem::path(dumpPath.get<std::string>()) / "").lexically_normal().parent_path().filename()
            == root.filename();
    } catch (const Error &) {
        return false; // Models have a config.json too.
    }
}

} // namespace

std::string readInheritedDumpOptions(const std::string &file)
{
    const nlohmann::json config = parseCollectorConfig(file);
    const nlohmann::json task = config.value(config["task"].get<std::string>(), nlohmann::json::object());
    nlohmann::json options = nlohmann::json::object();
    for (const char *key : {"slice", "request_id", "custom_api"}) {
        if (task.contains(key))
            options[key] = task[key];
    }
    return options.dump();
}

std::string findCollectorConfig(const DumpSource &source)
{
    const std::filesystem::path root = std::filesystem::path(source.file).parent_path().parent_path().parent_path();
    for (const std::filesystem::path &directory : {root, root.parent_path(), root.parent_path().parent_path()}) {
        std::error_code ignored;
        const std::filesystem::path file = directory / "config.json";
        if (std::filesystem::is_regular_file(file, ignored) && writesInto(file, root))
            return file;
    }
    return {};
}

} // namespace driftscope
