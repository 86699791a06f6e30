// Each system's part in a hit. A system keeps its colour from one search to the next.

import { h, said } from "../core/dom.js";
import { percent } from "../core/format.js";

const COLOURS = 6;

const everyVoice = (systems) => [...systems, ...systems.map((name) => `${name}.text`)];

const colourOf = (system, systems) => ({
  background: `var(--system-${everyVoice(systems).indexOf(system) % COLOURS})`,
});

const labelled = (system, systems) => [
  h("i", { class: "swatch", style: colourOf(system, systems) }),
  said(system),
];

const standings = (hit) => Object.entries(hit.explain ?? {});

export function shareBar(hit, systems) {
  const parts = standings(hit).filter(([, { share }]) => share > 0);
  const label = parts.map(([system, { share }]) => `${system} ${percent(share)}`).join(", ");
  const named = parts.length ? { role: "img", title: label, "aria-label": `Shares: ${label}` } : {};
  const segment = ([system, { share }]) =>
    h("i", { style: { flexGrow: share, ...colourOf(system, systems) } });
  return h("div", { class: "shares", ...named }, parts.map(segment));
}

export function legend(hits, systems) {
  const heard = new Set(hits.flatMap(standings).map(([system]) => system));
  return everyVoice(systems)
    .filter((system) => heard.has(system))
    .map((system) => h("span", {}, labelled(system, systems)));
}

export function shareTable(hit, systems) {
  const row = ([system, { share, score, rank }]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, labelled(system, systems)),
      [percent(share), score.toFixed(3), rank].map((value) => h("td", {}, value)),
    );
  const head = h(
    "tr",
    {},
    ["System", "Share", "Score", "Rank"].map((name) => h("th", { scope: "col" }, name)),
  );
  const rows = standings(hit).map(row);
  return (
    rows.length > 0 && [
      shareBar(hit, systems),
      h("table", { class: "standings" }, h("thead", {}, head), h("tbody", {}, rows)),
    ]
  );
}
