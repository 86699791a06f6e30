// The keyboard on a viewer.

import { between, moved, stretched } from "./boxes.js";

export const HELP =
  "Enter draws a box. Arrows move it, and with Shift resize it. Delete removes it. Plus and minus zoom.";
export const ZOOM_STEP = 1.5;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 };
// In CSS pixels, so that zooming in makes the steps finer.
const STEP = 10;
// A run of key presses is one search, and one step of the back button.
const PAUSE_MS = 350;

export function followKeys(viewer) {
  const { stage, camera, picture } = viewer;
  let timer;

  function edit(box) {
    viewer.setBox(box);
    clearTimeout(timer);
    timer = setTimeout(() => stage.isConnected && viewer.commit(), PAUSE_MS);
  }

  function arrow([right, down], resizes) {
    const { x, y } = camera.middle;
    if (!viewer.box || viewer.pans)
      return viewer.look(1, { x: x + 4 * STEP * right, y: y + 4 * STEP * down }, { x, y });
    const step = Math.max(STEP / camera.scale, 1);
    const shift = [right * step, down * step, picture];
    edit(resizes ? stretched(viewer.box, ["right", "bottom"], ...shift) : moved(viewer.box, ...shift));
  }

  stage.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) arrow(ARROWS[key], event.shiftKey);
    else if (key in ZOOMS) viewer.look(ZOOMS[key]);
    else if (key === "Enter") edit(viewer.box ?? middleHalf(camera.visible, picture));
    else if (key === "Delete" || key === "Backspace") edit(null);
    else return;
    event.preventDefault();
  });
}

const middleHalf = ({ x, y, width, height }, picture) =>
  between(
    { left: x + width / 4, top: y + height / 4, right: x + 0.75 * width, bottom: y + 0.75 * height },
    picture,
  );
