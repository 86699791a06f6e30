// Uploads on their way to the server. They go on while other views are shown.

import { api, form } from "../core/api.js";
import { toast } from "../core/dialogs.js";
import { fill, h } from "../core/dom.js";
import { bytes, count } from "../core/format.js";
import { button } from "../core/widgets.js";
import { weightOf } from "./batch.js";

/** Dispatches `queued`, whose detail is the job, when the server has an upload safe. */
export class Transfers extends EventTarget {
  element = h("div", { class: "stack transfers" });

  constructor() {
    super();
    addEventListener(
      "beforeunload",
      (event) => this.element.querySelector("progress") && event.preventDefault(),
    );
  }

  async start(collection, batch, card = h("div", { class: "panel job" })) {
    const title = h("h3", {}, `Sending ${count(batch.pictures.length, "file")} to ${collection}`);
    const [bar, note] = [h("progress", { "aria-label": "Sent" }), h("p", { class: "muted" }, "Starting")];
    const [stop, weight] = [new AbortController(), weightOf(batch.pictures)];
    const onprogress = ({ loaded, total }) => {
      bar.value = loaded / total;
      fill(
        note,
        loaded < total ? `${bytes(bar.value * weight)} of ${bytes(weight)}` : "The server is storing them",
      );
    };
    const row = (...actions) => h("div", { class: "row apart" }, title, h("div", { class: "row" }, actions));
    this.element.append(fill(card, row(button("Cancel", () => stop.abort())), bar, note));
    try {
      const job = await api.post("ingest", bodyOf(collection, batch), {
        send: sender(onprogress),
        signal: stop.signal,
      });
      card.remove();
      this.dispatchEvent(new CustomEvent("queued", { detail: job }));
    } catch (error) {
      const reason = stop.signal.aborted ? "The upload was cancelled." : error.message;
      const actions = [
        button("Try again", () => this.start(collection, batch, card)),
        button("Dismiss", () => card.remove()),
      ];
      fill(card, row(actions), h("p", { class: "error", role: "alert" }, reason));
      if (!card.isConnected) toast(`The upload to ${collection} failed. ${reason}`);
    }
  }
}

function bodyOf(collection, { pictures, manifest, replace }) {
  const body = form({ collection, manifest, replace });
  for (const { file, path } of pictures) body.append("files", file, path);
  return body;
}

/** Like `fetch`, which cannot tell how much of a body it has sent. */
const sender =
  (onprogress) =>
  (url, { method, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const transfer = new XMLHttpRequest();
      transfer.open(method, url);
      for (const header of headers) transfer.setRequestHeader(...header);
      transfer.upload.onprogress = onprogress;
      transfer.onload = () => resolve(new Response(transfer.response, { status: transfer.status }));
      transfer.onerror = transfer.onabort = reject;
      signal.onabort = () => transfer.abort();
      transfer.send(body);
    });
