// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/window/SessionOptions.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace driftscope {

/// Asks for the two dumps, and for every setting of their comparison.
class OpenDialog : public QDialog
{
    Q_OBJECT

public:
    explicit OpenDialog(const SessionOptions &setup, QWidget *parent = nullptr);

    SessionOptions setup() const;

private:
    enum class Browse : std::uint8_t { Nothing, Directory, File, DirectoryOrFile };

    QLineEdit *addField(QFormLayout &form, const char *name, const QString &label, const QString &hint, Browse browse);
    void addOption(QFormLayout &form, const char *name, const QString &label, const QString &hint, Browse browse);
    QWidget *createRunPage();
    QWidget *createMappingPage();
    QWidget *createLayoutPage();
    QWidget *createTensorPage();

    SessionOptions m_initial;
    QLineEdit *m_target = nullptr;
    QLineEdit *m_bench = nullptr;
    std::vector<QLineEdit *> m_options; ///< Each is named after its option.
    QComboBox *m_preset = nullptr;
    QCheckBox *m_cropsPadding = nullptr;
};

} // namespace driftscope
