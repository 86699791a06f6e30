// A picture to zoom, pan and draw a box on.

import { fill, h } from "../core/dom.js";
import { percent, size } from "../core/format.js";
import { button, iconButton } from "../core/widgets.js";
import { placed } from "./boxes.js";
import { Camera } from "./camera.js";
import { HELP, ZOOM_STEP, followKeys } from "./keys.js";
import { followPointers } from "./pointers.js";

const GRIPS = ["top", "right", "bottom", "left", "top left", "top right", "bottom right", "bottom left"];
const SHARPEN_MS = 200;
const MAX_CROP = 2048;

export class Viewer {
  box = null;
  pans = false;
  #timer;

  /** `onBox` gets the box, or null, when the user has finished changing it. */
  constructor(picture, onBox) {
    Object.assign(this, { picture, onBox });
    this.image = imageOf(picture.blob);
    this.detail = h("div", { class: "layer" });
    this.marks = h("div", { class: "layer" });
    this.shade = h("div", { class: "shade" });
    this.frame = h(
      "div",
      { class: "frame", "data-grip": "all" },
      GRIPS.map((grip) => h("i", { "data-grip": grip })),
    );
    const layers = [
      this.image,
      this.detail,
      this.marks,
      h("div", { class: "layer" }, this.shade),
      this.frame,
    ];
    this.sheet = h("div", { class: "sheet" }, layers);
    const named = { role: "application", "aria-label": `Picture: ${picture.name}`, "aria-description": HELP };
    this.stage = h(
      "div",
      { class: "stage", tabindex: 0, ...named },
      this.sheet,
      h("p", { class: "keys" }, HELP),
    );
    this.camera = new Camera(this.stage, picture);
    this.element = h("div", { class: "viewer" }, this.stage, this.#toolbar());
    followPointers(this);
    followKeys(this);
    new ResizeObserver(() => this.look(1)).observe(this.stage);
    this.setBox(null);
  }

  setBox(box) {
    this.box = box;
    for (const element of [this.frame, this.shade, this.clear]) element.hidden = !box;
    for (const { style } of box ? [this.frame, this.shade] : [])
      Object.assign(style, placed(box, this.picture));
    const place = box && h("span", { class: "unseen" }, ` at ${box.x}, ${box.y}`);
    fill(this.status, box ? [`Box ${size(box)}`, place] : "Drag to draw a box");
  }

  commit() {
    this.onBox(this.box);
  }

  /** Takes what `Camera.move` does. */
  look(...movement) {
    this.camera.move(...movement);
    Object.assign(this.sheet.style, this.camera.placement);
    this.zoom.textContent = percent(this.camera.scale);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sharpen(), SHARPEN_MS);
  }

  /** Lays the original's own pixels over the part in sight, once zooming has outrun the preview. */
  async #sharpen() {
    const { picture, camera } = this;
    const [timer, box, needed] = [this.#timer, camera.visible, Math.min(camera.scale * devicePixelRatio, 1)];
    if (!picture.crop || camera.zoom === 1 || this.image.naturalWidth >= needed * picture.width) return;
    const side = Math.min(Math.max(Math.ceil(needed * Math.max(box.width, box.height)), 16), MAX_CROP);
    const blob = await picture.crop(box, side);
    if (timer === this.#timer) fill(this.detail, imageOf(blob, placed(box, picture)));
  }

  #toolbar() {
    const pan = iconButton("pan", "Pan instead of drawing", () => {
      pan.ariaPressed = this.pans = this.stage.classList.toggle("pans");
    });
    pan.ariaPressed = false;
    this.status = h("output");
    this.zoom = button("", () => this.look(0), { class: "plain zoom", title: "Fit", "aria-label": "Fit" });
    this.clear = iconButton("close", "Remove the box", () => {
      this.setBox(null);
      this.commit();
    });
    return h(
      "div",
      { class: "toolbar" },
      h("div", { class: "row" }, this.status, this.clear),
      pan,
      iconButton("minus", "Zoom out", () => this.look(1 / ZOOM_STEP)),
      this.zoom,
      iconButton("plus", "Zoom in", () => this.look(ZOOM_STEP)),
    );
  }
}

function imageOf(blob, style = {}) {
  const src = URL.createObjectURL(blob);
  return h("img", { src, alt: "", draggable: "false", style, onload: () => URL.revokeObjectURL(src) });
}
