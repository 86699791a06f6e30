// The two folding panels under the query: which images may be hits, and how they are ranked.

import { fieldsOf } from "../core/api.js";
import { fill, h, said } from "../core/dom.js";
import { percent } from "../core/format.js";
import { change, current } from "../core/route.js";
import { checkbox, select, suggesting } from "../core/widgets.js";
import { conditionsOf } from "./conditions.js";
import { fieldSampler } from "./fields.js";
import { filterEditor } from "./filters.js";

export function narrowing(collection) {
  const sampleFields = fieldSampler(collection);
  const filters = filterEditor(sampleFields);
  const group = suggesting({
    placeholder: "A field, for one hit per value",
    onchange: ({ target }) => change({ group: target.value.trim() }),
    onfocus: async () => group.suggest((await sampleFields()).keys()),
  });
  const copies = checkbox((on) => change({ copies: on && "1" }));
  const least = h("span", { class: "muted", "aria-hidden": "true" });
  const tell = () => fill(least, confidence.valueAsNumber ? percent(confidence.valueAsNumber) : "Any");
  const onchange = () => change({ confidence: confidence.valueAsNumber });
  const confidence = h("input", { type: "range", min: 0, max: 0.95, step: 0.05, oninput: tell, onchange });
  const { element, count } = panel(
    "Filters",
    filters.element,
    h("label", { class: "field" }, "Group by", group.input, group.list),
    h("label", { class: "field" }, h("span", { class: "row apart" }, "Lowest confidence", least), confidence),
    h("label", { class: "row" }, copies, "Only copies of the picture"),
  );

  function update(route) {
    filters.update(route);
    [group.input.value, copies.checked, confidence.value] = [
      route.group ?? "",
      !!route.copies,
      route.confidence ?? 0,
    ];
    tell();
    count([...conditionsOf(route), route.group, route.copies, route.confidence]);
  }

  return { element, update };
}

export function ranking(collection) {
  const fusion = select("Fusion rule", [["", "The profile's own"]], (rule) => change({ fusion: rule }));
  const rerank = checkbox((on) => change({ plain: !on && "1" }));
  const toggle = () => change({ without: collection.systems.filter((_, i) => !systems[i].checked) });
  const systems = collection.systems.map(() => checkbox(toggle));
  const labelled = systems.map((box, i) => h("label", { class: "row" }, box, said(collection.systems[i])));
  const { element, count } = panel(
    "Ranking",
    h("label", { class: "field" }, "Fusion rule", fusion),
    h(
      "fieldset",
      { class: "field" },
      h("legend", {}, "Systems"),
      h("div", { class: "row systems" }, labelled),
    ),
    h("label", { class: "row" }, rerank, "Re-rank the fused hits"),
  );

  async function listRules() {
    const rules = (await fieldsOf("/search")).fusion.anyOf.flatMap((choice) => choice.enum ?? []);
    fusion.append(...rules.map((rule) => new Option(rule)));
    update(current());
  }

  function update(route) {
    [fusion.value, rerank.checked] = [route.fusion ?? "", !route.plain];
    systems.forEach((box, i) => (box.checked = !route.without.includes(collection.systems[i])));
    count([route.fusion, route.plain, route.without.length]);
  }

  element.addEventListener("toggle", listRules, { once: true });
  return { element, update };
}

/** `count` shows how many of the given settings are in force, so that none acts unseen while it is folded. */
function panel(title, ...content) {
  const badge = h("span", { class: "badge accent" });
  const element = h(
    "details",
    { class: "panel" },
    h("summary", {}, title, badge),
    h("div", { class: "stack" }, content),
  );
  const count = (settings) => {
    const active = settings.filter(Boolean).length;
    fill(badge, active > 0 && `${active} set`);
  };
  return { element, count };
}
