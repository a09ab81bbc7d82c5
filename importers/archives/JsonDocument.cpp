// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/archives/JsonDocument.h"

#include <QJsonDocument>

namespace driftscope {
namespace {

QByteArray quoteNonFiniteNumbers(std::string_view json)
{
    QByteArray quoted;
    std::size_t copiedCount = 0;
    bool isInString = false;
    for (std::size_t index = 0; index < json.size(); ++index) {
        const char letter = json[index];
        if (isInString && letter == '\\') {
            ++index;
        } else if (letter == '"') {
            isInString = !isInString;
        } else if (!isInString && (letter == 'N' || letter == 'I' || letter == '-')) {
            for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
                if (index >= copiedCount && json.substr(index).starts_with(word)) {
                    quoted.append(json.substr(copiedCount, index - copiedCount)).append('"').append(word).append('"');
                    copiedCount = index + word.size();
                }
            }
        }
    }
    return quoted.append(json.substr(copiedCount));
}

} // namespace

QJsonObject readJsonObject(const FileBytes &file, std::uint64_t maxSize)
{
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(quoteNonFiniteNumbers(file.readAll(maxSize)), &error);
    if (error.error != QJsonParseError::NoError)
        file.fail(TranslatableMessage::tr("Invalid JSON at byte %1: %2.")
                      .arg(error.offset)
                      .arg(error.errorString().toStdString()));
    if (!document.isObject())
        file.fail(TranslatableMessage::tr("The JSON root is not an object."));
    return document.object();
}

} // namespace driftscope
