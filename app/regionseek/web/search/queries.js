// The files searched with in this tab. The address holds only a token, so that going back finds the file
// again, while nothing is ever stored.

import { current, go, searchFor } from "../core/route.js";

export class Queries {
  #files = new Map();

  ask(file) {
    if (!current().collection)
      throw new Error("Open a collection first. Then you can search it by this picture.");
    // A count would repeat after a reload, and an old address would then mean another file.
    const upload = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
    this.#files.set(upload, file);
    go(searchFor({ upload }));
  }

  file(token) {
    if (this.#files.has(token)) return this.#files.get(token);
    throw new Error("Your picture was never stored, so this tab no longer has it. Choose it again.");
  }
}
