// Listing, creating and deleting collections.

import { api, fieldsOf, path } from "../core/api.js";
import { confirmed, toast } from "../core/dialogs.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { current, go, link, replace } from "../core/route.js";
import { badge, heading, iconButton, suggesting } from "../core/widgets.js";

const COVER_IMAGES = 4;

export function collectionsView(context) {
  const { collections } = context;
  const { missing } = current();
  const title = collections.length
    ? heading("Collections", "Each is searched on its own.")
    : heading(
        "Welcome to regionseek",
        "Create a collection and upload pictures. Then find any thing in them by drawing a box.",
      );
  const element = h(
    "div",
    { class: "narrow stack" },
    title,
    missing && h("p", { class: "error", role: "alert" }, `There is no collection named “${missing}”.`),
    creator(),
    h(
      "ul",
      { class: "collections" },
      collections.map((collection) => entry(collection, context)),
    ),
  );
  return { element };
}

function creator() {
  const name = h("input", { required: true, maxlength: 64, placeholder: "shop", autocapitalize: "off" });
  const profile = suggesting({ placeholder: "The server's default" });
  const error = h("p", { class: "error", role: "alert" });
  const suggest = async () => profile.suggest((await fieldsOf("/collections")).profile.examples);

  async function onsubmit(event) {
    event.preventDefault();
    await api.post("collections", { name: name.value.trim(), profile: profile.input.value.trim() }).then(
      (created) => go({ view: "upload", collection: created.name }),
      ({ message }) => fill(error, message),
    );
  }

  const form = h(
    "form",
    { class: "panel creator", "aria-label": "New collection", onsubmit },
    h("label", { class: "field" }, "Name", name),
    h("label", { class: "field" }, "Profile", profile.input, profile.list),
    h("button", { class: "primary" }, "Create collection"),
    error,
  );
  form.addEventListener("focusin", suggest, { once: true });
  return form;
}

function entry({ name, images, profile, state, text }, { signal, reload }) {
  const cover = h("div", { class: "cover" });
  api.get(path`collections/${name}/images`, { query: { limit: COVER_IMAGES }, signal }).then((page) =>
    fill(
      cover,
      page.images.map((image) => h("img", { src: image.thumbnail_url, alt: "" })),
    ),
  );

  async function remove() {
    const warning = `Its ${count(images, "image")} and its jobs go with it. This cannot be undone.`;
    if (!(await confirmed({ title: `Delete ${name}?`, text: warning, verb: "Delete" }))) return;
    await api.delete(path`collections/${name}`);
    toast(`Deleted ${name}.`);
    if (current().collection === name) replace({ view: "collections" });
    else reload();
  }

  const about = [count(images, "image"), profile, text && "search by words"].filter(Boolean).join(" · ");
  return h(
    "li",
    { class: "panel" },
    h(
      "a",
      { href: link({ collection: name }) },
      cover,
      h("div", {}, h("h2", {}, name), h("p", { class: "muted" }, about)),
    ),
    state !== "ready" && badge(state, "accent"),
    iconButton("trash", `Delete ${name}`, remove),
  );
}
