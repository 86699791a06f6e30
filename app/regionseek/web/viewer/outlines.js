// Shapes drawn over a picture. They line up with an <img> of the same size that is fitted inside it.

import { svg } from "../core/dom.js";
import { corners } from "./boxes.js";

/** Where a hit's match lies: its quadrilateral if geometry found one, else its box. */
export function matchOutline(hit) {
  const points = hit.quadrilateral ?? (hit.box && corners(hit.box));
  if (!points) return null;
  const [shape, whole] = [
    polygon(points),
    polygon(corners({ x: 0, y: 0, width: hit.width, height: hit.height })),
  ];
  // A quadrilateral may reach past the picture, and an inner <svg> cuts it off.
  const inside = svg(
    "svg",
    { width: hit.width, height: hit.height },
    svg("path", { class: "outside", d: whole + shape }),
    svg("path", { class: "match", d: shape }),
  );
  return overlay(hit, inside);
}

export const regionOutlines = (image, boxes) =>
  overlay(image, svg("path", { class: "regions", d: boxes.map((box) => polygon(corners(box))).join("") }));

const polygon = (points) => `M${points.map(({ x, y }) => `${x} ${y}`).join("L")}Z`;

const overlay = ({ width, height }, content) =>
  svg("svg", { class: "overlay", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, content);
