// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Status.h"

#include <QWidget>

class QLabel;

namespace driftscope {

/// A tinted strip with an icon, a word in bold and a sentence.
class Banner : public QWidget
{
    Q_OBJECT

public:
    explicit Banner(QWidget *parent = nullptr);

    /// @p tone gives the colour and the icon.
    void setMessage(Status tone, const QString &word, const QString &sentence);
    QString text() const;
    void addTrailingWidget(QWidget *widget);

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    Status m_tone = Status::NotCompared;
    QString m_word;
    QLabel *m_sentence;
};

} // namespace driftscope
