// The bar at the top: the collection, and the views of it.

import { forgetKey, hasKey } from "./core/api.js";
import { h } from "./core/dom.js";
import { icon } from "./core/icons.js";
import { go, link } from "./core/route.js";
import { iconButton, select } from "./core/widgets.js";

export function header(views, route, collections) {
  const collection = collections.find(({ name }) => name === route.collection)?.name;
  const tab = ([view, { title }]) =>
    h(
      "a",
      { href: link({ view, collection }), "aria-current": view === route.view && "page" },
      icon(view),
      h("span", {}, title),
    );
  const choices = collections.map(({ name }) => [name, name]);
  const switcher = select("Collection", choices, (name) => go({ view: route.view, collection: name }));
  switcher.value = collection;
  return [
    h(
      "a",
      { class: "brand", href: link({ collection }) },
      h("img", { src: "web/logo.svg", alt: "" }),
      "regionseek",
    ),
    collection && switcher,
    collections.length > 0 && h("nav", { "aria-label": "Views" }, [...views].map(tab)),
    h("a", { class: "docs", href: "docs" }, "API"),
    hasKey() && iconButton("key", "Forget the API key", forgetKey),
  ];
}
