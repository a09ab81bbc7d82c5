// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/DumpFiles.h"

#include "model/Shape.h"
#include "tests/support/Files.h"

#include <QFloat16>

#include <nlohmann/json.hpp>
#include <zlib.h>

#include <cmath>
#include <cstdio>

namespace driftscope::test {
namespace {

using JsonLines = std::vector<std::string>;

std::string jsonBlock(std::string_view brackets, const JsonLines &lines, std::size_t depth)
{
    std::string text(1, brackets.front());
    for (const std::string &line : lines)
        text.append(text.size() > 1 ? ",\n" : "\n").append(depth + 1, ' ').append(line);
    if (!lines.empty())
        text.append(1, '\n').append(depth, ' ');
    return text + brackets.back();
}

std::string jsonMember(const std::string &key, const std::string &value)
{
    return jsonString(key) + ": " + value;
}

std::string statisticJson(std::optional<double> number, DType dtype)
{
    if (!number)
        return "null";
    if (dtype == DType::Bool)
        return *number != 0 ? "true" : "false";
    return isInexact(dtype) ? jsonNumber(*number) : std::to_string(std::llround(*number));
}

std::string mindSporeDTypeName(DType dtype)
{
    std::string name(getTraits(dtype).name);
    const bool hasTwoCapitals = name.starts_with("bf") || name.starts_with("ui");
    std::transform(name.begin(), name.begin() + (hasTwoCapitals ? 2 : 1), name.begin(), ::toupper);
    return name;
}

std::size_t storedWidth(DType dtype)
{
    return dtype == DType::BFloat16 ? sizeof(float) : getTraits(dtype).bytes;
}

std::string elementBytes(const Item &tensor)
{
    const std::size_t width = storedWidth(tensor.dtype);
    std::string bytes;
    const auto append = [&](auto element) { bytes.append(reinterpret_cast<const char *>(&element), width); };
    for (const double value : *tensor.values) {
        if (!isInexact(tensor.dtype))
            append(std::llround(value));
        else if (width == sizeof(double))
            append(value);
        else if (width == sizeof(float))
            append(static_cast<float>(value));
        else
            append(qfloat16(static_cast<float>(value)));
    }
    return bytes;
}

} // namespace

std::string jsonNumber(double number)
{
    if (std::isnan(number))
        return "NaN";
    if (std::isinf(number))
        return number > 0 ? "Infinity" : "-Infinity";
    return nlohmann::json(number).dump();
}

std::string jsonString(const std::string &text)
{
    const bool isPlain
        = std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    return isPlain ? '"' + text + '"' : nlohmann::json(text).dump(-1, ' ', true);
}

std::string crc32Text(std::string_view bytes)
{
    std::array<char, 17> digits = {};
    std::snprintf(digits.data(), digits.size(), "%08lx",
                  crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size()));
    return digits.data();
}

std::string npyBytes(const Item &tensor)
{
    const char letter = isInexact(tensor.dtype) ? 'f' : getTraits(tensor.dtype).name.front();
    const std::size_t width = storedWidth(tensor.dtype);
    std::string header = std::string("{'descr': '") + (width == 1 ? '|' : '<') + letter + std::to_string(width)
        + "', 'fortran_order': False, 'shape': (";
    for (const std::int64_t length : *tensor.shape)
        header += std::to_string(length) + ", ";
    header += "), }";
    header.append(63 - (header.size() + 10) % 64, ' ').append(1, '\n');
    return std::string("\x93NUMPY\x01\0", 8) + char(header.size() % 256) + char(header.size() / 256) + header
        + elementBytes(tensor);
}

DumpFiles::DumpFiles(DumpOptions options, std::string directory)
    : m_options(std::move(options))
    , m_directory(std::move(directory))
{
}

bool DumpFiles::isDumped(const Call &call) const
{
    const bool isApi = call.m_name.ends_with("ward");
    return m_options.level != (isApi ? "L0" : "L1");
}

void DumpFiles::writeRecords(const std::vector<const Call *> &finished) const
{
    JsonLines records;
    for (const Call *call : finished) {
        if (call->m_hasRecord && isDumped(*call) && m_options.task != "structure")
            records.push_back(jsonMember(call->m_name, recordJson(*call)));
    }
    JsonLines lines
        = {jsonMember("task", jsonString(m_options.task)), jsonMember("level", jsonString(m_options.level))};
    if (!m_options.framework.empty())
        lines.push_back(jsonMember("framework", jsonString(m_options.framework)));
    lines.push_back(jsonMember("dump_data_dir", "null"));
    lines.push_back(jsonMember("data", jsonBlock("{}", records, 1)));
    writeFile(m_directory + "/dump.json", jsonBlock("{}", lines, 0));
}

void DumpFiles::writeParents(const std::deque<Call> &started) const
{
    JsonLines lines;
    for (const Call &call : started) {
        if (m_options.level == "L1" || !isDumped(call) || call.m_form == Call::Form::Gradient)
            continue;
        std::string parent = call.m_parent.empty() ? "null" : jsonString(call.m_parent);
        if (call.m_microStep)
            parent = jsonBlock("[]", {parent, std::to_string(*call.m_microStep)}, 1);
        lines.push_back(jsonMember(call.m_name, parent));
    }
    writeFile(m_directory + "/construct.json", jsonBlock("{}", lines, 0));
}

void DumpFiles::writeStacks(const std::deque<Call> &started) const
{
    std::map<JsonLines, JsonLines> namesByStack;
    for (const Call &call : started) {
        if (!call.m_frames.empty() && isDumped(call))
            namesByStack[call.m_frames].push_back(jsonString(call.m_name));
    }
    JsonLines lines;
    for (const auto &[frames, names] : namesByStack) {
        lines.push_back(jsonMember(std::to_string(lines.size()),
                                   jsonBlock("[]", {jsonBlock("[]", names, 2), jsonBlock("[]", frames, 2)}, 1)));
    }
    writeFile(m_directory + "/stack.json", jsonBlock("{}", lines, 0));
}

std::string DumpFiles::recordJson(const Call &call) const
{
    const auto namedJson = [&](const Call::Named &items, const char *role) {
        JsonLines members;
        for (const auto &[name, item] : items)
            members.push_back(jsonMember(name, itemJson(item, call.m_name + role + name, 4)));
        return jsonBlock("{}", members, 3);
    };
    JsonLines lines;
    if (call.m_form == Call::Form::Gradient) {
        for (const auto &[name, item] : call.m_parameters)
            lines.push_back(jsonMember(name, jsonBlock("[]", {itemJson(item, call.m_name + '.' + name, 4)}, 3)));
    } else {
        const bool isForward = call.m_form == Call::Form::Forward;
        lines.push_back(jsonMember(isForward ? "input_args" : "input",
                                   itemJson(getList(call.m_inputs), call.m_name + ".input", 3)));
        if (isForward)
            lines.push_back(jsonMember("input_kwargs", namedJson(call.m_keywords, ".kwargs.")));
        lines.push_back(jsonMember("output", itemJson(getList(call.m_outputs), call.m_name + ".output", 3)));
        if (!call.m_parameters.empty())
            lines.push_back(jsonMember("parameters", namedJson(call.m_parameters, ".parameters.")));
    }
    for (const auto &[name, json] : call.m_fields)
        lines.push_back(jsonMember(name, json));
    return jsonBlock("{}", lines, 2);
}

std::string DumpFiles::itemJson(const Item &item, const std::string &name, std::size_t depth) const
{
    if (!item.elements)
        return item.shape ? tensorJson(item, name, depth) : item.json;
    JsonLines lines;
    for (const Item &element : *item.elements)
        lines.push_back(itemJson(element, name + '.' + std::to_string(lines.size()), depth + 1));
    return jsonBlock("[]", lines, depth);
}

std::string DumpFiles::tensorJson(const Item &item, const std::string &name, std::size_t depth) const
{
    const bool isMindSpore = m_options.framework == "mindspore";
    const std::string dtype
        = isMindSpore ? mindSporeDTypeName(item.dtype) : "torch." + std::string(getTraits(item.dtype).name);
    JsonLines lines = {
        jsonMember("type", jsonString(isMindSpore ? "mindspore.Tensor" : "torch.Tensor")),
        jsonMember("dtype", jsonString(dtype)),
        jsonMember("shape", makeShape(*item.shape).text),
        jsonMember("Max", statisticJson(item.statistics.max, item.dtype)),
        jsonMember("Min", statisticJson(item.statistics.min, item.dtype)),
        jsonMember("Mean", statisticJson(item.statistics.mean, DType::Float64)),
        jsonMember("Norm", statisticJson(item.statistics.norm, DType::Float64)),
    };
    if (!isMindSpore)
        lines.push_back(jsonMember("requires_grad", item.requiresGrad ? "true" : "false"));
    if (item.values && m_options.checksums)
        lines.push_back(jsonMember("md5", jsonString(crc32Text(elementBytes(item)))));
    if (item.values && !item.values->empty() && m_options.task == "tensor") {
        lines.push_back(jsonMember("data_name", jsonString(name + ".npy")));
        writeFile(m_directory + "/dump_tensor_data/" + name + ".npy", npyBytes(item));
    }
    return jsonBlock("{}", lines, depth);
}

} // namespace driftscope::test
