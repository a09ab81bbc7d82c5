// SPDX-License-Identifier: MIT

// Lays out directed graphs with Graphviz's dot, one for each line of standard input. All numbers are whole pixels
// or counts, and y grows downwards. No names cross the pipe.
//
//   request:  <rank gap> <top> <bottom> <nodes> <edges> {<width> <height>}... {<from> <to> <weight>}...
//   reply:    {<centre x> <centre y>}... {<points> {<x> <y>}...}...
//
// <top> is 1 if the first node is to stand alone in the top rank, and <bottom> likewise for the last node.
// An edge's points are those of a chain of cubic Bézier curves. An edge that dot could not route has none.

#include <gvc.h>

#include <cmath>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr double pointsPerInch = 72;
constexpr std::size_t maxElements = 10000;

using Graph = std::unique_ptr<Agraph_t, decltype(&agclose)>;

// cgraph takes mutable strings, which it copies.
Agsym_t *declare(Agraph_t *graph, int kind, std::string name, std::string value)
{
    return agattr(graph, kind, name.data(), value.data());
}

void assign(void *object, Agsym_t *attribute, std::string value)
{
    agxset(object, attribute, value.data());
}

std::string inches(int pixels)
{
    return std::to_string(pixels / pointsPerInch);
}

Graph createGraph(int rankGap)
{
    Graph graph(agopen(std::string("module").data(), Agdirected, nullptr), &agclose);
    declare(graph.get(), AGRAPH, "ranksep", inches(rankGap));
    declare(graph.get(), AGRAPH, "nodesep", inches(28));
    // Bounded effort: dot's defaults take seconds on graphs with many long edges.
    declare(graph.get(), AGRAPH, "nslimit", "8");
    declare(graph.get(), AGRAPH, "nslimit1", "8");
    declare(graph.get(), AGRAPH, "mclimit", "0.5");
    declare(graph.get(), AGNODE, "shape", "box");
    declare(graph.get(), AGNODE, "fixedsize", "true");
    declare(graph.get(), AGNODE, "label", "");
    declare(graph.get(), AGEDGE, "dir", "none");
    return graph;
}

void pinToRank(Agraph_t *graph, Agnode_t *node, std::string rank)
{
    Agsym_t *attribute = declare(graph, AGRAPH, "rank", "");
    Agraph_t *group = agsubg(graph, rank.data(), 1);
    assign(group, attribute, rank);
    agsubnode(group, node, 1);
}

std::ostream &operator<<(std::ostream &out, pointf point)
{
    return out << std::lround(point.x) << ' ' << -std::lround(point.y) << ' ';
}

bool answer(GVC_t *context, std::istream &request, std::ostream &reply)
{
    int rankGap = 0;
    bool hasTop = false;
    bool hasBottom = false;
    std::size_t nodeCount = 0;
    std::size_t edgeCount = 0;
    if (!(request >> rankGap >> hasTop >> hasBottom >> nodeCount >> edgeCount) || nodeCount == 0
        || nodeCount > maxElements || edgeCount > maxElements)
        return false;
    const Graph graph = createGraph(rankGap);
    Agsym_t *widthAttribute = declare(graph.get(), AGNODE, "width", "1");
    Agsym_t *heightAttribute = declare(graph.get(), AGNODE, "height", "1");
    Agsym_t *weightAttribute = declare(graph.get(), AGEDGE, "weight", "1");

    std::vector<Agnode_t *> nodes(nodeCount);
    for (Agnode_t *&node : nodes) {
        int width = 0;
        int height = 0;
        if (!(request >> width >> height))
            return false;
        node = agnode(graph.get(), nullptr, 1);
        assign(node, widthAttribute, inches(width));
        assign(node, heightAttribute, inches(height));
    }
    if (hasTop)
        pinToRank(graph.get(), nodes.front(), "source");
    if (hasBottom)
        pinToRank(graph.get(), nodes.back(), "sink");
    std::vector<Agedge_t *> edges(edgeCount);
    for (Agedge_t *&edge : edges) {
        std::size_t from = 0;
        std::size_t to = 0;
        int weight = 0;
        if (!(request >> from >> to >> weight) || from >= nodeCount || to >= nodeCount)
            return false;
        edge = agedge(graph.get(), nodes[from], nodes[to], nullptr, 1);
        assign(edge, weightAttribute, std::to_string(weight));
    }

    if (gvLayout(context, graph.get(), "dot") != 0)
        return false;
    for (Agnode_t *node : nodes)
        reply << ND_coord(node);
    for (Agedge_t *edge : edges) {
        const bezier curve = ED_spl(edge) ? ED_spl(edge)->list[0] : bezier{};
        reply << curve.size << ' ';
        for (int point = 0; point < static_cast<int>(curve.size); ++point)
            reply << curve.list[point];
    }
    reply << '\n' << std::flush;
    gvFreeLayout(context, graph.get());
    return true;
}

} // namespace

int main()
{
    const std::unique_ptr<GVC_t, decltype(&gvFreeContext)> context(gvContext(), &gvFreeContext);
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream request(line);
        if (!answer(context.get(), request, std::cout)) {
            std::cerr << "driftscope-layout: cannot lay out this request. This program is run by driftscope.\n";
            return 2;
        }
    }
    return 0;
}
