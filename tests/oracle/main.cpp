// SPDX-License-Identifier: GPL-3.0-or-later

// Serves the reference functions to check_reference.py: one JSON request and one JSON response per line.

#include "compare/reference/functions/ReferenceFunction.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cstring>
#include <iostream>
#include <string>

using namespace driftscope::reference;
using namespace Qt::StringLiterals;

namespace {

std::vector<double> decodeNumbers(const QJsonValue &json)
{
    const QByteArray bytes = QByteArray::fromBase64(json.toString().toLatin1());
    std::vector<double> numbers(bytes.size() / sizeof(double));
    if (!numbers.empty())
        std::memcpy(numbers.data(), bytes.constData(), numbers.size() * sizeof(double));
    return numbers;
}

QString encodeElements(const Tensor &tensor)
{
    const std::span<const std::byte> bytes = std::as_bytes(tensor.getElements());
    return QString::fromLatin1(QByteArray(reinterpret_cast<const char *>(bytes.data()), std::ssize(bytes)).toBase64());
}

Tensor decodeTensor(const QJsonValue &json)
{
    if (json.isNull())
        return {};
    Sizes shape;
    for (const QJsonValueConstRef size : json[u"shape"].toArray())
        shape.push_back(size.toInteger());
    return Tensor::fromElements(shape, decodeNumbers(json[u"elements"]),
                                driftscope::parseDType(json[u"dtype"].toString().toStdString()));
}

Tensors decodeTensors(const QJsonValue &json)
{
    Tensors tensors;
    for (const QJsonValueConstRef item : json.toArray())
        tensors.push_back(decodeTensor(item));
    return tensors;
}

Argument decodeArgument(const QJsonValue &json)
{
    Argument argument{.kind = static_cast<ArgumentKind>(json[u"kind"].toInt()),
                      .text = json[u"text"].toString().toStdString()};
    if (argument.kind == ArgumentKind::Tensor)
        return Argument::fromTensor(decodeTensor(json), json[u"requires_gradient"].toBool());
    for (const double number : decodeNumbers(json[u"elements"]))
        argument.number = number;
    for (const QJsonValueConstRef item : json[u"items"].toArray())
        argument.items.push_back(decodeArgument(item));
    return argument;
}

QJsonObject encodeTensor(const ArgumentTensor &named)
{
    const Tensor &tensor = named.tensor;
    if (!tensor.isDefined())
        return {};
    QJsonArray shape;
    for (const qint64 size : tensor.shape())
        shape.append(size);
    return {{u"name"_s, QString::fromStdString(named.argumentName)},
            {u"item_index"_s, static_cast<qint64>(named.itemIndex)},
            {u"shape"_s, shape},
            {u"dtype"_s, QString::fromStdString(std::string(getTraits(tensor.dtype()).name))},
            {u"elements"_s, encodeElements(tensor)},
            {u"error_scale"_s, encodeElements(tensor.computeErrorScale())},
            {u"is_exact"_s, tensor.isExact()},
            {u"reduction_length"_s, static_cast<qint64>(tensor.reductionLength())}};
}

QJsonArray encodeTensors(const std::vector<ArgumentTensor> &tensors)
{
    QJsonArray array;
    for (const ArgumentTensor &tensor : tensors)
        array.append(encodeTensor(tensor));
    return array;
}

QJsonObject evaluateRequest(const QJsonObject &request)
{
    const ReferenceFunction *function = findReferenceFunction(request[u"function"].toString().toStdString());
    if (function == nullptr)
        return {{u"error"_s, u"no such reference function"_s}};
    Arguments arguments;
    for (const QJsonValue argument : request[u"arguments"].toArray())
        arguments.push_back({argument[u"name"].toString().toStdString(), decodeArgument(argument)});
    const auto result = evaluateFunction(
        *function, arguments, {true, request[u"is_foreach"].toBool(), decodeTensors(request[u"recorded_outputs"])});
    if (!result)
        return {{u"error"_s, result.error().toQString()}};
    QJsonArray outputs;
    for (const Tensor &output : result->outputs)
        outputs.append(encodeTensor({.tensor = output}));
    const Partition partition = findPartition(*function, arguments);
    QJsonArray partitionedNames;
    for (const std::string &name : partition.argumentNames)
        partitionedNames.append(QString::fromStdString(name));
    QJsonObject response{{u"outputs"_s, outputs},
                         {u"written"_s, encodeTensors(result->writtenArguments)},
                         {u"partition_axis_count"_s, partition.axisCount},
                         {u"partitioned_names"_s, partitionedNames}};
    for (const GradientScope scope : {GradientScope::WholeCall, GradientScope::LastStep}) {
        const auto gradients = computeGradients(*result, decodeTensors(request[u"output_gradients"]), scope);
        if (!gradients)
            return {{u"error"_s, gradients.error().toQString()}};
        response[scope == GradientScope::WholeCall ? u"gradients"_s : u"last_step"_s] = encodeTensors(*gradients);
    }
    return response;
}

} // namespace

int main()
{
    QJsonArray names;
    for (const ReferenceFunction &function : listReferenceFunctions())
        names.append(QString::fromStdString(std::string(function.name)));
    std::cout << QJsonDocument(names).toJson(QJsonDocument::Compact).constData() << '\n';
    // Reading from std::cin flushes std::cout.
    for (std::string line; std::getline(std::cin, line);) {
        const QJsonObject response = evaluateRequest(QJsonDocument::fromJson(QByteArray::fromStdString(line)).object());
        std::cout << QJsonDocument(response).toJson(QJsonDocument::Compact).constData() << '\n';
    }
}
