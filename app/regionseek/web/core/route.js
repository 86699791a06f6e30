// All that the page shows is in its address, so the back button and bookmarks need no code of their own.

const LISTS = ["positive", "negative", "without", "field", "test", "value"];

/** `#/search?collection=shop&box=1,2,3,4` as {view: "search", collection: "shop", box: "1,2,3,4"}. */
export function current() {
  const [, view, query] = location.hash.match(/^#?\/?(\w*)\??(.*)/);
  const parameters = new URLSearchParams(query);
  const lists = LISTS.map((name) => [name, parameters.getAll(name)]);
  return { ...Object.fromEntries([...parameters, ...lists]), view: view || "search" };
}

export function link({ view = "search", ...fields }) {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    [value || []].flat().map((each) => [name, each]),
  );
  return `#/${view}?${new URLSearchParams(pairs)}`.replaceAll("%2C", ",");
}

export const go = (route) => navigate("pushState", route);

export const replace = (route) => navigate("replaceState", route);

/** Setting `location` would announce the change later, and a search would wait for the browser to paint. */
function navigate(method, route) {
  if (link(route) === location.hash) return;
  const oldURL = location.href;
  history[method](null, "", link(route));
  dispatchEvent(new HashChangeEvent("hashchange", { oldURL }));
}

export const change = (changes) => go({ ...current(), ...changes });

/** A search for something else, with the filters and settings of the present one. */
export function searchFor(subject) {
  const route = current();
  const settings = route.view === "search" ? route : { collection: route.collection };
  const asked = ["image", "upload", "page", "box", "text", "positive", "negative", "open"];
  return { ...settings, ...Object.fromEntries(asked.map((name) => [name, null])), ...subject };
}

/** Wraps `act`, to run only when its arguments differ from the last ones. */
export function whenChanged(act) {
  let last;
  return (...values) => {
    const key = JSON.stringify(values);
    if (key === last) return;
    last = key;
    act(...values);
  };
}
