// The files of a job that failed, or were skipped, each with the reason.

import { api } from "../core/api.js";
import { fill, h, said } from "../core/dom.js";
import { nameOf, number } from "../core/format.js";
import { whenChanged } from "../core/route.js";
import { patientButton } from "../core/widgets.js";

const PAGE_SIZE = 100;

export function itemList(jobUrl, state) {
  const [summary, list] = [h("summary"), h("ul")];
  const more = patientButton("More files", () => load([...list.children], after), {
    class: "more",
    hidden: true,
  });
  const ontoggle = () => element.open && load([], null);
  const element = h("details", { class: `items ${state}`, ontoggle }, summary, list, more);
  let after = null;

  async function load(earlier, from) {
    const { items, next } = await api.get(`${jobUrl}/items`, {
      query: { state, after: from, limit: PAGE_SIZE },
    });
    [after, more.hidden] = [next, next === null];
    fill(
      list,
      earlier,
      items.map((item) => h("li", {}, said(nameOf(item)), h("span", {}, item.error?.detail))),
    );
  }

  const show = whenChanged((amount) => {
    element.hidden = !amount;
    fill(summary, `${number(amount)} ${state}`);
    ontoggle();
  });

  return { element, update: (job) => show(job[state]) };
}
