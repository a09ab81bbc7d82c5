// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/RankTableFile.h"

#include "importers/mapping/YamlFile.h"

namespace driftscope {

RankTableRequest readRankTableFile(const std::string &file)
{
    RankTableRequest request = {file, {}, {}};
    for (const YamlValue &document : readYamlFile(file)) {
        for (const YamlValue &entry : document.items) {
            if (entry.key != "api" && entry.key != "compare_index")
                throw makeErrorAtLine(
                    file, entry.line,
                    TranslatableMessage::tr("Only the keys \"api\" and \"compare_index\" are allowed here."));
            std::vector<std::string> &list = entry.key == "api" ? request.apis : request.metrics;
            for (std::string &text : getTexts(entry, file))
                list.push_back(std::move(text));
        }
    }
    if (request.apis.empty())
        throw Error(file, TranslatableMessage::tr("The file has no list under \"%1\".").arg("api"));
    return request;
}

} // namespace driftscope
