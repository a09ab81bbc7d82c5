// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"

#include "compare/reference/functions/ReferenceFunction.h"
#include "compare/reference/tensor/TensorData.h"

#include <algorithm>
#include <utility>

namespace driftscope::reference {
namespace {

std::vector<ReferenceFunction> collectFunctions()
{
    std::vector<ReferenceFunction> functions;
    for (const auto addFunctions : {
             addActivationFunctions,    addArithmeticFunctions,   addAttentionFunctions,    addCollectiveFunctions,
             addConvolutionFunctions,   addCreationFunctions,     addDropoutFunctions,      addIndexingFunctions,
             addInterpolationFunctions, addLossFunctions,         addMathematicalFunctions, addMovementFunctions,
             addNormalizationFunctions, addNpuAttentionFunctions, addNpuLayerFunctions,     addNpuQuantizationFunctions,
             addNpuRoutingFunctions,    addOptimizerFunctions,    addPoolingFunctions,      addProductFunctions,
             addRecurrentFunctions,     addReductionFunctions,    addSelectionFunctions,
         }) {
        FunctionTable table(functions);
        addFunctions(table);
    }
    std::sort(functions.begin(), functions.end(),
              [](const ReferenceFunction &first, const ReferenceFunction &second) { return first.name < second.name; });
    return functions;
}

} // namespace

std::span<const ReferenceFunction> listReferenceFunctions()
{
    static const std::vector<ReferenceFunction> functions = collectFunctions();
    return functions;
}

const ReferenceFunction *findReferenceFunction(std::string_view name)
{
    const std::span<const ReferenceFunction> functions = listReferenceFunctions();
    const auto function = std::partition_point(functions.begin(), functions.end(),
                                               [name](const ReferenceFunction &other) { return other.name < name; });
    return function != functions.end() && function->name == name ? &*function : nullptr;
}

FunctionTable::FunctionTable(std::vector<ReferenceFunction> &functions)
    : m_functions(functions)
{
}

void FunctionTable::setIndependence(Independence independence)
{
    m_independence = independence;
}

void FunctionTable::addFunction(std::string_view name, std::function<Tensors(Call &)> compute)
{
    m_functions.push_back({name, std::move(compute), m_independence});
}

void FunctionTable::add(std::string_view name, Tensor (*compute)(Call &))
{
    addFunction(name, [compute](Call &call) { return Tensors{compute(call)}; });
}

void FunctionTable::add(std::string_view name, Tensors (*compute)(Call &))
{
    addFunction(name, compute);
}

void FunctionTable::addAmbiguous(std::string_view name, Tensors (*compute)(Call &))
{
    addFunction(name, compute);
    m_functions.back().readsRecordedOutputs = true;
}

void FunctionTable::addUnary(std::string_view name, Tensor (*compute)(const Tensor &))
{
    addFunction(name, [compute](Call &call) { return Tensors{compute(call.getInput())}; });
}

void FunctionTable::addUnary(std::string_view name, double (*compute)(double), ResultKind kind,
                             UnaryDerivative derivative)
{
    addFunction(name, [=](Call &call) { return Tensors{mapElements(call.getInput(), compute, kind, derivative)}; });
}

void FunctionTable::addBinary(std::string_view name, Tensor (*compute)(const Tensor &, const Tensor &))
{
    addFunction(name, [compute](Call &call) {
        const Tensors operands = getPromotedOperands(call, {"input", "other"});
        return Tensors{compute(operands[0], operands[1])};
    });
}

void FunctionTable::addExactBinary(std::string_view name, Tensor (*compute)(const Tensor &, const Tensor &))
{
    addFunction(name, [compute](Call &call) {
        const Tensors operands = getCastOperands(call, {"input", "other"});
        return Tensors{compute(operands[0], operands[1])};
    });
}

Tensors getPromotedOperands(Call &call, std::initializer_list<std::string_view> names)
{
    Tensors operands;
    for (const std::string_view name : names)
        operands.push_back(call.getTensor(name));
    const DType dtype = promoteDTypes(operands);
    for (Tensor &operand : operands) {
        if (!isInexact(dtype) || operand.dtype() == dtype || operand.data().isNumber)
            continue;
        // Some kernels round a wider tensor without axes to the promoted dtype. The factor accounts for that error.
        operand = operand.rank() == 0 ? relabelDType(operand, dtype) * 1 : castTo(operand, dtype);
    }
    return operands;
}

Tensors getCastOperands(Call &call, std::initializer_list<std::string_view> names)
{
    Tensors operands, definedOperands;
    for (const std::string_view name : names) {
        operands.push_back(call.getTensor(name, {}));
        if (operands.back().isDefined())
            definedOperands.push_back(operands.back());
    }
    const DType dtype = promoteDTypes(definedOperands);
    for (Tensor &operand : operands)
        operand = operand.isDefined() ? castTo(operand, dtype) : operand;
    return operands;
}

} // namespace driftscope::reference
