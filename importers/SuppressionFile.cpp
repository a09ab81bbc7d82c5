// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/SuppressionFile.h"

#include "importers/mapping/YamlFile.h"

#include <QByteArray>

namespace driftscope {
namespace {

double parseAcceptedError(const YamlValue &value, const std::string &file)
{
    bool isValid = false;
    const double error = QByteArray::fromStdString(value.text == ".inf" ? "inf" : value.text).toDouble(&isValid);
    if (!isValid || !(error >= 0))
        throw makeErrorAtLine(
            file, value.line,
            TranslatableMessage::tr("Invalid error \"%1\": expected a relative error of at least 0, such as 0.02.")
                .arg(value.text));
    return error;
}

/// An entry is a map with "key" and "error" or, as in format 1, a key alone.
void readEntry(const YamlValue &entry, const std::string &file, Suppressions &suppressions)
{
    const YamlValue *key = entry.kind == YamlValue::Kind::Map ? entry.find("key") : &entry;
    const YamlValue *error = entry.find("error");
    if (!key || key->kind != YamlValue::Kind::Scalar || (key != &entry && !error))
        throw makeErrorAtLine(file, entry.line,
                              TranslatableMessage::tr("Expected an entry with \"key\" and \"error\"."));
    suppressions[key->text] = error ? parseAcceptedError(*error, file) : defaultAcceptedError;
}

} // namespace

Suppressions readSuppressionFile(const std::string &file)
{
    Suppressions suppressions;
    for (const YamlValue &document : readYamlFile(file)) {
        if (document.kind == YamlValue::Kind::Null)
            continue;
        const YamlValue *format = document.find("format");
        if (format && format->text != "1" && format->text != std::to_string(suppressionFileFormat)) {
            throw makeErrorAtLine(
                file, format->line,
                TranslatableMessage::tr("The file has format \"%1\", and this version of Driftscope reads format %2.")
                    .arg(format->text)
                    .arg(suppressionFileFormat));
        }
        const YamlValue *entries = document.find("benign");
        if (!entries)
            throw makeErrorAtLine(file, document.line,
                                  TranslatableMessage::tr("The file has no list under \"%1\".").arg("benign"));
        if (entries->kind == YamlValue::Kind::List) {
            for (const YamlValue &entry : entries->items)
                readEntry(entry, file, suppressions);
        } else if (entries->kind != YamlValue::Kind::Null) {
            readEntry(*entries, file, suppressions);
        }
    }
    return suppressions;
}

} // namespace driftscope
