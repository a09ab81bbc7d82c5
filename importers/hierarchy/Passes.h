// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/hierarchy/HierarchyBuildState.h"

/// The passes of buildHierarchy, in the order in which they run.
namespace driftscope {

/// Finds a parent for each forward record that construct.json does not list. Returns how many it placed.
std::size_t inferMissingParents(HierarchyBuildState &draft);

/// Renumbers the nodes in the order in which they finished. Later passes compare ids to compare times.
void sortIntoExecutionOrder(HierarchyBuildState &draft);

/// Links each backward node to the forward call that has its number.
void linkByCallNumber(HierarchyBuildState &draft);

/// Sets isRecomputed, which until now held the collector's hint, and `original`.
void findRecomputation(HierarchyBuildState &draft);

/// Corrects the links of backward modules for releases that counted them apart from the forward calls.
void relinkSeparatelyCounted(HierarchyBuildState &draft);

/// Gives each gradient node its forward call, and that call's backward node as its parent.
void linkGradients(HierarchyBuildState &draft);

/// Moves backward nodes and recomputed calls to where the forward hierarchy says that they belong.
void mirrorForwardHierarchy(HierarchyBuildState &draft);

/// Needs Dump::tree.
void numberMicroSteps(HierarchyBuildState &draft);

} // namespace driftscope
