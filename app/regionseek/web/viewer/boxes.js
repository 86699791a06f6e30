// Arithmetic on boxes {x, y, width, height}, in pixels of the upright original.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const spelled = (box) => box && [box.x, box.y, box.width, box.height].join(",");

export function parsed(text) {
  const [x, y, width, height] = (text ?? "").split(",").map(Number);
  return width > 0 && height > 0 ? { x, y, width, height } : null;
}

export const edges = ({ x, y, width, height }) => ({ left: x, top: y, right: x + width, bottom: y + height });

/** Whole pixels inside `picture`, one at least. The edges may have crossed. */
export function between({ left, top, right, bottom }, picture) {
  const span = (a, b, length) => {
    const start = clamp(Math.round(Math.min(a, b)), 0, length - 1);
    return [start, clamp(Math.round(Math.max(a, b)), start + 1, length) - start];
  };
  const [[x, width], [y, height]] = [span(left, right, picture.width), span(top, bottom, picture.height)];
  return { x, y, width, height };
}

export const moved = (box, dx, dy, picture) => ({
  ...box,
  x: clamp(Math.round(box.x + dx), 0, picture.width - box.width),
  y: clamp(Math.round(box.y + dy), 0, picture.height - box.height),
});

/** `sides` names the edges that move. */
export function stretched(box, sides, dx, dy, picture) {
  const [shift, ends] = [{ left: dx, right: dx, top: dy, bottom: dy }, edges(box)];
  for (const side of sides) ends[side] += shift[side];
  return between(ends, picture);
}

export function corners(box) {
  const { left, top, right, bottom } = edges(box);
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
}

/** The style that lays an element over this box of an element that shows the whole picture. */
export const placed = (box, picture) => ({
  left: `${(100 * box.x) / picture.width}%`,
  top: `${(100 * box.y) / picture.height}%`,
  width: `${(100 * box.width) / picture.width}%`,
  height: `${(100 * box.height) / picture.height}%`,
});
