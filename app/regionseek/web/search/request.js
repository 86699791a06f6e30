// From the address to POST /search.

import { api, form } from "../core/api.js";
import { filterOf } from "./conditions.js";

export const PAGE_SIZE = 24;

export const asksSomething = (route) => Boolean(route.image || route.upload || route.text);

export function search(route, { collection, queries }, offset, signal) {
  const systems = collection.systems.filter((name) => !route.without.includes(name));
  const fields = {
    collection: collection.name,
    image_id: route.image,
    page: route.page,
    box: route.box,
    text: route.text,
    positive: route.positive,
    negative: route.negative,
    filter: filterOf(route),
    group_by: route.group,
    match: route.copies && "copy",
    min_confidence: route.confidence,
    fusion: route.fusion,
    systems: route.without.length ? JSON.stringify(systems) : null,
    rerank: !route.plain,
    explain: true,
    // The extra hit tells whether there are more.
    limit: PAGE_SIZE + 1,
    offset,
  };
  return api.post("search", route.upload ? form({ ...fields, image: queries.file(route.upload) }) : fields, {
    signal,
  });
}
