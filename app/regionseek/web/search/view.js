// The search: the query on one side, its hits on the other.

import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { change, current, whenChanged } from "../core/route.js";
import { results } from "./results.js";
import { narrowing, ranking } from "./settings.js";
import { subject } from "./subject.js";

export function searchView(context) {
  const { collection } = context;
  const hits = results(context);
  const parts = [
    collection.text && words(),
    subject(context),
    narrowing(collection),
    ranking(collection),
  ].filter(Boolean);
  const query = h(
    "section",
    { class: "query", "aria-label": "Query" },
    parts.map(({ element }) => element),
  );
  const search = whenChanged(hits.show);

  function update(route) {
    search({ ...route, open: undefined });
    for (const part of parts) part.update(route);
  }

  return {
    element: h("div", { class: "search" }, query, hits.element),
    update,
    hit: hits.hit,
    forget: () => hits.show(current()),
  };
}

function words() {
  const input = h("input", { type: "search", dir: "auto", maxlength: 500, "aria-label": "Search by words" });
  const submit = () => change({ text: input.value.trim() });
  input.addEventListener("input", () => input.value || submit());
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const showText = whenChanged((text) => (input.value = text));

  function update(route) {
    showText(route.text ?? "");
    input.placeholder =
      route.image || route.upload ? "Add words, such as “in red”" : "Describe it, such as “a red bicycle”";
  }

  return { element: h("form", { class: "words", role: "search", onsubmit }, icon("search"), input), update };
}
