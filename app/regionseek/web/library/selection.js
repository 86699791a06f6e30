// Ticking images, to delete them together.

import { api, path } from "../core/api.js";
import { confirmed, toast } from "../core/dialogs.js";
import { fill, h } from "../core/dom.js";
import { count, nameOf, number } from "../core/format.js";
import { button, checkbox } from "../core/widgets.js";

// The most ids that one call takes.
const BATCH = 10_000;

/** Asks first, and resolves to whether the images went. */
export async function deleteImages(collection, ids) {
  const amount = count(ids.length, "image");
  const text = "This cannot be undone. Files indexed in place stay on their disk.";
  if (!(await confirmed({ title: `Delete ${amount} from ${collection}?`, text, verb: "Delete" })))
    return false;
  for (let start = 0; start < ids.length; start += BATCH) {
    await api.post(path`collections/${collection}/delete`, { ids: ids.slice(start, start + BATCH) });
  }
  toast(`Deleted ${amount}.`);
  return true;
}

export function selection(collection, onDeleted) {
  const [boxes, chosen] = [new Map(), new Set()];
  const bar = h("div", { class: "selection", hidden: true });

  function choose(ids, on) {
    for (const id of ids) {
      if (on) chosen.add(id);
      else chosen.delete(id);
      if (boxes.has(id)) boxes.get(id).checked = on;
    }
    bar.hidden = !chosen.size;
    const clear = button("Clear", () => choose([...chosen], false), { class: "plain" });
    fill(
      bar,
      `${number(chosen.size)} selected`,
      clear,
      button("Delete", remove, { symbol: "trash", class: "danger" }),
    );
  }

  async function remove() {
    const ids = [...chosen];
    if (!(await deleteImages(collection.name, ids))) return;
    choose(ids, false);
    onDeleted(ids);
  }

  function boxFor(image) {
    const attributes = { "aria-label": `Select ${nameOf(image)}`, checked: chosen.has(image.id) };
    return boxes
      .set(
        image.id,
        checkbox((on) => choose([image.id], on), attributes),
      )
      .get(image.id);
  }

  return { bar, boxFor, choose, clear: () => choose([...chosen], false) };
}
