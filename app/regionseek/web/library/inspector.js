// One image, large, over any view: its match, metadata and regions, and a search for it or a part of it.

import { api, download } from "../core/api.js";
import { fill, h, said } from "../core/dom.js";
import { count, percent, size } from "../core/format.js";
import { current, go, link, replace, searchFor, whenChanged } from "../core/route.js";
import { button, failure, iconButton, select } from "../core/widgets.js";
import { flattened } from "../search/fields.js";
import { marks } from "../search/hits.js";
import { shareTable } from "../search/shares.js";
import { spelled } from "../viewer/boxes.js";
import { matchOutline, regionOutlines } from "../viewer/outlines.js";
import { imagePath, storedPicture } from "../viewer/pictures.js";
import { Viewer } from "../viewer/viewer.js";
import { deleteImages } from "./selection.js";

/** A function that shows the image that the route has `open`, or none. */
export function inspector() {
  const dialog = h("dialog", { class: "inspector", "aria-label": "Image" });
  let [cameFrom, host] = [null, null];

  // Going back leaves the history as it was before the image was opened.
  function close() {
    const closed = { ...current(), open: null };
    if (cameFrom === link(closed)) history.back();
    else replace(closed);
  }

  const show = whenChanged(async (_, id) => {
    if (!id) return dialog.close();
    const closer = iconButton("close", "Close", close, { class: "plain closer" });
    fill(dialog, closer).showModal();
    const content = await details(host, id, close).catch(failure);
    if (closer.isConnected) dialog.append(h("div", { class: "details" }, content));
  });

  addEventListener("hashchange", ({ oldURL }) => (cameFrom = new URL(oldURL).hash));
  dialog.addEventListener("click", ({ target }) => target === dialog && close());
  dialog.addEventListener("close", () => !dialog.open && current().open && close());
  document.body.append(dialog);
  return (route, screen) => {
    host = screen;
    show(route.collection, screen.collection && route.open);
  };
}

async function details({ collection, view }, id, close) {
  const url = imagePath(collection.name, id);
  const parts = [storedPicture(collection.name, id), api.get(`${url}/regions`), view.hit?.(id)];
  const [picture, { regions }, hit] = await Promise.all(parts);
  const { image } = picture;
  const what = h("span", {}, "Search for this image");
  const viewer = new Viewer(picture, (box) => fill(what, `Search for this ${box ? "part" : "image"}`));
  const ask = () => go(searchFor({ image: id, box: spelled(viewer.box) }));
  const again = button(what, ask, { symbol: "search", class: "primary" });
  const draw = (extractor) =>
    fill(viewer.marks, extractor ? regionOutlines(image, regions[extractor]) : hit && matchOutline(hit));
  const layers = Object.entries(regions).map(([name, boxes]) => [
    name,
    `${name}: ${count(boxes.length, "region")}`,
  ]);

  async function remove() {
    if (!(await deleteImages(collection.name, [id]))) return;
    close();
    view.forget?.([id]);
  }

  draw();
  const facts = [
    ["Size", size(image)],
    ["Type", image.media_type],
    ["Id", id],
    image.source && ["Source", image.source],
  ];
  const metadata = flattened(image.metadata);
  const side = h(
    "div",
    { class: "side stack" },
    h("h2", {}, said(picture.name)),
    h(
      "div",
      { class: "row" },
      again,
      iconButton("download", "Download the original", () => download(`${url}/file`, image.name)),
      iconButton("trash", "Delete the image", remove),
    ),
    hit && hit.score !== null && section("Match", matchFacts(hit), shareTable(hit, collection.systems)),
    section("Regions", select("Regions", [["", "Hidden"], ...layers], draw)),
    metadata.length > 0 && section("Metadata", definitions(metadata)),
    section("File", definitions(facts)),
  );
  return [viewer.element, side];
}

const section = (title, ...content) => h("section", {}, h("h3", {}, title), content);

const definitions = (pairs) =>
  h(
    "dl",
    {},
    pairs.filter(Boolean).map(([name, value]) => [h("dt", {}, said(name)), h("dd", {}, said(value))]),
  );

const matchFacts = (hit) =>
  definitions([
    ["Confidence", [percent(hit.confidence), " ", marks(hit)]],
    hit.box && ["Box", `${size(hit.box)} at ${hit.box.x}, ${hit.box.y}`],
    hit.inliers && ["Geometry", `${count(hit.inliers, "keypoint")} in line`],
  ]);
