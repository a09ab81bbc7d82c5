// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"
#include "views/Workspace.h"

#include <QTemporaryDir>
#include <QWidget>

namespace driftscope::test {

/// A workspace on a simulated pair of runs:
/// - Torch.mul has a [2, 3, 4] output that is 100 too large at [1, 2, 1] and NaN at [0, 1, 3] on the target;
/// - Functional.softmax has another `dim`, a keyword that looks like markup, and a stack with framework frames;
/// - Torch.relu ran only on the target.
struct PaneFixture
{
    explicit PaneFixture(const std::string &task = "tensor", bool hasBench = true);

    /// The pair of the forward call of @p operation.
    AlignedNodeId getPair(const std::string &operation) const;
    std::string path(const std::string &below) const { return directory.path().toStdString() + '/' + below; }

    QTemporaryDir directory;
    Workspace workspace;
};

/// Finds a part as a screen reader would. Throws if there is none.
template<typename Widget>
Widget &partNamed(const QWidget &pane, const char *accessibleName)
{
    for (Widget *part : pane.findChildren<Widget *>()) {
        if (part->accessibleName() == QLatin1StringView(accessibleName))
            return *part;
    }
    throw std::out_of_range(accessibleName);
}

} // namespace driftscope::test
