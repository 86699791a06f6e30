// The query's picture, with its box.

import { fill, h, said } from "../core/dom.js";
import { picker } from "../core/files.js";
import { size } from "../core/format.js";
import { icon } from "../core/icons.js";
import { change, current, go, searchFor, whenChanged } from "../core/route.js";
import { iconButton } from "../core/widgets.js";
import { parsed, spelled } from "../viewer/boxes.js";
import { filePicture, storedPicture } from "../viewer/pictures.js";
import { Viewer } from "../viewer/viewer.js";

const PICTURES = { accept: "image/*,.heic,.heif,.tif,.tiff,.jp2" };

export function subject({ collection, queries }) {
  const element = h("div", { class: "subject" });
  const choose = (label, attributes) =>
    picker(label, PICTURES, ([{ file }]) => queries.ask(file), attributes);
  let [viewer, wanted] = [null, null];

  const load = async (image, upload, page) =>
    upload ? filePicture(queries.file(upload), page) : image && storedPicture(collection.name, image);

  const show = whenChanged(async (image, upload, page) => {
    const mine = (wanted = load(image, upload, page));
    element.ariaBusy = true;
    // A picture that cannot be shown cannot be searched with either, and the hits then give the reason.
    const picture = await mine.catch(() => null);
    if (mine !== wanted) return;
    element.ariaBusy = false;
    viewer = picture && new Viewer(picture, (box) => change({ box: spelled(box) }));
    viewer?.setBox(parsed(current().box));
    fill(element, picture ? [caption(picture, page), viewer.element] : dropZone());
  });

  const dropZone = () =>
    h(
      "div",
      { class: "drop" },
      icon("box"),
      h("h2", {}, "Search by a picture"),
      h("p", {}, "Drop or paste one anywhere, then draw a box around the thing you want."),
      choose("Choose a picture", { class: "primary" }),
    );

  const caption = (picture, page) =>
    h(
      "div",
      { class: "caption" },
      h("h2", { title: `${picture.name}, ${size(picture)}` }, said(picture.name)),
      picture.pages > 1 && pager(page, picture.pages),
      choose("Change", { class: "plain" }),
      iconButton("close", "Remove the picture", () => go(searchFor({ text: current().text }))),
    );

  function update(route) {
    viewer?.setBox(parsed(route.box));
    show(route.image, route.upload, Number(route.page ?? 1));
  }

  return { element, update };
}

function pager(value, max) {
  const onchange = ({ target }) => target.reportValidity() && change({ page: target.value, box: null });
  const input = h("input", {
    type: "number",
    "aria-label": "Page",
    required: true,
    min: 1,
    max,
    value,
    onchange,
  });
  return h("label", { class: "row pager" }, "Page", input, `of ${max}`);
}
