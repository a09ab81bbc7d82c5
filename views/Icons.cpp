// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/Icons.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace driftscope {

namespace {

class LineIconEngine : public QIconEngine
{
public:
    explicit LineIconEngine(QString file)
        : m_file(std::move(file))
    {
    }

    QIconEngine *clone() const override { return new LineIconEngine(m_file); }

    void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State) override
    {
        const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
        const QString color = QApplication::palette().color(group, QPalette::WindowText).name();
        const QString key = m_file + color + QString::number(size.width());
        QPixmap drawn;
        QFile file(m_file);
        if (QPixmapCache::find(key, &drawn) || !file.open(QIODevice::ReadOnly))
            return drawn;
        drawn = QPixmap(size);
        drawn.fill(Qt::transparent);
        QPainter painter(&drawn);
        QSvgRenderer(file.readAll().replace("currentColor", color.toLatin1())).render(&painter);
        painter.end();
        QPixmapCache::insert(key, drawn);
        return drawn;
    }

private:
    QString m_file;
};

} // namespace

QIcon lineIcon(const char *name)
{
    return QIcon(new LineIconEngine(QStringLiteral(":/icons/%1.svg").arg(QLatin1String(name))));
}

} // namespace driftscope
