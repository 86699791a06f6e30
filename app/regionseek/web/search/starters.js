// What stands in for hits before there is a query.

import { api, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { link, searchFor } from "../core/route.js";
import { heading } from "../core/widgets.js";
import { card, noImages } from "../library/cards.js";

const SHOWN = 15;

export async function starters(collection, signal) {
  const { images } = await api.get(path`collections/${collection.name}/images`, {
    query: { limit: SHOWN },
    signal,
  });
  if (!images.length) return noImages(collection);
  const cards = images.map((image) => card(image, { href: link(searchFor({ image: image.id })) }));
  const text = `Bring a picture, or start from one of the ${count(collection.images, "image")} in ${collection.name}.`;
  return [heading("Find a thing, and where it is", text), h("ul", { class: "grid" }, cards)];
}
