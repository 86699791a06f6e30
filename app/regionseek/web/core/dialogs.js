// What interrupts: questions, and short notes.

import { h } from "./dom.js";

const TOAST_MS = 7000;

/** Resolves to whether the deed was confirmed. */
export const confirmed = ({ title, text, verb }) => asked(title, [h("p", {}, text)], verb, "danger");

/** Calls made while the question is open share its answer. */
export const askForKey = shared(async (detail, wasRefused) => {
  // A header can hold nothing but these characters.
  const input = h("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
  });
  const body = [
    wasRefused ? h("p", { class: "error" }, detail) : h("p", {}, "It is kept until you close this tab."),
    h("label", { class: "field" }, "API key", input),
  ];
  if (await asked("This server needs a key", body, "Continue", "primary")) return input.value.trim();
  throw new Error(detail);
});

export function toast(...message) {
  const [tray, note] = [document.getElementById("toasts"), h("p", {}, message)];
  // Shown anew, it rises above any dialog.
  tray.hidePopover();
  tray.showPopover();
  tray.append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** An action that fails needs no handler of its own. */
export function reportFailures() {
  addEventListener("unhandledrejection", (event) => {
    const { name, message } = event.reason;
    if (name !== "AbortError") toast(message);
    // Any other kind is a bug, which the console should show too.
    if (name === "AbortError" || name === "Error") event.preventDefault();
  });
}

function asked(title, body, verb, tone) {
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const actions = h("div", { class: "row end" }, cancel, h("button", { class: tone, value: "yes" }, verb));
  const content = h(
    "form",
    { method: "dialog", class: "stack" },
    h("h2", { id: "question" }, title),
    body,
    actions,
  );
  const dialog = h("dialog", { class: "question", "aria-labelledby": "question" }, content);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

function shared(ask) {
  let open = null;
  return (...given) => (open ??= ask(...given).finally(() => (open = null)));
}
