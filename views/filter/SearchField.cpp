// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/filter/SearchField.h"

#include "views/Icons.h"
#include "views/filter/ActiveFilter.h"

#include <QAction>
#include <QKeyEvent>

namespace driftscope {

SearchField::SearchField(ActiveFilter &filter, QWidget *parent)
    : QLineEdit(parent)
{
    setObjectName(QStringLiteral("search"));
    setAccessibleName(tr("Search"));
    addAction(lineIcon("search"), LeadingPosition);
    auto *regex = new QAction(tr("Search by regular expression (Alt+R)"), this);
    regex->setObjectName(QStringLiteral("searchByExpression"));
    regex->setCheckable(true);
    regex->setShortcut(Qt::ALT | Qt::Key_R);
    addAction(regex, TrailingPosition);

    const auto edit = [this, &filter, regex] {
        Filter edited = filter.filter();
        edited.text = text();
        edited.isRegularExpression = regex->isChecked();
        filter.setFilter(std::move(edited));
    };
    const auto show = [this, &filter, regex] {
        const Filter &shown = filter.filter();
        regex->setChecked(shown.isRegularExpression);
        regex->setIcon(lineIcon(shown.isRegularExpression ? "regex-on" : "regex"));
        setPlaceholderText(shown.isRegularExpression ? tr("Regular expression") : tr("Search names"));
        if (text() != shown.text)
            setText(shown.text);
    };
    connect(this, &QLineEdit::textChanged, this, edit);
    connect(regex, &QAction::triggered, this, edit);
    connect(&filter, &ActiveFilter::filterChanged, this, show);
    show();
}

void SearchField::keyPressEvent(QKeyEvent *event)
{
    if (event->key() == Qt::Key_Escape)
        clear();
    else
        QLineEdit::keyPressEvent(event);
}

} // namespace driftscope
