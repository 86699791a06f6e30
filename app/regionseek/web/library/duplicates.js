// Finding a collection's duplicates, and reviewing them.

import { api, download, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, size } from "../core/format.js";
import { badge, button, empty, heading, patientButton } from "../core/widgets.js";
import { hasEnded, jobCard, jobsOf } from "../upload/jobs.js";
import { card, noImages } from "./cards.js";
import { selection } from "./selection.js";

const PAGE_SIZE = 30;

export function duplicatesView({ collection, signal }) {
  const [progress, body, list] = [h("div"), h("div", { class: "stack" }), h("ol", { class: "groups" })];
  const chosen = selection(collection, review);
  const start = async () => follow(await api.post(path`collections/${collection.name}/duplicates`));
  const finder = patientButton("Find duplicates", start, { symbol: "search", class: "primary" });
  let latest = null;

  function follow(job) {
    latest = job;
    chosen.clear();
    fill(body);
    fill(
      progress,
      jobCard(job, signal, (now) => job === latest && hasEnded(now) && review()),
    );
  }

  async function review() {
    const { groups } = await api.get(path`jobs/${latest.id}/duplicates`, { signal });
    const none = empty("check", "No duplicates", "Of the images examined, none is a copy of another.");
    fill(body, groups.length ? [summary(groups), listing(groups)] : none);
  }

  function summary(groups) {
    const spare = (some) => some.flatMap((group) => group.slice(1).map(({ id }) => id));
    // Groups that have not been shown have not been reviewed.
    const chooseSpare = () => chosen.choose(spare(groups.slice(0, list.children.length)), true);
    return h(
      "div",
      { class: "row apart" },
      h(
        "p",
        { role: "status" },
        h("b", {}, count(groups.length, "group")),
        ` with ${count(spare(groups).length, "extra image")}`,
      ),
      h(
        "div",
        { class: "row" },
        button("Select all but the largest", chooseSpare),
        button("Export CSV", () => download(path`jobs/${latest.id}/duplicates.csv`, "duplicates.csv"), {
          symbol: "download",
        }),
      ),
    );
  }

  function listing(groups) {
    fill(list);
    const extend = () => {
      list.append(...groups.slice(list.children.length, list.children.length + PAGE_SIZE).map(groupOf));
      more.hidden = list.children.length === groups.length;
    };
    const more = button("More groups", extend, { class: "more" });
    extend();
    return [list, more];
  }

  function groupOf(group) {
    const cardOf = (image, place) => {
      const mark = place ? image.sha256 === group[0].sha256 && badge("Same file") : badge("Largest", "good");
      return card(image, {
        marks: [mark, chosen.boxFor(image)],
        below: h("p", { class: "note" }, size(image)),
      });
    };
    return h("li", { class: "panel" }, h("ul", { class: "grid" }, group.map(cardOf)));
  }

  jobsOf(collection, "duplicates", signal).then(([job]) => {
    const text = "Resized, cropped, recompressed and watermarked copies count too. Looking deletes nothing.";
    if (latest) return;
    if (job) follow(job);
    else fill(body, collection.images ? empty("duplicates", "Not examined yet", text) : noImages(collection));
  });
  const title = heading(
    "Duplicates",
    `Images in ${collection.name} that are the same picture`,
    collection.images > 0 && finder,
  );
  return { element: h("div", { class: "narrow stack" }, title, progress, body, chosen.bar), forget: review };
}
