// Line icons on a grid of 24.

import { svg } from "./dom.js";

const PATHS = {
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 20 20",
  images:
    "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2M4 16l5-5 9 9M14 16l3-3 3 3M15 8.5h.1",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3",
  download: "M12 4v11M7.5 10.5 12 15l4.5-4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3",
  duplicates:
    "M10 8h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-8a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2M4 15V6a2 2 0 0 1 2-2h9",
  collections: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  box: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  pan: "M12 3v18M3 12h18M9.5 5.5 12 3l2.5 2.5M9.5 18.5 12 21l2.5-2.5M5.5 9.5 3 12l2.5 2.5M18.5 9.5 21 12l-2.5 2.5",
  up: "M4 11h4v9H4zM8 11l4-7c2 0 2.5 1.5 2 3l-.7 3H19c1 0 1.7 1 1.4 2l-1.7 6.5c-.2.9-1 1.5-2 1.5H8",
  down: "M4 13h4V4H4zM8 13l4 7c2 0 2.5-1.5 2-3l-.7-3H19c1 0 1.7-1 1.4-2l-1.7-6.5c-.2-.9-1-1.5-2-1.5H8",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  alert: "M12 4l9 16H3zM12 10v4M12 17h.1",
  key: "M12 15.5a4 4 0 1 1-8 0 4 4 0 0 1 8 0M11 12.5 19.5 4M16 7.5l3 3",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
