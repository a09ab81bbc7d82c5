// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/OperatorNames.h"

namespace driftscope {
namespace {

std::string buildPairingKey(const ResolvedOperator &resolved, std::string_view operation)
{
    if (!resolved || resolved.isGenericModule) {
        if (resolved.prefix == "Primitive") // The attribute that holds the primitive is the first segment.
            operation.remove_prefix(operation.rfind('.') + 1);
        return foldOperatorName(operation);
    }
    std::string key = foldOperatorName(resolved.definition->family);
    if (resolved.isReversed && !resolved.hasFlag(OperatorFlag::Commutative))
        key += " reversed";
    if (resolved.isForeach)
        key += " foreach";
    return key;
}

} // namespace

std::string foldOperatorName(std::string_view name)
{
    std::string folded;
    for (const char letter : name) {
        if (letter != '_')
            folded += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return folded;
}

std::string getPairingKey(std::string_view prefix, std::string_view operation)
{
    return buildPairingKey(resolveOperator(prefix, operation), operation);
}

std::string getPairingKey(const Dump &dump, NodeId node)
{
    const StringId operation = dump.nodes[node].operation;
    return buildPairingKey(resolveOperator(dump, node), operation ? dump.strings[operation] : dump.getName(node));
}

} // namespace driftscope
