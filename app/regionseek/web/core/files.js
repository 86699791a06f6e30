// Files from a drop, a paste or a picker, each as {file, path}.

import { h } from "./dom.js";
import { button } from "./widgets.js";

export function acceptFiles(take) {
  const mark = (isOver) => document.body.classList.toggle("dropping", isOver);
  const receive = async (event, transfer) => {
    if (!transfer.files.length) return;
    event.preventDefault();
    const files = await unpacked(transfer);
    if (!files.length) throw new Error("That folder is empty.");
    take(files);
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("dragleave", (event) => mark(Boolean(event.relatedTarget)));
  addEventListener("drop", () => mark(false));
  addEventListener("drop", (event) => receive(event, event.dataTransfer));
  addEventListener("paste", (event) => receive(event, event.clipboardData));
}

/** A button that opens the system's picker. `kind` holds the attributes of its <input>. */
export function picker(label, kind, take, attributes) {
  const onchange = () => {
    const files = [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
    input.value = "";
    if (files.length) take(files);
  };
  const input = h("input", { type: "file", hidden: true, onchange, ...kind });
  return [button(label, () => input.click(), attributes), input];
}

async function unpacked(transfer) {
  // The browser empties `transfer` at the first await.
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry) : { file, path: file.name };
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry) {
  if (entry.isFile)
    return [{ file: await new Promise(entry.file.bind(entry)), path: entry.fullPath.slice(1) }];
  const [reader, entries] = [entry.createReader(), []];
  // Each call gives about a hundred entries, and the last gives none.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;)
    entries.push(...batch);
  return (await Promise.all(entries.map(walk))).flat();
}
