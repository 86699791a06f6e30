// An image as a card in a grid.

import { h, said } from "../core/dom.js";
import { nameOf } from "../core/format.js";
import { current, link } from "../core/route.js";
import { empty } from "../core/widgets.js";
import { matchOutline } from "../viewer/outlines.js";

/** By default it opens the image in the inspector. */
export function card(image, { href = link({ ...current(), open: image.id }), marks, below } = {}) {
  const name = nameOf(image);
  const thumbnail = h("img", { src: image.thumbnail_url, alt: "", loading: "lazy", draggable: "false" });
  const picture = h("div", { class: "thumbnail" }, thumbnail, matchOutline(image));
  return h(
    "li",
    { class: "card" },
    h("a", { href, title: name }, picture, h("span", { class: "name" }, said(name))),
    h("div", { class: "marks" }, marks),
    below,
  );
}

export function noImages({ name, state }) {
  const href = link({ view: "upload", collection: name });
  const [title, text, action] =
    state === "ingesting"
      ? [
          "The first images are on their way",
          "They can be searched as soon as they are indexed.",
          "See the progress",
        ]
      : [
          "No images yet",
          `Add some to ${name}. Each can be searched as soon as it is indexed.`,
          "Upload images",
        ];
  return empty("images", title, text, h("a", { class: "button primary", href }, action));
}
