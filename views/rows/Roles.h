// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Qt>

namespace driftscope {

/// What the models of the tree and the table tell RowTableView, beyond Qt's own roles.
enum LineRole {
    TintRole = Qt::UserRole, ///< The Status that fills the line, if any does.
    StatusRole, ///< The Status whose colour the cell's bar has, or else its text.
    IconRole, ///< The Status whose icon precedes the text.
    IsMutedRole,
    SuffixRole, ///< Muted text after the cell's own.
    BarRole, ///< The length of a bar, from 0 to 1.
    DepthRole, ///< Set in the column that shows the hierarchy.
    IsExpandedRole, ///< Unset for a leaf.
    IsPathRole, ///< The end of the text distinguishes it, so it is elided on the left.
    ExactTextRole, ///< For copying, where the text shown is rounded or shortened.

    // Of a header:
    ColumnKeyRole, ///< An untranslated name, under which the user's choices are kept.
    IsShownByDefaultRole,
    CharacterWidthRole,
    StretchRole, ///< Its share of the width that is left over.
    NeedsRoomRole, ///< Shown by default only where it fits.
};

} // namespace driftscope
