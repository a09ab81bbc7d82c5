// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/SceneBuilder.h"

#include "views/graph/BoxContent.h"

#include <QFontMetrics>
#include <QHash>

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr std::size_t maxBoxesOpenedAtOnce = 20'000;
/// Of a deeper hierarchy, only this many outermost levels are drawn, and as many around the pinned node.
constexpr std::size_t keptLevelCount = 32;
constexpr int portSize = 8;
constexpr int innerMargin = 14;

/// Models repeat a few dozen names, and shaping text is slow.
class TextWidths
{
public:
    explicit TextWidths(const QFont &font)
        : m_metrics(font)
    {
    }

    int operator()(const QString &text)
    {
        int &width = m_widths[text];
        if (width == 0 && !text.isEmpty())
            width = m_metrics.horizontalAdvance(text) + 2;
        return width;
    }

private:
    QFontMetrics m_metrics;
    QHash<QString, int> m_widths;
};

class SceneBuilder
{
public:
    SceneBuilder(GraphScene &scene, const GraphState &state, LayoutEngine &engine)
        : m_scene(scene)
        , m_index(*scene.index)
        , m_state(state)
        , m_engine(engine)
        , m_titleWidth(scene.metrics.title)
        , m_moduleTitleWidth(scene.metrics.moduleTitle)
        , m_captionWidth(scene.metrics.caption)
    {
        const Tree<AlignedNodeId> &tree = m_index.comparison().alignment->tree;
        for (AlignedNodeId pair = state.pinned; pair; pair = tree.parent(pair))
            m_pinnedPath.push_back(pair);
        if (state.traced)
            m_trace = m_index.trace(state.traced, state.traceDirection);
        const std::vector<Finding> &findings = m_index.comparison().evaluation->findings;
        for (std::size_t finding = 0; finding < findings.size(); ++finding) {
            if (!findings[finding].isSuppressed)
                m_findingAt.emplace(findings[finding].pair, static_cast<int>(finding + 1));
        }
    }

    void build()
    {
        m_scene.boxes.push_back({.isExpandable = true, .isOpen = true});
        // Each open box waits here until its children have their sizes. Hierarchies can be too deep to recurse over.
        std::vector<OpenBox> path;
        path.push_back({0, getOutline(m_index, m_state, {}), m_state.openDeeply == BoxKey()});
        while (!path.empty()) {
            OpenBox &open = path.back();
            if (open.children.size() == open.outline.boxes.size()) {
                arrange(open);
                path.pop_back();
                continue;
            }
            BoxKey key = open.outline.boxes[open.children.size()];
            const std::size_t omittedLevelCount = path.size() > keptLevelCount ? countOmittedLevels(key) : 0;
            if (omittedLevelCount > 0)
                key = BoxKey::of(*m_index.comparison().alignment, m_pinnedPath[keptLevelCount]);
            const bool opensDeeply
                = (open.opensDeeply && path.size() < 2 * keptLevelCount) || m_state.openDeeply == key;
            const bool opensByDefault = m_state.opensMainModule && path.size() <= keptLevelCount && isMainModule(key);
            const bool opens = opensByDefault || (opensDeeply && m_scene.boxes.size() < maxBoxesOpenedAtOnce);
            const std::uint32_t child = addBox(key, open.box, opens, omittedLevelCount);
            open.children.push_back(child);
            if (m_scene.boxes[child].isOpen)
                path.push_back({child, getOutline(m_index, m_state, key), opensDeeply});
        }
        moveIntoParents();
    }

private:
    struct OpenBox
    {
        std::uint32_t box = 0;
        Outline outline;
        bool opensDeeply = false;
        std::vector<std::uint32_t> children;
    };

    /// The number of levels from @p key down to the outermost level that is kept around the pinned node.
    std::size_t countOmittedLevels(const BoxKey &key) const
    {
        if (key.kind != BoxKind::Node || m_pinnedPath.size() <= keptLevelCount
            || !key.holds(m_index, m_pinnedPath[keptLevelCount]))
            return 0;
        const AlignedNodeId pair = key.members(*m_index.comparison().alignment).front();
        return static_cast<std::size_t>(std::ranges::find(m_pinnedPath, pair) - m_pinnedPath.begin()) - keptLevelCount;
    }

    std::uint32_t addBox(const BoxKey &key, std::uint32_t parent, bool opens, std::size_t omittedLevelCount)
    {
        const auto number = static_cast<std::uint32_t>(m_scene.boxes.size());
        SceneBox box = describeBox(m_index, key);
        const auto encloses = [&](AlignedNodeId pair) { return pair != box.pair && key.holds(m_index, pair); };
        if (omittedLevelCount > 0)
            box.note = TranslatableMessage::tr("%1 outer %{level|levels} omitted").arg(omittedLevelCount).toQString();
        box.parent = parent;
        box.end = number + 1;
        box.isExpandable |= encloses(m_state.pinned);
        box.isOpen = box.isExpandable && (m_state.open.contains(key) || encloses(m_state.revealed) || opens);
        if (const auto finding = m_findingAt.find(box.pair); box.pair && finding != m_findingAt.end())
            box.finding = finding->second;
        const std::span<const AlignedNodeId> members = key.members(*m_index.comparison().alignment);
        box.isDimmed = m_trace && !m_trace->touches(m_index.getFirst(members.front()), m_index.getEnd(members.back()));
        box.rect.setSize(sizeOfWords(box));
        m_scene.boxes.push_back(std::move(box));
        return number;
    }

    bool isMainModule(const BoxKey &key) const
    {
        const Alignment &alignment = *m_index.comparison().alignment;
        const AlignedNodeId pair = key.kind == BoxKind::Node ? key.members(alignment).front() : AlignedNodeId();
        const std::size_t size = pair ? m_index.getEnd(pair) - m_index.getFirst(pair) : 0;
        return size * 4 > alignment.pairs.size() && alignment.getPrimaryNode(pair).kind == NodeKind::Module;
    }

    /// Every box keeps the same room for its error, so that layers which differ only in it share a layout.
    QSizeF sizeOfWords(const SceneBox &box)
    {
        const GraphMetrics &metrics = m_scene.metrics;
        TextWidths &titleWidth = box.isExpandable ? m_moduleTitleWidth : m_titleWidth;
        const int title = std::max(titleWidth(box.target.title), titleWidth(box.bench.title));
        const int subtitle = std::max(m_captionWidth(box.target.subtitle), m_captionWidth(box.bench.subtitle));
        const bool hasErrors = box.pair && !m_index.comparison().alignment->isSingleRun();
        const int note = std::max(hasErrors ? m_captionWidth(QStringLiteral("0.0e-00")) : 0, m_captionWidth(box.note));
        const int words = box.isOpen ? title + GraphMetrics::padding + subtitle : std::max(title, subtitle);
        const int icons = (box.isExpandable ? 2 : 1) * (GraphMetrics::iconSize + GraphMetrics::padding / 2);
        const int width = words + note + icons + 3 * GraphMetrics::padding;
        const int secondLine = subtitle > 0 && !box.isOpen ? metrics.captionHeight / 2 * 2 : 0;
        constexpr int grid = 8;
        return QSize((width + grid - 1) / grid * grid, metrics.headerHeight + secondLine);
    }

    /// Places the children and edges of an open box relative to its corner, and gives it its size.
    void arrange(const OpenBox &open)
    {
        const auto usesPort = [&open](std::uint32_t ChildLink::*end) {
            return std::ranges::any_of(open.outline.edges,
                                       [end](const OutlineEdge &edge) { return edge.link.*end == ChildLink::outside; });
        };
        const bool hasInput = usesPort(&ChildLink::from);
        const bool hasOutput = usesPort(&ChildLink::to);
        LayoutRequest request{.hasInputPort = hasInput, .hasOutputPort = hasOutput};
        if (hasInput)
            request.nodes.emplace_back(portSize, portSize);
        for (const std::uint32_t child : open.children)
            request.nodes.push_back(m_scene.boxes[child].rect.size().toSize());
        if (hasOutput)
            request.nodes.emplace_back(portSize, portSize);

        const int firstChild = hasInput ? 1 : 0;
        const auto getEnds = [&](const ChildLink &link) {
            return std::pair(link.from == ChildLink::outside ? 0 : firstChild + static_cast<int>(link.from),
                             firstChild + static_cast<int>(std::min<std::size_t>(link.to, open.children.size())));
        };
        SceneBox &box = m_scene.boxes[open.box];
        box.end = static_cast<std::uint32_t>(m_scene.boxes.size());
        box.firstEdge = static_cast<std::uint32_t>(m_scene.edges.size());
        box.edgeCount = static_cast<std::uint32_t>(open.outline.edges.size());
        for (const OutlineEdge &outlined : open.outline.edges) {
            const SceneEdge &edge = addEdge(open, outlined);
            const auto [from, to] = getEnds(outlined.link);
            if (!edge.isMinor)
                request.edges.push_back({from, to, {m_captionWidth(edge.label), m_scene.metrics.captionHeight}});
        }

        const LayoutPtr layout = m_engine.layOut(request);
        const double top = open.box == 0 ? innerMargin : m_scene.metrics.headerHeight + innerMargin * 0.6;
        box.rect.setSize({std::max(box.rect.width(), 2 * std::ceil(layout->size.width() / 2) + 2 * innerMargin),
                          std::round(top) + layout->size.height() + innerMargin});
        const QPointF origin(std::round((box.rect.width() - layout->size.width()) / 2), std::round(top));
        const auto getLocation
            = [&](int node) { return layout->nodes[static_cast<std::size_t>(node)].translated(origin); };
        box.inputPort = hasInput ? getLocation(0) : QRectF();
        box.outputPort = hasOutput ? layout->nodes.back().translated(origin) : QRectF();
        for (std::size_t child = 0; child < open.children.size(); ++child)
            m_scene.boxes[open.children[child]].rect = getLocation(firstChild + static_cast<int>(child));
        std::size_t laidOut = 0;
        for (std::size_t number = 0; number < box.edgeCount; ++number) {
            SceneEdge &edge = m_scene.edges[box.firstEdge + number];
            if (edge.isMinor) {
                const auto [from, to] = getEnds(open.outline.edges[number].link);
                edge.curve = curveBetween(getLocation(from), getLocation(to));
            } else {
                edge.curve = layout->curves[laidOut].translated(origin);
                edge.labelRect = layout->labels[laidOut++].translated(origin);
            }
        }
    }

    const SceneEdge &addEdge(const OpenBox &open, const OutlineEdge &outlined)
    {
        const auto getBox
            = [&open](std::uint32_t end) { return end == ChildLink::outside ? open.box : open.children[end]; };
        SceneEdge &edge = m_scene.edges.emplace_back(describeEdge(m_index.comparison(), outlined));
        edge.from = getBox(outlined.link.from);
        edge.to = getBox(outlined.link.to);
        edge.isDimmed = m_scene.boxes[edge.from].isDimmed || m_scene.boxes[edge.to].isDimmed;
        return edge;
    }

    void moveIntoParents()
    {
        constexpr int arrowRoom = 6;
        for (SceneBox &box : m_scene.boxes) {
            box.rect.translate(m_scene.boxes[box.parent].rect.topLeft());
            const QPointF corner = box.rect.topLeft();
            box.inputPort.translate(corner);
            box.outputPort.translate(corner);
            for (SceneEdge &edge : std::span(m_scene.edges).subspan(box.firstEdge, box.edgeCount)) {
                edge.curve.translate(corner);
                edge.labelRect.translate(corner);
                edge.bounds
                    = edge.curve.boundingRect().adjusted(-arrowRoom, -arrowRoom, arrowRoom, arrowRoom) | edge.labelRect;
            }
        }
    }

    GraphScene &m_scene;
    const FlowIndex &m_index;
    const GraphState &m_state;
    LayoutEngine &m_engine;
    TextWidths m_titleWidth;
    TextWidths m_moduleTitleWidth;
    TextWidths m_captionWidth;
    std::vector<AlignedNodeId> m_pinnedPath; ///< The pinned node and its ancestors, innermost first.
    std::optional<FlowTrace> m_trace;
    std::unordered_map<AlignedNodeId, int> m_findingAt;
};

} // namespace

GraphScenePtr buildScene(std::shared_ptr<const FlowIndex> index, const GraphState &state, const QFont &font,
                         LayoutEngine &engine)
{
    const auto scene = std::make_shared<GraphScene>(GraphScene{std::move(index), GraphMetrics(font)});
    SceneBuilder(*scene, state, engine).build();
    scene->problem = engine.problem();
    return scene;
}

} // namespace driftscope
