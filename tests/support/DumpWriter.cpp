// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/DumpWriter.h"

#include "model/Shape.h"
#include "tests/support/DumpFiles.h"

#include <QFloat16>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>

namespace driftscope::test {
namespace {

std::string plainJson(const char *type, const std::string &value)
{
    return R"({"type": )" + jsonString(type) + R"(, "value": )" + value + '}';
}

double roundedToDType(double value, DType dtype)
{
    const auto single = static_cast<float>(value);
    const auto bits = std::bit_cast<std::uint32_t>(single);
    switch (dtype) {
    case DType::Bool:
        return value != 0 ? 1 : 0;
    case DType::Float64:
        return value;
    case DType::Float32:
        return single;
    case DType::Float16:
        return static_cast<float>(qfloat16(single));
    case DType::BFloat16:
        return std::isnan(value) ? value : std::bit_cast<float>((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
    default:
        if (isInexact(dtype))
            throw std::invalid_argument("Use summarized() for this dtype.");
        return std::round(value);
    }
}

TensorStatistics statisticsOfValues(const std::vector<double> &values, DType dtype)
{
    if (values.empty())
        return {};
    if (std::any_of(values.begin(), values.end(), [](double value) { return std::isnan(value); }))
        return {NAN, NAN, NAN, NAN};
    const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
    if (!isInexact(dtype))
        return {*greatest, *least};
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    return {*greatest, *least, roundedToDType(sum / static_cast<double>(values.size()), dtype),
            roundedToDType(std::sqrt(squares), dtype)};
}

} // namespace

Item::Item(bool flag)
    : json(plainJson("bool", flag ? "true" : "false"))
{
}

Item::Item(int number)
    : json(plainJson("int", std::to_string(number)))
{
}

Item::Item(double number)
    : json(plainJson("float", jsonNumber(number)))
{
}

Item::Item(const char *text)
    : json(plainJson("str", jsonString(text)))
{
}

Item Item::requiringGrad(bool flag) const
{
    Item copy = *this;
    copy.requiresGrad = flag;
    return copy;
}

Item tensor(Dimensions shape, std::vector<double> values, DType dtype)
{
    if (makeShape(shape).elementCount != std::ssize(values))
        throw std::invalid_argument("The values do not fill the shape.");
    for (double &value : values)
        value = roundedToDType(value, dtype);
    Item item = summarized(std::move(shape), statisticsOfValues(values, dtype), dtype);
    item.values = std::move(values);
    return item;
}

Item randomTensor(const Dimensions &shape, unsigned seed, DType dtype)
{
    std::mt19937 generator(seed);
    std::normal_distribution<double> normal;
    std::vector<double> values(makeShape(shape).elementCount);
    std::generate(values.begin(), values.end(), [&] { return normal(generator); });
    return tensor(shape, std::move(values), dtype);
}

Item summarized(Dimensions shape, TensorStatistics statistics, DType dtype)
{
    Item item;
    item.shape = std::move(shape);
    item.dtype = dtype;
    item.statistics = statistics;
    item.requiresGrad = isInexact(dtype);
    return item;
}

Item getList(std::vector<Item> elements)
{
    Item item;
    item.elements = std::move(elements);
    return item;
}

Item processGroup(const Dimensions &ranks)
{
    const std::string text = makeShape(ranks).text;
    return rawJson(R"({"type": "torch.ProcessGroup", "group_ranks": )" + text + R"(, "group_id": )"
                   + jsonString(crc32Text(text)) + '}');
}

Item rawJson(std::string json)
{
    Item item;
    item.json = std::move(json);
    return item;
}

Call &Call::in(std::vector<Item> inputs)
{
    m_inputs = std::move(inputs);
    return *this;
}

Call &Call::keyword(std::string name, Item value)
{
    m_keywords.emplace_back(std::move(name), std::move(value));
    return *this;
}

Call &Call::parameter(std::string name, Item value)
{
    m_parameters.emplace_back(std::move(name), std::move(value));
    return *this;
}

Call &Call::out(std::vector<Item> outputs)
{
    m_outputs = std::move(outputs);
    return *this;
}

Call &Call::at(const std::string &file, int line, const std::string &code, const std::string &function)
{
    m_frames.push_back(
        jsonString("File " + file + ", line " + std::to_string(line) + ", in " + function + ", \n " + code));
    return *this;
}

Call &Call::field(std::string name, std::string json)
{
    m_fields.emplace_back(std::move(name), std::move(json));
    return *this;
}

Call &Call::under(std::string parent)
{
    m_parent = std::move(parent);
    return *this;
}

Call &Call::inMicroStep(int step)
{
    m_microStep = step;
    return *this;
}

Call &Call::withoutRecord()
{
    m_hasRecord = false;
    return *this;
}

DumpWriter::DumpWriter(DumpOptions options)
    : m_options(std::move(options))
{
}

Call &DumpWriter::api(const std::string &name)
{
    start(name, name + '.' + nextNumber(name) + ".forward", Call::Form::Forward);
    return leave();
}

Call &DumpWriter::enter(const std::string &path, const std::string &className)
{
    const std::string stem = (m_options.framework == "mindspore" ? "Cell." : "Module.") + path + '.' + className;
    return start(stem, stem + ".forward." + nextNumber(stem), Call::Form::Forward);
}

Call &DumpWriter::enterBackward(const Call &forward)
{
    std::string name = forward.m_name;
    name.replace(name.rfind("forward"), std::string_view("forward").size(), "backward");
    return start(forward.m_stem, name, Call::Form::Backward);
}

Call &DumpWriter::leave()
{
    if (m_open.empty())
        throw std::logic_error("No module is open.");
    Call &call = *m_open.back();
    m_open.pop_back();
    m_finished.push_back(&call);
    return call;
}

Call &DumpWriter::module(const std::string &path, const std::string &className)
{
    enter(path, className);
    return leave();
}

Call &DumpWriter::backward(const Call &forward)
{
    enterBackward(forward);
    return leave();
}

Call &DumpWriter::gradient(const Call &module)
{
    const std::string name = module.m_stem + ".parameters_grad.";
    start(module.m_stem, name + nextNumber(name), Call::Form::Gradient);
    return leave();
}

std::string DumpWriter::write(const std::string &directory) const
{
    if (!m_open.empty())
        throw std::logic_error("A module is still open.");
    const DumpFiles files(m_options, directory);
    files.writeRecords(m_finished);
    files.writeParents(m_calls);
    files.writeStacks(m_calls);
    return directory + "/dump.json";
}

Call &DumpWriter::start(const std::string &stem, std::string name, Call::Form form)
{
    Call &call = m_calls.emplace_back();
    call.m_stem = stem;
    call.m_name = std::move(name);
    call.m_form = form;
    if (!m_open.empty())
        call.m_parent = m_open.back()->m_name;
    m_open.push_back(&call);
    return call;
}

std::string DumpWriter::nextNumber(const std::string &counter)
{
    return std::to_string(m_counters[counter]++);
}

} // namespace driftscope::test
