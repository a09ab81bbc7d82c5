// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/html/Sections.h"

namespace driftscope {
namespace {

constexpr char styleElement[] = R"(<style>
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1c2330; --muted: #5d6778; --line: #dfe3e9;
  --good: #0b7a68; --good-tint: #dff3ee; --warn: #8a6100; --warn-mark: #e0a100; --warn-tint: #fdf1cd;
  --bad: #c2361b; --bad-tint: #fde4de; --none-tint: #e9ebef; --target: #cf6110; --bench: #1f66d0; }
@media (prefers-color-scheme: dark) { :root { --page: #14171c; --card: #1d2128; --ink: #e4e8ee; --muted: #9aa4b4;
  --line: #333a45; --good: #52c7b0; --good-tint: #173832; --warn: #ecc04d; --warn-tint: #3c3317;
  --bad: #ff8a70; --bad-tint: #46231c; --none-tint: #2a3039; --target: #f59a52; --bench: #6aa9ff; } }
.good { --tone: var(--good); --tint: var(--good-tint); --mark: var(--good); --icon: "✓"; }
.warn { --tone: var(--warn); --tint: var(--warn-tint); --mark: var(--warn-mark); --icon: "▼"; }
.bad { --tone: var(--bad); --tint: var(--bad-tint); --mark: var(--bad); --icon: "✕"; }
.none { --tone: var(--muted); --tint: var(--none-tint); --mark: var(--muted); --icon: "○"; }
.target { --tone: var(--target); }
.bench { --tone: var(--bench); }
.error { --tone: var(--ink); }
.limit { --tone: var(--good); }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1200px; margin: 0 auto; padding: 28px 20px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; color: var(--tone); }
h2 { margin: 28px 0 10px; font-size: 17px; }
h3 { margin: 0 0 8px; font-size: 16px; }
p { margin: 6px 0; }
ul { margin: 0; padding-left: 18px; }
a { color: inherit; }
code { font: 13px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; }
.card { margin-bottom: 12px; padding: 16px 20px; background: var(--card); border: 1px solid var(--line);
  border-radius: 8px; }
.card.good, .card.warn, .card.bad, .card.none { border-left: 5px solid var(--tone); }
.headline { margin-bottom: 12px; font-size: 18px; }
.muted, footer, th { color: var(--muted); }
footer { margin-top: 24px; font-size: 13px; }
.badge { display: inline-block; padding: 0 9px; border-radius: 10px; background: var(--tint); color: var(--tone);
  font-size: 13px; font-weight: 600; white-space: nowrap; }
.source { display: block; margin-top: 2px; padding: 5px 10px; border-radius: 5px; background: var(--page); }
table { width: 100%; border-collapse: collapse; }
th { text-align: left; font-weight: 500; }
.facts th { width: 110px; padding: 3px 12px 3px 0; vertical-align: top; }
.facts td { padding: 3px 0; }
.scroll { overflow-x: auto; }
.grid { font-size: 13px; overflow-wrap: normal; font-variant-numeric: tabular-nums; }
.grid th, .grid td { padding: 4px 8px; border-bottom: 1px solid var(--line); }
.grid td { white-space: nowrap; }
.grid tr:last-child td { border-bottom: 0; }
.grid .marked { background: var(--bad-tint); font-weight: 600; }
details { margin-top: 8px; }
summary { color: var(--muted); cursor: pointer; }
svg { display: block; width: 100%; }
svg text { fill: var(--muted); font-size: 12px; }
svg line { stroke: var(--line); }
svg .band { fill: var(--good-tint); }
svg circle { fill: var(--tone); }
svg circle.warn { fill: var(--warn-mark); }
svg .flag line { stroke: var(--bad); stroke-dasharray: 3 3; }
svg .flag text { fill: var(--card); font-size: 11px; font-weight: 700; }
tr:target, article:target { outline: 2px solid var(--bench); scroll-margin: 30vh; }
.row { display: flex; flex-wrap: wrap; gap: 0 12px; }
.row > * { flex: 1 1 380px; min-width: 0; }
.row > .wide { flex: 1.7 1 480px; }
.row > .narrow { flex: 1 1 260px; }
.card h2 { margin: 0 0 8px; font-size: 15px; }
.card h2 .muted { font-weight: 400; font-size: 13px; }
.row > .tile { display: flex; flex: 1 1 190px; flex-direction: column; padding: 12px 14px; text-decoration: none;
  font-size: 13px; }
.tile .status { margin-top: auto; padding-top: 4px; font-weight: 500; }
.tile .location { float: right; }
.tile b { font-size: 24px; font-variant-numeric: tabular-nums; }
a[href].tile:hover { border-color: var(--bench); }
.status { color: var(--tone); font-weight: 600; }
.status::before { content: var(--icon) "\a0"; }
.entry { display: block; margin: 0 -8px; padding: 6px 8px; border-radius: 6px; text-decoration: none; }
a[href].entry:hover { background: var(--page); }
.count { display: flex; justify-content: space-between; gap: 12px; font-size: 14px; }
.count > :last-child { white-space: nowrap; font-variant-numeric: tabular-nums; }
.bar { height: 4px; margin-top: 3px; border-radius: 2px; background: var(--none-tint); }
.bar div { height: 4px; border-radius: 2px; background: var(--good); }
.small { font-size: 13px; }
.small a { text-decoration: none; }
.legend { float: right; font-size: 12px; color: var(--muted); }
.legend span { margin-left: 12px; white-space: nowrap; }
.legend .key::before { content: "━\a0"; color: var(--tone); }
.legend .key.bench::before, .legend .key.limit::before { content: "╍\a0"; }
.legend .status { font-weight: 400; }
.tokens td { text-align: center; white-space: pre; }
.tokens a { text-decoration: none; }
.tokens .warn, .tokens .bad { background: var(--tint); font-weight: 700; }
.tokens .none { color: var(--muted); }
.compact { width: auto; }
.number { text-align: right; }
svg .series { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; }
svg .series.bench, svg .series.limit { stroke-dasharray: 5 4; }
svg .hit { fill: var(--ink); fill-opacity: 0; }
svg a:hover .hit { fill-opacity: 0.07; }
svg .cell { fill: var(--mark); }
svg a:hover .cell { stroke: var(--ink); }
svg .mark { fill: var(--ink); font-size: 11px; text-anchor: middle; pointer-events: none; }
svg .value { text-anchor: end; }
svg .bad .mark { fill: var(--card); font-weight: 700; }
svg .warn .glyph { fill: var(--warn); font-size: 8px; }
svg .group { fill: var(--ink); font-size: 13px; }
</style>
)";

} // namespace

Markup formatStyleSheet()
{
    return Markup() << styleElement;
}

} // namespace driftscope
