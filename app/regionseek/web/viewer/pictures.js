// A picture is {name, width, height, pages, blob, crop?(box, side)}. Its size is the upright original's,
// while `blob` may be smaller; `crop` then fetches a part in full detail.

import { api, form, path, request } from "../core/api.js";
import { nameOf } from "../core/format.js";
import { spelled } from "./boxes.js";

const SIDE = 1600;
const JPEG = 0xffd8;

export const imagePath = (collection, id) => path`collections/${collection}/images/${id}`;

export async function storedPicture(collection, id) {
  const url = imagePath(collection, id);
  const crop = (box, size) => api.blob(`${url}/preview`, { query: { box: spelled(box), size } });
  const [image, blob] = await Promise.all([api.get(url), crop(null, SIDE)]);
  return { name: nameOf(image), width: image.width, height: image.height, pages: 1, blob, crop, image };
}

/** Browsers turn a JPEG upright as the server does. Other formats they may turn otherwise, or not read. */
export async function filePicture(file, page) {
  const head = new DataView(await file.slice(0, 2).arrayBuffer());
  const isJpeg = head.byteLength === 2 && head.getUint16(0) === JPEG;
  return isJpeg ? shownByBrowser(file).catch(() => shownByServer(file)) : shownByServer(file, page);
}

async function shownByBrowser(file) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  const loaded = new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  await loaded.finally(() => URL.revokeObjectURL(image.src));
  return { name: file.name, width: image.naturalWidth, height: image.naturalHeight, pages: 1, blob: file };
}

async function shownByServer(file, page = 1) {
  const preview = (fields) =>
    request("preview", { method: "POST", body: form({ image: file, page, ...fields }) });
  // Only a first page's reply counts the pages.
  const [reply, first] = await Promise.all([
    preview({ size: SIDE }),
    page > 1 && preview({ page: 1, size: 16 }),
  ]);
  const header = (name, { headers } = reply) => Number(headers.get(`X-Image-${name}`));
  return {
    name: file.name,
    width: header("Width"),
    height: header("Height"),
    pages: header("Pages", first || reply),
    blob: await reply.blob(),
    crop: async (box, size) => (await preview({ box: spelled(box), size })).blob(),
  };
}
