// The hits of the search that the address describes, a page at a time.

import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { change } from "../core/route.js";
import { button, empty, failure, patientButton } from "../core/widgets.js";
import { routeOf } from "./conditions.js";
import { hitCard } from "./hits.js";
import { PAGE_SIZE, asksSomething, search } from "./request.js";
import { legend } from "./shares.js";
import { starters } from "./starters.js";

export function results(context) {
  const { systems } = context.collection;
  const [status, body] = [h("p", { role: "status" }), h("div")];
  const [votes, key] = [h("span"), h("div", { class: "legend" })];
  const element = h(
    "section",
    { class: "results", "aria-label": "Hits" },
    h("div", { class: "summary" }, status, votes, key),
    body,
  );
  let [hits, running, answered] = [[], null, null];

  async function show(route) {
    running?.abort();
    running = new AbortController();
    const signal = AbortSignal.any([running.signal, context.signal]);
    element.ariaBusy = true;
    answered = asksSomething(route) ? found(route, signal) : idle(signal);
    const content = await answered.catch((error) => {
      signal.throwIfAborted();
      tell([]);
      return failure(error, () => show(route));
    });
    const focused = document.activeElement.dataset.vote;
    fill(body, content);
    fill(votes, votesNote(route));
    element.ariaBusy = false;
    if (focused) body.querySelector(`[data-vote="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }

  async function idle(signal) {
    tell([]);
    return starters(context.collection, signal);
  }

  async function found(route, signal) {
    const grid = h("ol", { class: "grid" });
    const more = patientButton("More hits", async () => (await extend(hits))[0]?.querySelector("a").focus(), {
      class: "more",
    });

    async function extend(earlier) {
      const { results, took_ms } = await search(route, context, earlier.length, signal);
      const page = results.slice(0, PAGE_SIZE);
      const cards = page.map((hit) => hitCard(hit, route, systems));
      more.hidden = results.length <= PAGE_SIZE;
      grid.append(...cards);
      tell(
        [...earlier, ...page],
        `${more.hidden ? "" : "First "}${count(earlier.length + page.length, "hit")}`,
        took_ms,
      );
      return cards;
    }

    return (await extend([])).length ? [grid, more] : nothing(context.collection);
  }

  function tell(shown, amount, milliseconds) {
    hits = shown;
    fill(status, amount && [h("b", {}, amount), ` in ${number(Math.ceil(milliseconds))} ms`]);
    fill(key, legend(hits, systems));
  }

  /** It waits for the search, since going back may reopen a hit before that has answered. */
  async function hit(id) {
    await Promise.allSettled([answered]);
    return hits.find((each) => each.id === id);
  }

  return { element, show, hit };
}

function votesNote({ positive, negative }) {
  const amount = positive.length + negative.length;
  const clear = () => change({ positive: null, negative: null });
  return amount > 0 && button(`Clear ${count(amount, "vote")}`, clear, { symbol: "close", class: "chip" });
}

function nothing(collection) {
  if (!collection.images) return starters(collection);
  const clear = () => change({ ...routeOf([]), copies: null, confidence: null, group: null });
  const text = "No image passes the filters of this search.";
  return empty("search", "No hits", text, button("Clear the filters", clear));
}
