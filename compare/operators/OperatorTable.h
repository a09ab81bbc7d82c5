// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <string_view>
#include <utility>
#include <vector>

namespace driftscope {

/// A name under which an operator appears in dumps.
struct OperatorAlias
{
    std::string_view name; ///< Without the markers that the other members represent.
    std::size_t operatorIndex = 0;
    bool isInPlace = false;
    bool isReversed = false;
    bool isModuleClass = false;
    bool isSuffix = false; ///< Matches every module class whose name ends in `name`.
};

/// The parsed form of resources/operators.txt, whose first lines describe the syntax.
struct OperatorTable
{
    std::vector<OperatorDefinition> operators;
    std::vector<OperatorAlias> aliases; ///< Includes the canonical names.
    /// Keywords that every operator accepts for a parameter: ("axis", "dim").
    std::vector<std::pair<std::string_view, std::string_view>> keywordAliases;
};

/// The result refers to @p text. Throws std::invalid_argument, with the line number, for a syntax error.
OperatorTable parseOperatorTable(std::string_view text);

/// The content of resources/operators.txt, embedded at build time.
std::string_view getOperatorTableText();

/// The embedded table, parsed on first use.
const OperatorTable &getOperatorTable();

/// Whether @p item is an element of @p list, whose elements are separated by @p separator.
bool containsItem(std::string_view list, char separator, std::string_view item);

} // namespace driftscope
