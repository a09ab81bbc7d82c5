// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/source/SourcePane.h"

#include "views/Workspace.h"
#include "views/source/StackView.h"

#include <QBoxLayout>

namespace driftscope {

SourcePane::SourcePane(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
{
    setAccessibleName(tr("Source"));
    // Shows between the two sides as a hairline.
    setBackgroundRole(QPalette::Mid);
    setAutoFillBackground(true);
    auto *target = new StackView(StackView::Side::Target);
    auto *bench = new StackView(StackView::Side::Bench);
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(1);
    layout->addWidget(target, 1);
    layout->addWidget(bench, 1);

    const auto showSelection = [&workspace, target, bench] {
        const Alignment *alignment = workspace.comparison() ? workspace.comparison()->alignment.get() : nullptr;
        bench->setVisible(!alignment || !alignment->isSingleRun());
        if (const AlignedNodeId pair = workspace.selectedPair(); alignment && pair) {
            target->showStack(alignment->target, alignment->pairs[pair].target);
            bench->showStack(alignment->bench, alignment->pairs[pair].bench);
        } else {
            target->showStack({}, {});
            bench->showStack({}, {});
        }
    };
    connect(&workspace, &Workspace::selectionChanged, this, showSelection);
    showSelection();
}

} // namespace driftscope
