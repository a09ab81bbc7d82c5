// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/RecordedParameters.h"

#include "model/InputKind.h"
#include "model/NamedValues.h"

#include <set>

namespace driftscope {
namespace {

/// The value @p id of @p trace, with any shards that it is derived from copied into @p parameters.
Value copyParameter(const Dump &trace, ValueId id, Dump &parameters)
{
    Value value = trace.values[id];
    if (value.derivation) {
        Derivation derivation = trace.derivations[value.derivation];
        for (ValueId &part : derivation.parts) {
            Value shard = copyParameter(trace, part, parameters);
            shard.role = ValueRole::Result;
            shard.slot = {};
            part = parameters.values.add(shard);
        }
        value.derivation = parameters.derivations.add(std::move(derivation));
    }
    return value;
}

} // namespace

Dump extractParameters(const Dump &trace)
{
    Dump parameters;
    parameters.sources = trace.sources;
    parameters.framework = trace.framework;
    parameters.mode = trace.mode;
    parameters.task = trace.task;
    parameters.level = parametersLevel;
    parameters.strings = trace.strings;
    parameters.shapes = trace.shapes;
    parameters.diagnostics = trace.diagnostics;

    std::vector<NamedValue> values;
    std::set<std::string> names;
    for (const Node &node : trace.nodes) {
        if (node.kind != NodeKind::Module || node.direction != Direction::Forward)
            continue;
        for (const ValueId id : node.values) {
            const Value &value = trace.values[id];
            if (value.role != ValueRole::Parameter || !value.isTensor())
                continue;
            std::string name(trace.strings[node.path]);
            name.append(name.empty() ? "" : ".").append(trace.strings[value.slot]);
            if (names.insert(name).second)
                values.push_back({std::move(name), copyParameter(trace, id, parameters)});
        }
    }
    if (values.empty()) {
        throw Error(trace.sources.front().file,
                    TranslatableMessage::tr("The dump records no module parameters to compare with the checkpoint. "
                                            "Dump with msprobe at level L0 or mix."));
    }
    buildNameTree(parameters, std::move(values));
    return parameters;
}

} // namespace driftscope
