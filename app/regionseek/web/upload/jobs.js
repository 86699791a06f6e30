// A job as a card that follows its progress.

import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, moment, number } from "../core/format.js";
import { badge, patientButton } from "../core/widgets.js";
import { clamp } from "../viewer/boxes.js";
import { itemList } from "./items.js";

const TONES = { queued: "", running: "accent", done: "good", failed: "bad", cancelled: "" };

export const hasEnded = ({ state }) => state !== "queued" && state !== "running";

export async function jobsOf(collection, kind, signal) {
  const { jobs } = await api.get(path`collections/${collection.name}/jobs`, { signal });
  return jobs.filter((job) => job.kind === kind);
}

/** `onNews` gets the job each time that it is shown. */
export function jobCard(job, signal, onNews) {
  const url = path`jobs/${job.id}`;
  const act = (verb) => async () => follow(await api.post(`${url}/${verb}`));
  const [cancel, retry] = [patientButton("Cancel", act("cancel")), patientButton("Retry", act("retry"))];
  const [state, tally] = [h("span", { role: "status" }), h("p", { class: "muted" })];
  const [bar, obstacle] = [h("progress", { "aria-label": "Progress" }), h("p", { class: "error" })];
  const lists = ["failed", "skipped"].map((fate) => itemList(url, fate));
  let turn = 0;

  function show(now) {
    const ended = hasEnded(now);
    [cancel.hidden, retry.hidden, bar.hidden] = [ended, !ended || !(now.failed + now.cancelled), ended];
    bar.value = (now.indexed + now.failed + now.skipped + now.cancelled) / (now.total || 1);
    if (state.textContent !== now.state) fill(state, badge(now.state, TONES[now.state]));
    const parts = [`${number(now.indexed)} ${job.kind === "ingest" ? "indexed" : "examined"}`];
    fill(
      tally,
      [...parts, now.cancelled && `${number(now.cancelled)} cancelled`, moment(now.created_at)]
        .filter(Boolean)
        .join(" · "),
    );
    fill(obstacle, now.obstacle);
    fill(title, count(now.total, job.kind === "ingest" ? "file" : "image"));
    for (const list of lists) list.update(now);
    onNews?.(now);
  }

  async function follow(now) {
    const [mine, started] = [++turn, performance.now()];
    while (mine === turn && !signal.aborted) {
      show(now);
      if (hasEnded(now)) return;
      // The news is late by a twentieth of the job's time at most, and a long job costs few calls.
      await new Promise((wake) => setTimeout(wake, clamp((performance.now() - started) / 20, 100, 2000)));
      now = await api.get(url, { signal }).catch(({ message }) => ({ ...now, obstacle: message }));
    }
  }

  const title = h("h3");
  const head = h("div", { class: "row apart" }, h("div", { class: "row" }, title, state), cancel, retry);
  follow(job);
  return h(
    "article",
    { class: "panel job" },
    head,
    bar,
    tally,
    obstacle,
    lists.map(({ element }) => element),
  );
}
