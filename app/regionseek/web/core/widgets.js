// The small controls that every view uses.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const button = (label, onclick, { symbol, ...attributes } = {}) =>
  h("button", { type: "button", onclick, ...attributes }, symbol && icon(symbol), label);

export const iconButton = (symbol, label, onclick, attributes) =>
  button(null, onclick, { symbol, class: "plain", title: label, "aria-label": label, ...attributes });

export const badge = (label, tone = "") => h("span", { class: `badge ${tone}` }, label);

/** `choices` are [value, label] pairs. */
export const select = (label, choices, onchange) =>
  h(
    "select",
    { "aria-label": label, onchange: ({ target }) => onchange(target.value) },
    choices.map(([value, text]) => new Option(text, value)),
  );

export const checkbox = (onchange, attributes) =>
  h("input", { type: "checkbox", onchange: ({ target }) => onchange(target.checked), ...attributes });

/** A text box with suggestions: {input, list, suggest(values)}. Both elements must be in the page. */
export function suggesting(attributes) {
  const list = h("datalist", { id: `list-${crypto.getRandomValues(new Uint32Array(2)).join("-")}` });
  const input = h("input", { list: list.id, dir: "auto", autocomplete: "off", ...attributes });
  return {
    input,
    list,
    suggest: (values) => list.replaceChildren(...[...values].map((value) => new Option(value))),
  };
}

export const heading = (title, text, ...actions) =>
  h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", {}, title), h("p", {}, text)),
    h("div", { class: "row" }, actions),
  );

export const empty = (symbol, title, text, ...actions) =>
  h(
    "div",
    { class: "empty" },
    icon(symbol),
    h("h2", {}, title),
    h("p", {}, text),
    h("div", { class: "row" }, actions),
  );

export const failure = (error, retry) =>
  h(
    "div",
    { role: "alert" },
    empty("alert", "That did not work", error.message, retry && button("Try again", retry)),
  );

/** A button that is off while its action runs, so that a second click cannot repeat it. */
export function patientButton(label, act, attributes) {
  async function run() {
    element.disabled = true;
    await act().finally(() => (element.disabled = false));
  }
  const element = button(label, run, attributes);
  return element;
}
