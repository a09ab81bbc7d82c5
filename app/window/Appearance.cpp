// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Appearance.h"

#include "app/pipeline/Language.h"
#include "views/FlatStyle.h"
#include "views/Theme.h"

#include <QApplication>
#include <QLibraryInfo>
#include <QLocale>
#include <QPointer>
#include <QToolTip>
#include <QTranslator>

#include <clocale>

namespace driftscope {

namespace {

/// Asked before the first palette of ours replaces the desktop's.
bool isDesktopDark()
{
    static const bool answer = isDark(QApplication::palette());
    return answer;
}

} // namespace

void prepareApplication()
{
    std::setlocale(LC_NUMERIC, "C"); // Qt adopts the user's locale, whose decimal comma would reach the reports.
    isDesktopDark();
    QApplication::setOrganizationName(QStringLiteral("driftscope"));
    QApplication::setApplicationName(QStringLiteral("driftscope"));
    QApplication::setApplicationDisplayName(QStringLiteral("Driftscope"));
    QApplication::setDesktopFileName(QStringLiteral("driftscope"));
    QApplication::setWindowIcon(QIcon(QStringLiteral(":/icons/driftscope.svg")));
    QApplication::setStyle(new FlatStyle);
}

void useTheme(const QString &theme)
{
    const bool wantsDark = theme == u"dark" || (theme != u"light" && isDesktopDark());
    QApplication::setPalette(wantsDark ? darkPalette() : lightPalette());
    QToolTip::setPalette(QApplication::palette());
}

void useWindowLanguage(const QString &language)
{
    useLanguage(language.toStdString());
    static QPointer<QTranslator> ofQt;
    delete ofQt;
    const QLocale locale = language.isEmpty() ? QLocale::system() : QLocale(language);
    if (locale.language() != QLocale::Chinese)
        return;
    ofQt = new QTranslator(QApplication::instance());
    if (ofQt->load(locale, QStringLiteral("qtbase"), QStringLiteral("_"),
                   QLibraryInfo::path(QLibraryInfo::TranslationsPath)))
        QApplication::installTranslator(ofQt);
}

} // namespace driftscope
