// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

/// Returns the next state, whose first tensor is the output, from the projections of the input and of that tensor.
using RecurrentCell = Tensors (*)(const Tensor &inputGates, const Tensor &hiddenGates, const Tensors &state);

Tensors splitGates(const Tensor &gates, std::size_t count)
{
    return split(gates, -1, Sizes(count, gates.size(-1) / static_cast<std::int64_t>(count)));
}

Tensors advanceLstm(const Tensor &inputGates, const Tensor &hiddenGates, const Tensors &state)
{
    Call::require(state.size() == 2, "hx");
    const Tensors gates = splitGates(inputGates + hiddenGates, 4);
    const Tensor cell = sigmoid(gates[1]) * state[1] + sigmoid(gates[0]) * tanh(gates[2]);
    return {sigmoid(gates[3]) * tanh(cell), cell};
}

Tensors advanceGru(const Tensor &inputGates, const Tensor &hiddenGates, const Tensors &state)
{
    Call::require(state.size() == 1, "hx");
    const Tensors inputs = splitGates(inputGates, 3), hidden = splitGates(hiddenGates, 3);
    const Tensor candidate = tanh(inputs[2] + sigmoid(inputs[0] + hidden[0]) * hidden[2]);
    return {candidate + sigmoid(inputs[1] + hidden[1]) * (state[0] - candidate)};
}

Tensors rejectGradients(Tensors outputs)
{
    std::transform(outputs.begin(), outputs.end(), outputs.begin(), rejectGradient);
    return outputs;
}

Tensors computeRecurrentCell(Call &call, RecurrentCell cell)
{
    const Tensors state = call.getTensors("hx");
    Call::require(!state.empty(), "hx");
    return rejectGradients(cell(applyLinear(call.getInput(), call.getTensor("w_ih"), call.getTensor("b_ih", {})),
                                applyLinear(state[0], call.getTensor("w_hh"), call.getTensor("b_hh", {})), state));
}

/// Runs one direction of one layer. @p parameters are two weights, and optionally two biases.
Tensor scanSequence(const Tensor &input, std::span<const Tensor> parameters, RecurrentCell cell, Tensors &state)
{
    const bool hasBiases = parameters.size() == 4;
    const Tensor inputGates = applyLinear(input, parameters[0], hasBiases ? parameters[2] : Tensor());
    Tensors outputs;
    for (std::int64_t step = 0; step < input.size(0); ++step) {
        state = cell(select(inputGates, 0, step),
                     applyLinear(state[0], parameters[1], hasBiases ? parameters[3] : Tensor()), state);
        outputs.push_back(state[0]);
    }
    return stack(outputs, 0);
}

Tensors computeRecurrentLayers(Call &call, RecurrentCell cell)
{
    const Tensors initialState = call.getTensors("hx"), parameters = call.getTensors("params");
    const std::int64_t layerCount = call.getInteger("num_layers"),
                       directionCount = call.getBoolean("bidirectional") ? 2 : 1;
    const std::int64_t parameterCount = call.getBoolean("has_biases") ? 4 : 2;
    const bool isTraining = call.getBoolean("train"), isBatchFirst = call.getBoolean("batch_first");
    Call::require(call.getNumber("dropout", 0) == 0 || !isTraining || layerCount == 1, "dropout");
    Call::require(!initialState.empty() && std::ssize(parameters) == layerCount * directionCount * parameterCount,
                  "params");
    Tensor sequence = isBatchFirst ? transpose(call.getInput(), 0, 1) : call.getInput();
    requireShape(sequence.size(0) <= (1 << 14), sequence.shape());
    std::vector<Tensors> finalStates(initialState.size());
    for (std::int64_t layer = 0; layer < layerCount; ++layer) {
        Tensors directions;
        for (std::int64_t direction = 0; direction < directionCount; ++direction) {
            const std::int64_t index = layer * directionCount + direction;
            Tensors state;
            for (const Tensor &states : initialState)
                state.push_back(select(states, 0, index));
            const Tensor outputs
                = scanSequence(direction == 0 ? sequence : flip(sequence, 0),
                               std::span(parameters).subspan(index * parameterCount, parameterCount), cell, state);
            directions.push_back(direction == 0 ? outputs : flip(outputs, 0));
            for (std::size_t part = 0; part < state.size(); ++part)
                finalStates[part].push_back(state[part]);
        }
        sequence = concatenate(directions, -1);
    }
    Tensors results{isBatchFirst ? transpose(sequence, 0, 1) : sequence};
    for (const Tensors &states : finalStates)
        results.push_back(stack(states, 0));
    return rejectGradients(results);
}

} // namespace

void addRecurrentFunctions(FunctionTable &table)
{
    table.add("lstm_cell", [](Call &call) { return computeRecurrentCell(call, advanceLstm); });
    table.add("gru_cell", [](Call &call) { return computeRecurrentCell(call, advanceGru); });
    table.add("lstm", [](Call &call) { return computeRecurrentLayers(call, advanceLstm); });
    table.add("gru", [](Call &call) { return computeRecurrentLayers(call, advanceGru); });
}

} // namespace driftscope::reference
