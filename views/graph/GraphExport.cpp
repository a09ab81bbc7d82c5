// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/GraphExport.h"

#include "base/AtomicFile.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QSvgGenerator>
#include <QTextStream>

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

QString dotString(QStringList lines)
{
    lines.removeAll(QString());
    // Graphviz also expands entities such as &lt; in a label.
    lines.replaceInStrings(u"\\", u"\\\\").replaceInStrings(u"\"", u"\\\"").replaceInStrings(u"&", u"&amp;");
    return u'"' + lines.join(u"\\n") + u'"';
}

void writeDotEdges(QTextStream &out, const GraphScene &scene, const GraphColors &colors, std::uint32_t around)
{
    for (const SceneEdge &edge : scene.edgesIn(scene.boxes[around])) {
        // An open box is entered at its "in" point and left at its "out" point; from inside, the roles swap.
        const auto getName = [&](std::uint32_t box, bool isTail) {
            const char *port = isTail == (box == around) ? "in" : "out";
            return QStringLiteral("%1%2").arg(QLatin1String(scene.boxes[box].isOpen ? port : "n")).arg(box);
        };
        const char *style = edge.style == EdgeStyle::Order ? "dotted, arrowhead=none"
            : edge.style == EdgeStyle::Uncertain           ? "dashed"
                                                           : "solid";
        out << "  " << getName(edge.from, true) << " -> " << getName(edge.to, false)
            << " [label=" << dotString({edge.label}) << ", color=\"" << colors.of(edge.status).edge.name()
            << "\", style=" << style << "];\n";
    }
}

QByteArray sceneToSvg(const GraphScene &scene, const GraphColors &colors)
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(QImage(1, 1, QImage::Format_RGB32).logicalDpiY());
    generator.setSize(scene.bounds().size().toSize());
    generator.setViewBox(scene.bounds());
    generator.setTitle(QStringLiteral("Driftscope"));
    generator.setDescription({});
    QPainter painter(&generator);
    painter.fillRect(scene.bounds(), colors.background);
    paintScene(painter, scene, colors, {scene.bounds()});
    painter.end();
    return buffer.data();
}

QByteArray sceneToPng(const GraphScene &scene, const GraphColors &colors, const QString &path)
{
    constexpr double longestSide = 30'000;
    constexpr double maxPixels = 50e6;
    constexpr double smallestScale = 0.5;
    const QSizeF size = scene.bounds().size();
    const double scale = std::min({2.0, longestSide / std::max(size.width(), size.height()),
                                   std::sqrt(maxPixels / (size.width() * size.height()))});
    if (scale < smallestScale)
        throw Error(
            path.toStdString(),
            TranslatableMessage::tr("This graph is too large for a readable PNG. Close some modules, or export SVG."));
    QImage image((size * scale).toSize(), QImage::Format_RGB32);
    image.fill(colors.background);
    QPainter painter(&image);
    paintScene(painter, scene, colors, {scene.bounds(), scale});
    painter.end();
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        throw Error(path.toStdString(), TranslatableMessage::tr("Out of memory while rendering the image."));
    return buffer.data();
}

} // namespace

QByteArray sceneToDot(const GraphScene &scene, const GraphColors &colors)
{
    QByteArray dot;
    QTextStream out(&dot);
    out << "digraph driftscope {\n  graph [fontname=\"sans-serif\", labeljust=l, bgcolor=\"" << colors.background.name()
        << "\", fontcolor=\"" << colors.text.name() << "\"];\n"
        << "  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\", fontcolor=\"" << colors.text.name()
        << "\"];\n"
        << "  edge [fontname=\"sans-serif\", fontsize=10, fontcolor=\"" << colors.muted.name() << "\"];\n";
    const RuleSetKind rules = scene.index->comparison().evaluation->rules;
    std::vector<std::uint32_t> clusterEnds;
    for (std::uint32_t number = 1; number < scene.boxes.size(); ++number) {
        const SceneBox &box = scene.boxes[number];
        const BoxLabel &words = box.labelOn(GraphSide::Merged);
        const QString label
            = dotString({words.title, words.subtitle, describe(box.status, rules).toQString(), box.note});
        const GraphColors::OfStatus &look = colors.of(box.status);
        if (box.isOpen) {
            out << "  subgraph cluster" << number << " {\n  graph [label=" << label << ", style=rounded, color=\""
                << look.border.name() << "\"];\n  in" << number << " [shape=point];\n  out" << number
                << " [shape=point];\n";
            clusterEnds.push_back(box.end);
        } else {
            out << "  n" << number << " [label=" << label << ", color=\"" << look.border.name() << "\", fillcolor=\""
                << look.fill.name() << "\"];\n";
        }
        for (; !clusterEnds.empty() && clusterEnds.back() == number + 1; clusterEnds.pop_back())
            out << "  }\n";
    }
    for (std::uint32_t number = 0; number < scene.boxes.size(); ++number)
        writeDotEdges(out, scene, colors, number);
    out << "}\n";
    out.flush();
    return dot;
}

void exportScene(const GraphScene &scene, const GraphColors &colors, const QString &path, const TaskContext &task)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    QByteArray bytes;
    if (suffix == u"svg")
        bytes = sceneToSvg(scene, colors);
    else if (suffix == u"png")
        bytes = sceneToPng(scene, colors, path);
    else if (suffix == u"dot" || suffix == u"gv")
        bytes = sceneToDot(scene, colors);
    else
        throw Error(path.toStdString(), TranslatableMessage::tr("A graph's file name must end in .svg, .png or .dot."));
    task.throwIfCancelled();
    writeFileAtomically(path.toStdString(), {bytes.constData(), static_cast<std::size_t>(bytes.size())});
}

} // namespace driftscope
