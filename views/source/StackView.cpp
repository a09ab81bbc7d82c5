// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/source/StackView.h"

#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/plots/PlotStyle.h"
#include "views/source/Editor.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHeaderView>
#include <QInputDialog>
#include <QLabel>
#include <QMessageBox>
#include <QProcess>
#include <QToolButton>
#include <QTreeWidget>

namespace driftscope {
namespace {

constexpr int frameRole = Qt::UserRole;

int askInPlainText(QWidget *parent, const QString &title, const QString &text, QMessageBox::StandardButtons buttons)
{
    QMessageBox box(QMessageBox::Warning, title, text, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

} // namespace

StackView::StackView(Side side, QWidget *parent)
    : QWidget(parent)
    , m_side(side)
    , m_heading(new QLabel)
    , m_placeholder(createPlaceholderLabel())
    , m_frames(new QTreeWidget)
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_frames->setAccessibleName(side == Side::Target ? tr("The target's call stack") : tr("The bench's call stack"));
    m_frames->setFrameShape(QFrame::NoFrame);
    m_frames->setColumnCount(2);
    m_frames->setHeaderHidden(true);
    m_frames->setIndentation(14);
    m_frames->setAllColumnsShowFocus(true);
    m_frames->setExpandsOnDoubleClick(false);
    m_frames->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_frames->setMinimumHeight(2 * fontMetrics().height());
    m_frames->header()->setStretchLastSection(false);
    m_frames->header()->setMinimumSectionSize(0);
    m_frames->header()->setSectionResizeMode(0, QHeaderView::Stretch);

    QAction *open = m_frames->addAction(tr("Open in Editor"), this, &StackView::openInEditor);
    QAction *copyOne = m_frames->addAction(tr("Copy Line"), QKeySequence::Copy, this, &StackView::copyLine);
    QAction *copyAll = m_frames->addAction(tr("Copy Stack"), this, &StackView::copyStack);
    m_frames->addAction(QString())->setSeparator(true);
    m_frames->addAction(tr("Choose Editor…"), this, &StackView::chooseEditor);
    m_frames->addAction(tr("Choose Source Directory…"), this, &StackView::chooseSourceDirectory);
    copyOne->setShortcutContext(Qt::WidgetShortcut);
    m_frameActions = {open, copyOne, copyAll};
    connect(m_frames, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem *item) {
        item->data(0, frameRole).isValid() ? openInEditor() : item->setExpanded(!item->isExpanded());
    });

    auto *bar = new QHBoxLayout;
    bar->setContentsMargins(10, 2, 4, 0);
    bar->addWidget(m_heading, 1);
    for (QAction *action : {copyAll, open}) {
        auto *button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        button->setFont(captionFont(font()));
        bar->addWidget(button);
    }
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(m_frames, 1);
    layout->addWidget(m_placeholder, 1);
    rebuild();
}

void StackView::showStack(DumpPtr dump, NodeId node)
{
    if (dump == m_dump && node == m_node)
        return;
    m_dump = std::move(dump);
    m_node = node;
    rebuild();
}

void StackView::rebuild()
{
    const bool isTarget = m_side == Side::Target;
    const bool hasStack = m_dump && m_dump->findUserFrame(m_node);
    QString heading = QStringLiteral("<b style='color:%1'>%2</b>")
                          .arg((isTarget ? targetColor(palette()) : benchColor(palette())).name(),
                               isTarget ? tr("Target") : tr("Bench"));
    if (hasStack && m_dump->nodes[m_node].direction != Direction::Forward)
        heading += QStringLiteral("&nbsp; <span style='color:%1'>%2</span>")
                       .arg(mutedColor(palette()).name(), tr("the forward call"));
    m_heading->setText(heading);
    if (!m_dump)
        m_placeholder->setText(tr("Select a node to see where it was called."));
    else
        m_placeholder->setText(m_node ? tr("The dump has no call stack for this node.")
                                      : tr("This run did not make the call."));
    m_placeholder->setVisible(!hasStack);
    m_frames->setVisible(hasStack);
    for (QAction *action : std::as_const(m_frameActions))
        action->setEnabled(hasStack);
    m_frames->clear();
    if (hasStack)
        addFrames();
}

void StackView::addFrames()
{
    const std::vector<FrameId> &stack = m_dump->stacks[m_dump->nodes[m_node].stack];
    const auto own = std::ranges::find(stack, m_dump->findUserFrame(m_node));
    QTreeWidgetItem *first = selectItem(*own);
    QFont bold = first->font(0);
    bold.setBold(true);
    first->setFont(0, bold);
    for (const int column : {0, 1}) {
        first->setForeground(column, palette().text());
        first->setBackground(column,
                             blend(palette().color(QPalette::Base),
                                   m_side == Side::Target ? targetColor(palette()) : benchColor(palette()), 0.12));
    }
    for (auto inner = own; inner != stack.begin();)
        first->addChild(selectItem(*--inner));
    m_frames->addTopLevelItem(first);

    QTreeWidgetItem *fold = nullptr;
    for (auto outer = own + 1; outer != stack.end(); ++outer) {
        if (!m_dump->frames[*outer].isFramework) {
            m_frames->addTopLevelItem(selectItem(*outer));
            fold = nullptr;
            continue;
        }
        if (!fold) {
            fold = new QTreeWidgetItem(m_frames);
            fold->setForeground(0, mutedColor(palette()));
            fold->setFont(0, captionFont(font()));
        }
        fold->addChild(selectItem(*outer));
        fold->setText(0, TranslatableMessage::tr("%1 framework %{frame|frames}").arg(fold->childCount()).toQString());
    }
    m_frames->resizeColumnToContents(1);
    m_frames->setColumnWidth(1, std::min(m_frames->columnWidth(1) + 4, 260));
}

QTreeWidgetItem *StackView::selectItem(FrameId id) const
{
    const Frame &frame = m_dump->frames[id];
    const auto getText = [this](StringId text) { return toQString(m_dump->strings[text]).simplified(); };
    const QString position = frame.file ? getText(frame.file) + u':' + QString::number(frame.line) : QString();
    QString code = getText(frame.code);
    if (code.isEmpty())
        code = getText(frame.file ? frame.function : frame.text);

    auto *item = new QTreeWidgetItem({code, position.section(u'/', -1)});
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPixelSize(fontInfo().pixelSize());
    item->setFont(0, fixed);
    item->setSizeHint(0, {0, fontMetrics().height() + 4});
    item->setData(0, frameRole, id.index());
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    item->setForeground(0, frame.isFramework ? mutedColor(palette()) : palette().color(QPalette::Text));
    item->setForeground(1, mutedColor(palette()));
    for (const int column : {0, 1})
        item->setToolTip(column, tooltipOfLines({code, position, getText(frame.function)}));
    return item;
}

const Frame &StackView::currentFrame() const
{
    const QList<QTreeWidgetItem *> selected = m_frames->selectedItems();
    const QVariant index = selected.isEmpty() ? QVariant() : selected.front()->data(0, frameRole);
    return m_dump->frames[index.isValid() ? FrameId(index.toUInt()) : m_dump->findUserFrame(m_node)];
}

void StackView::copyLine() const
{
    QGuiApplication::clipboard()->setText(toQString(m_dump->strings[currentFrame().text]));
}

void StackView::copyStack() const
{
    QStringList lines;
    for (const FrameId frame : m_dump->stacks[m_dump->nodes[m_node].stack])
        lines << toQString(m_dump->strings[m_dump->frames[frame].text]);
    QGuiApplication::clipboard()->setText(lines.join(u'\n'));
}

void StackView::openInEditor()
{
    const QString title = tr("Open in Editor");
    const QString recorded = toQString(m_dump->strings[currentFrame().file]);
    const int line = currentFrame().line;
    QString file = findSourceFile(recorded, sourceDirectory());
    // Sources are often copied along with the dumps, into a directory above them.
    QDir above = QFileInfo(toQString(m_dump->sources.front().file)).dir();
    for (int level = 0; level < 4 && file.isEmpty() && above.cdUp(); ++level)
        file = findSourceFile(recorded, above.path());
    for (; file.isEmpty(); file = findSourceFile(recorded, sourceDirectory())) {
        const QString question
            = tr("%1 is not on this machine. Choose the directory that holds your copy of the sources?").arg(recorded);
        if (askInPlainText(this, title, question, QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes
            || !chooseSourceDirectory())
            return;
    }
    if (editorCommand().isEmpty() && !chooseEditor())
        return;
    const QStringList command = editorArguments(editorCommand(), file, line);
    if (command.isEmpty() || !QProcess::startDetached(command.front(), command.mid(1))) {
        const QString question = tr("Cannot start the editor \"%1\". Choose another?").arg(command.value(0));
        if (askInPlainText(this, title, question, QMessageBox::Yes | QMessageBox::Cancel) == QMessageBox::Yes)
            chooseEditor();
    }
}

bool StackView::chooseEditor()
{
    bool isAccepted = false;
    const QString command = QInputDialog::getText(
        this, tr("Choose Editor"),
        tr("The command that opens a file, with %f for the file and %l for the line.\nFor example: code --goto %f:%l"),
        QLineEdit::Normal, editorCommand(), &isAccepted);
    if (isAccepted)
        setEditorCommand(command);
    return isAccepted;
}

bool StackView::chooseSourceDirectory()
{
    const QString directory = QFileDialog::getExistingDirectory(this, tr("Choose Source Directory"), sourceDirectory());
    if (!directory.isEmpty())
        setSourceDirectory(directory);
    return !directory.isEmpty();
}

void StackView::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange && layout())
        rebuild();
    QWidget::changeEvent(event);
}

} // namespace driftscope
