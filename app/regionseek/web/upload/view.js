// Choosing files or a folder, sending them, and the jobs that index them.

import { fill, h, said } from "../core/dom.js";
import { picker } from "../core/files.js";
import { bytes, count } from "../core/format.js";
import { icon } from "../core/icons.js";
import { button, checkbox, heading, iconButton } from "../core/widgets.js";
import { batchOf, weightOf } from "./batch.js";
import { hasEnded, jobCard, jobsOf } from "./jobs.js";

const SHOWN_JOBS = 20;
const NAMED_OTHERS = 3;

export function uploadView({ collection, transfers, signal }) {
  const [chooser, jobs] = [h("div"), h("section", { class: "stack", "aria-label": "Jobs" })];
  const take = (files) => propose(batchOf(files));

  const invite = () =>
    fill(
      chooser,
      h(
        "div",
        { class: "drop" },
        icon("upload"),
        h("h2", {}, "Drop pictures, a folder or an archive"),
        h(
          "p",
          {},
          "For metadata, add a CSV manifest with a “file” column. Its other columns become fields to filter by.",
        ),
        h(
          "div",
          { class: "row" },
          picker("Choose files", { multiple: true }, take, { class: "primary" }),
          picker("Choose a folder", { webkitdirectory: true }, take, { symbol: "folder" }),
        ),
      ),
    );

  function propose(batch) {
    const { pictures, manifest, others, replace } = batch;
    const amend = (changes) => propose({ ...batch, ...changes });
    const send = () => {
      transfers.start(collection.name, batch);
      invite().querySelector("button").focus();
    };
    const sender = button(`Upload ${count(pictures.length, "file")}`, send, {
      class: "primary",
      disabled: !pictures.length,
    });
    const manifestRow = manifest
      ? [
          "Manifest:",
          h("b", {}, said(manifest.name)),
          iconButton("close", "Leave the manifest out", () => amend({ manifest: null })),
        ]
      : picker("Add a manifest", { accept: ".csv,.tsv,.json" }, ([{ file }]) => amend({ manifest: file }), {
          symbol: "plus",
        });
    const replacing = checkbox((on) => (batch.replace = on), { checked: replace });
    const proposal = h(
      "div",
      { class: "panel job" },
      h(
        "h2",
        {},
        pictures.length
          ? `${count(pictures.length, "file")}, ${bytes(weightOf(pictures))}`
          : "No pictures among these",
      ),
      others.length > 0 && h("p", { class: "muted" }, leftOut(others)),
      h("div", { class: "row" }, manifestRow),
      manifest && h("label", { class: "row" }, replacing, "Replace images whose id is in use"),
      h("div", { class: "row end" }, button("Cancel", invite), sender),
    );
    fill(chooser, proposal);
    sender.focus();
  }

  const onQueued = ({ detail: job }) =>
    job.collection === collection.name && jobs.prepend(jobCard(job, signal));
  jobsOf(collection, "ingest", signal).then((found) => {
    const shown = found.filter((job, place) => place < SHOWN_JOBS || !hasEnded(job));
    jobs.append(...shown.map((job) => jobCard(job, signal)));
  });
  transfers.addEventListener("queued", onQueued, { signal });
  invite();
  const title = heading(
    "Upload",
    `Add images to ${collection.name}. A file that is there already is skipped.`,
  );
  return { element: h("div", { class: "narrow stack" }, title, chooser, transfers.element, jobs), take };
}

function leftOut(others) {
  const names = others.slice(0, NAMED_OTHERS).map(({ path }, place) => [place > 0 && ", ", said(path)]);
  return [
    "Not pictures, so left out: ",
    names,
    others.length > NAMED_OTHERS && ` and ${count(others.length - NAMED_OTHERS, "other")}`,
  ];
}
