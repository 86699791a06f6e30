// Browsing a collection's images.

import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, size } from "../core/format.js";
import { current, whenChanged } from "../core/route.js";
import { empty, failure, heading, patientButton } from "../core/widgets.js";
import { filterOf } from "../search/conditions.js";
import { fieldSampler } from "../search/fields.js";
import { filterEditor } from "../search/filters.js";
import { card, noImages } from "./cards.js";
import { selection } from "./selection.js";

const PAGE_SIZE = 60;

export function imagesView({ collection, signal }) {
  const [title, body, cards] = [h("div"), h("div"), new Map()];
  const filters = filterEditor(fieldSampler(collection));
  const chosen = selection(collection, forget);
  let [total, wanted] = [collection.images, null];

  const retitle = () => fill(title, heading("Images", `${count(total, "image")} in ${collection.name}`));

  function forget(ids) {
    for (const id of ids) cards.get(id)?.remove();
    chosen.choose(ids, false);
    total -= ids.length;
    retitle();
    if (!body.querySelector(".card")) show(filterOf(current()));
  }

  function cardOf(image) {
    const below = h("p", { class: "note" }, size(image));
    return cards.set(image.id, card(image, { marks: chosen.boxFor(image), below })).get(image.id);
  }

  async function listing(filter) {
    const grid = h("ul", { class: "grid" });
    const more = patientButton("More images", async () => (await extend())[0]?.querySelector("a").focus(), {
      class: "more",
    });
    let after = null;

    async function extend() {
      const query = { after, limit: PAGE_SIZE, filter: filter && JSON.stringify(filter) };
      const { images, next } = await api.get(path`collections/${collection.name}/images`, { query, signal });
      const added = images.map(cardOf);
      [after, more.hidden] = [next, !next];
      grid.append(...added);
      return added;
    }

    if ((await extend()).length) return [grid, more];
    return filter
      ? empty("search", "No image passes", "Loosen a condition, or remove it.")
      : noImages(collection);
  }

  async function show(filter) {
    chosen.clear();
    const mine = (wanted = listing(filter).catch((error) => failure(error, () => show(filter))));
    const content = await mine;
    if (mine === wanted) fill(body, content);
  }

  const showOnce = whenChanged(show);

  function update(route) {
    filters.update(route);
    showOnce(filterOf(route));
  }

  retitle();
  return {
    element: h("div", { class: "wide stack" }, title, total > 0 && filters.element, body, chosen.bar),
    update,
    forget,
  };
}
