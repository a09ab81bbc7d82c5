// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/OpenDialog.h"

#include "app/window/FileDialogs.h"
#include "views/Icons.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QToolButton>

namespace driftscope {

namespace {

/// A shell would expand "~", and the recent list must not depend on the working directory.
QString pathIn(const QLineEdit &field)
{
    QString path = field.text().trimmed();
    if (path == u'~' || path.startsWith(u"~/"))
        path.replace(0, 1, QDir::homePath());
    return path.isEmpty() ? path : QDir::cleanPath(QDir::current().absoluteFilePath(path));
}

constexpr const char *holdsPathProperty = "holdsPath";

} // namespace

OpenDialog::OpenDialog(const SessionOptions &setup, QWidget *parent)
    : QDialog(parent)
    , m_initial(setup)
{
    setWindowTitle(tr("Compare Dumps"));
    auto *sides = new QFormLayout;
    m_target
        = addField(*sides, "target", tr("&Target"),
                   tr("The run under test: a dump directory, a dump.json or a .drift file"), Browse::DirectoryOrFile);
    m_bench = addField(*sides, "bench", tr("&Bench"),
                       tr("The reference run; leave empty to check one run for overflow"), Browse::DirectoryOrFile);
    m_target->setText(setup.target);
    m_bench->setText(setup.bench);

    auto *pages = new QTabWidget;
    pages->setDocumentMode(true);
    pages->addTab(createRunPage(), tr("Scope and Baseline"));
    pages->addTab(createMappingPage(), tr("Mappings"));
    pages->addTab(createLayoutPage(), tr("Parallel Layout"));
    pages->addTab(createTensorPage(), tr("Post-Processing"));

    auto *buttons = new QDialogButtonBox(this);
    buttons->addButton(tr("Cancel"), QDialogButtonBox::RejectRole)->setAutoDefault(false);
    QPushButton *compare = buttons->addButton(tr("Compare"), QDialogButtonBox::AcceptRole);
    compare->setDefault(true);
    const auto enable = [this, compare] { compare->setEnabled(!m_target->text().trimmed().isEmpty()); };
    connect(m_target, &QLineEdit::textChanged, this, enable);
    enable();
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 18, 18, 14);
    layout->setSpacing(10);
    layout->addLayout(sides);
    layout->addWidget(pages, 1);
    layout->addWidget(buttons);
    resize(700, 0);
    (setup.target.isEmpty() ? m_target : m_bench)->setFocus();
}

QLineEdit *OpenDialog::addField(QFormLayout &form, const char *name, const QString &label, const QString &hint,
                                Browse browse)
{
    auto *field = new QLineEdit;
    field->setObjectName(QLatin1String(name));
    field->setPlaceholderText(hint);
    field->setToolTip(hint);
    field->setProperty(holdsPathProperty, browse != Browse::Nothing);
    form.addRow(label, field);
    if (browse == Browse::Nothing)
        return field;
    const auto addBrowseAction = [&](PathKind kind, const char *icon, const QString &text) {
        QAction *choose = field->addAction(lineIcon(icon), QLineEdit::TrailingPosition);
        choose->setText(text);
        connect(choose, &QAction::triggered, this, [this, field, kind, label] {
            askForPath(this, {kind, QString(label).remove(u'&'), {}, field->text()},
                       [field](const QString &path) { field->setText(path); });
        });
    };
    addBrowseAction(browse == Browse::File ? PathKind::ExistingFile : PathKind::Directory, "open", tr("Browse…"));
    if (browse == Browse::DirectoryOrFile)
        addBrowseAction(PathKind::ExistingFile, "file", tr("Choose a File…"));
    return field;
}

void OpenDialog::addOption(QFormLayout &form, const char *name, const QString &label, const QString &hint,
                           Browse browse)
{
    m_options.push_back(addField(form, name, label, hint, browse));
    m_options.back()->setText(m_initial.options.value(QLatin1String(name)));
}

QWidget *OpenDialog::createRunPage()
{
    auto *page = new QWidget;
    auto &form = *new QFormLayout(page);
    addOption(form, "step", tr("Steps"), tr("All, or a list such as 0,2,4-7"), Browse::Nothing);
    addOption(form, "rank", tr("Ranks"), tr("All, or a list such as 0,2,4-7"), Browse::Nothing);
    addOption(form, "noise", tr("Baseline run"), tr("A fault-free run, which calibrates the rounding error"),
              Browse::Directory);
    addOption(form, "benign", tr("Suppressions"), tr("A file of suppressed findings"), Browse::File);
    addOption(form, "tokenizer", tr("Tokenizer"), tr("A tokenizer.json, for the text of generated tokens"),
              Browse::File);
    return page;
}

QWidget *OpenDialog::createMappingPage()
{
    auto *page = new QWidget;
    auto &form = *new QFormLayout(page);
    const QString hint = tr("Optional: renamed modules are paired without one");
    addOption(form, "layer_mapping", tr("Layer mapping"), hint, Browse::File);
    addOption(form, "cell_mapping", tr("Cell mapping"), hint, Browse::File);
    addOption(form, "api_mapping", tr("API mapping"), tr("Optional: common operators are known"), Browse::File);
    addOption(form, "data_mapping", tr("Data mapping"), tr("Optional: pairs single tensors by name"), Browse::File);
    addOption(form, "pairs", tr("Saved pairs"), tr("Saved by Driftscope, or the viewer's .vis.config"), Browse::File);
    m_preset = new QComboBox;
    m_preset->setObjectName(QStringLiteral("preset"));
    m_preset->addItem(tr("None"));
    m_preset->addItem(tr("FSDP training against inference"), QStringLiteral("fsdp"));
    m_preset->addItem(tr("Megatron training against inference"), QStringLiteral("megatron"));
    m_preset->setCurrentIndex(std::max(0, m_preset->findData(m_initial.options.value(QStringLiteral("backend")))));
    form.addRow(tr("Preset"), m_preset);
    return page;
}

QWidget *OpenDialog::createLayoutPage()
{
    auto *page = new QWidget;
    auto &form = *new QFormLayout(page);
    const QString hint = tr("Inferred from the dumps; or one number, or the target's and the bench's: 8,1");
    addOption(form, "tp", tr("Tensor parallel"), hint, Browse::Nothing);
    addOption(form, "pp", tr("Pipeline parallel"), hint, Browse::Nothing);
    addOption(form, "rank_size", tr("Number of ranks"), hint, Browse::Nothing);
    addOption(form, "order", tr("Rank order"), QStringLiteral("tp-cp-ep-dp-pp"), Browse::Nothing);
    return page;
}

QWidget *OpenDialog::createTensorPage()
{
    auto *page = new QWidget;
    auto &form = *new QFormLayout(page);
    addOption(form, "calibration", tr("Calibration"),
              tr("msprobe's matmul.yaml: tensors are multiplied by its matrices first"), Browse::File);
    m_cropsPadding = new QCheckBox(tr("Skip the uninitialized rows of a grouped matmul"));
    m_cropsPadding->setObjectName(QStringLiteral("cropsPadding"));
    m_cropsPadding->setChecked(!m_initial.options.contains(QStringLiteral("keep-padding")));
    form.addRow(QString(), m_cropsPadding);
    return page;
}

SessionOptions OpenDialog::setup() const
{
    SessionOptions setup{pathIn(*m_target), pathIn(*m_bench), m_initial.options};
    const bool hasSameSides = setup.target == m_initial.target && setup.bench == m_initial.bench;
    setup.isDemo = m_initial.isDemo && hasSameSides;
    setup.isSwapped = m_initial.isSwapped && hasSameSides;
    const auto set = [&](const QString &name, bool isGiven, const QString &value = {}) {
        setup.options.remove(name);
        if (isGiven)
            setup.options.insert(name, value);
    };
    for (const QLineEdit *field : m_options) {
        const QString value = field->property(holdsPathProperty).toBool() ? pathIn(*field) : field->text().trimmed();
        set(field->objectName(), !value.isEmpty(), value);
    }
    set(QStringLiteral("consistent_check"), m_preset->currentIndex() > 0);
    set(QStringLiteral("backend"), m_preset->currentIndex() > 0, m_preset->currentData().toString());
    set(QStringLiteral("keep-padding"), !m_cropsPadding->isChecked());
    return setup;
}

} // namespace driftscope
