// One hit as a card.

import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { change, current, go, searchFor } from "../core/route.js";
import { badge, iconButton } from "../core/widgets.js";
import { card } from "../library/cards.js";
import { spelled } from "../viewer/boxes.js";
import { shareBar } from "./shares.js";

const SURE = 0.8;

export function hitCard(hit, route, systems) {
  const thumb = (symbol, label, side) =>
    iconButton(symbol, label, () => vote(hit.id, side), {
      "aria-pressed": String(route[side].includes(hit.id)),
      "data-vote": `${side} ${hit.id}`,
    });
  const again = () => go(searchFor({ image: hit.id, box: spelled(hit.box) }));
  const actions = [
    iconButton("search", hit.box ? "Search for this match" : "Search for this image", again),
    thumb("up", "More like this", "positive"),
    thumb("down", "Less like this", "negative"),
  ];
  const footer = h("div", { class: "actions" }, confidence(hit), actions);
  return card(hit, { marks: marks(hit), below: [shareBar(hit, systems), footer] });
}

export const marks = (hit) =>
  hit.copy ? badge("Copy", "good") : hit.inliers !== null && badge("Verified", "accent");

function confidence(hit) {
  if (hit.score === null)
    return h("span", { class: "confidence", title: "No system scored this image" }, "Unranked");
  const attributes = { class: `confidence ${hit.confidence >= SURE ? "sure" : ""}`, title: "Confidence" };
  return h("span", attributes, h("span", { class: "unseen" }, "Confidence "), percent(hit.confidence));
}

/** A second press takes the vote back. */
function vote(id, side) {
  const route = current();
  const others = (name) => route[name].filter((each) => each !== id);
  const votes = { positive: others("positive"), negative: others("negative") };
  if (!route[side].includes(id)) votes[side].push(id);
  change(votes);
}
