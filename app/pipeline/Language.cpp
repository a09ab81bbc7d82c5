// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Language.h"

#include "base/Diagnostic.h"

#include <QCoreApplication>
#include <QLocale>
#include <QPointer>
#include <QTranslator>

namespace driftscope {

void useLanguage(const std::string &language)
{
    static QPointer<QTranslator> installed;
    delete installed;
    const QLocale locale = language.empty() ? QLocale::system() : QLocale(toQString(language));
    if (locale.language() == QLocale::English)
        return;
    installed = new QTranslator(QCoreApplication::instance());
    if (installed->load(locale, QStringLiteral("driftscope"), QStringLiteral("_"), QStringLiteral(":/i18n")))
        QCoreApplication::installTranslator(installed);
    else if (!language.empty())
        throw Error({}, TranslatableMessage::tr("No translation for the language \"%1\".").arg(language));
}

} // namespace driftscope
