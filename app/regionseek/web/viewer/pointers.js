// Mouse, pen and touch on a viewer: one pointer draws, moves or stretches the box, or pans; two pinch.

import { between, moved, stretched } from "./boxes.js";

// A hand that moves less than this many CSS pixels meant to click.
const SLIP = 5;

export function followPointers(viewer) {
  const { stage, camera } = viewer;
  const pointers = new Map();
  let drag = null;

  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  function abandon() {
    if (drag) viewer.setBox(drag.box);
    drag = null;
  }

  stage.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    if (pointers.size > 1) return abandon();
    const pans = viewer.pans || event.button === 1 || event.shiftKey;
    drag = pans ? null : { start: pointOf(event), box: viewer.box, grip: event.target.dataset.grip };
  });

  stage.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [before, point] = [hand(pointers), pointOf(event)];
    const after = hand(pointers.set(event.pointerId, point));
    if (!drag) return viewer.look(after.spread / before.spread, before, after);
    drag.began ||= Math.hypot(point.x - drag.start.x, point.y - drag.start.y) > SLIP;
    if (drag.began)
      viewer.setBox(dragged(drag, camera.toPicture(drag.start), camera.toPicture(point), viewer.picture));
  });

  stage.addEventListener("pointerup", ({ pointerId }) => {
    pointers.delete(pointerId);
    if (drag?.began) viewer.commit();
    drag = null;
  });

  stage.addEventListener("pointercancel", ({ pointerId }) => {
    pointers.delete(pointerId);
    abandon();
  });

  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad arrives as small turns of the wheel with Control held.
    viewer.look(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), pointOf(event));
  });
}

/** The middle of the first two pointers, and how far apart they are. */
function hand(pointers) {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) || 1 };
}

function dragged({ box, grip }, from, to, picture) {
  if (!grip) return between({ left: from.x, top: from.y, right: to.x, bottom: to.y }, picture);
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  return grip === "all" ? moved(box, dx, dy, picture) : stretched(box, grip.split(" "), dx, dy, picture);
}
