// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/functions/Call.h"
#include "compare/reference/functions/Independence.h"

#include <string_view>

namespace driftscope::reference {

struct ReferenceFunction;

/// Collects the reference functions. Names must be string literals.
class FunctionTable
{
public:
    explicit FunctionTable(std::vector<ReferenceFunction> &functions);

    /// The independence of the functions that are added from now on.
    void setIndependence(Independence independence);
    void add(std::string_view name, Tensor (*compute)(Call &));
    void add(std::string_view name, Tensors (*compute)(Call &));
    /// Adds a function with ReferenceFunction::readsRecordedOutputs.
    void addAmbiguous(std::string_view name, Tensors (*compute)(Call &));
    /// Adds a function of `input` alone.
    void addUnary(std::string_view name, Tensor (*compute)(const Tensor &));
    void addUnary(std::string_view name, double (*compute)(double), ResultKind kind,
                  UnaryDerivative derivative = nullptr);
    /// Adds a function of `input` and `other` after type promotion.
    void addBinary(std::string_view name, Tensor (*compute)(const Tensor &, const Tensor &));
    /// As addBinary(), but rounds a number to the promoted dtype first, as PyTorch's comparisons do.
    void addExactBinary(std::string_view name, Tensor (*compute)(const Tensor &, const Tensor &));

private:
    void addFunction(std::string_view name, std::function<Tensors(Call &)> compute);

    std::vector<ReferenceFunction> &m_functions;
    Independence m_independence = Independence::None;
};

/// The named arguments after type promotion: an integer tensor is rounded to the floating-point dtype of another.
Tensors getPromotedOperands(Call &call, std::initializer_list<std::string_view> names);
/// The named arguments, all rounded to their promoted dtype. None stays undefined.
Tensors getCastOperands(Call &call, std::initializer_list<std::string_view> names);

void addActivationFunctions(FunctionTable &table);
void addArithmeticFunctions(FunctionTable &table);
void addAttentionFunctions(FunctionTable &table);
void addCollectiveFunctions(FunctionTable &table);
void addConvolutionFunctions(FunctionTable &table);
void addCreationFunctions(FunctionTable &table);
void addDropoutFunctions(FunctionTable &table);
void addIndexingFunctions(FunctionTable &table);
void addInterpolationFunctions(FunctionTable &table);
void addLossFunctions(FunctionTable &table);
void addMathematicalFunctions(FunctionTable &table);
void addMovementFunctions(FunctionTable &table);
void addNormalizationFunctions(FunctionTable &table);
void addNpuAttentionFunctions(FunctionTable &table);
void addNpuLayerFunctions(FunctionTable &table);
void addNpuQuantizationFunctions(FunctionTable &table);
void addNpuRoutingFunctions(FunctionTable &table);
void addOptimizerFunctions(FunctionTable &table);
void addPoolingFunctions(FunctionTable &table);
void addProductFunctions(FunctionTable &table);
void addRecurrentFunctions(FunctionTable &table);
void addReductionFunctions(FunctionTable &table);
void addSelectionFunctions(FunctionTable &table);

} // namespace driftscope::reference
