// Shows the view that the address names, and hands it dropped and pasted files.

import { api } from "./core/api.js";
import { reportFailures } from "./core/dialogs.js";
import { fill } from "./core/dom.js";
import { acceptFiles } from "./core/files.js";
import { current, link, replace } from "./core/route.js";
import { failure } from "./core/widgets.js";
import { header } from "./header.js";
import { collectionsView } from "./library/collections.js";
import { duplicatesView } from "./library/duplicates.js";
import { imagesView } from "./library/images.js";
import { inspector } from "./library/inspector.js";
import { Queries } from "./search/queries.js";
import { searchView } from "./search/view.js";
import { Transfers } from "./upload/transfers.js";
import { uploadView } from "./upload/view.js";

// A view takes a context and returns {element, update?(route), take?(files), hit?(id), forget?(ids)}.
// Its `signal` aborts when it leaves the screen.
const VIEWS = new Map([
  ["search", { title: "Search", create: searchView }],
  ["images", { title: "Images", create: imagesView }],
  ["upload", { title: "Upload", create: uploadView }],
  ["duplicates", { title: "Duplicates", create: duplicatesView }],
  ["collections", { title: "Collections", create: collectionsView }],
]);

const main = document.querySelector("main");
const shared = { queries: new Queries(), transfers: new Transfers(), reload };
const inspect = inspector();
let shown = null;

function reload() {
  shown.key = null;
  return render();
}

async function render() {
  const { view, collection } = current();
  const key = link({ view, collection });
  if (key !== shown?.key) {
    shown?.life.abort();
    shown = { key, life: new AbortController() };
    await mount(shown);
  }
  const route = current();
  shown.view?.update?.(route);
  inspect(route, shown);
}

async function mount(screen) {
  const { signal } = screen.life;
  try {
    const { collections } = await api.get("collections", { signal });
    const route = current();
    const { title, create } = VIEWS.get(route.view) ?? VIEWS.get("search");
    const collection = collections.find(({ name }) => name === route.collection);
    fill(document.querySelector("header"), header(VIEWS, route, collections));
    if (!collection && create !== collectionsView) return replace(fallback(route, collections));
    if (collection) localStorage.setItem("regionseek.collection", collection.name);
    document.title = [title, collection?.name, "regionseek"].filter(Boolean).join(" · ");
    Object.assign(screen, { collection, view: create({ ...shared, collection, collections, signal }) });
    fill(main, screen.view.element);
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error, reload));
  }
}

/** Where to go when the address names no collection, or one that is gone. */
function fallback(route, collections) {
  if (route.collection || !collections.length) return { view: "collections", missing: route.collection };
  const last = localStorage.getItem("regionseek.collection");
  return { ...route, collection: (collections.find(({ name }) => name === last) ?? collections[0]).name };
}

reportFailures();
acceptFiles((files) => (shown.view?.take ? shown.view.take(files) : shared.queries.ask(files[0].file)));
addEventListener("hashchange", render);
render();
