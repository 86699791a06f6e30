// The HTTP API. Every address is relative, so the page works under any path prefix.

import { askForKey } from "./dialogs.js";

const KEY = "regionseek.key";
const UNREACHABLE = "The server cannot be reached. Check that it runs, and your connection.";

/** A template for paths, whose values may hold any character. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export const api = {
  get: (url, options) => json(url, options),
  post: (url, body, options) => json(url, { method: "POST", body, ...options }),
  delete: (url) => request(url, { method: "DELETE" }),
  blob: async (url, options) => (await request(url, options)).blob(),
};

export const hasKey = () => KEY in sessionStorage;

export function forgetKey() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

/** A successful reply, or an error whose message is the server's `detail`. */
export async function request(url, { query = {}, body, send = fetch, ...options } = {}) {
  const parameters = new URLSearchParams(given(query));
  const isJson = body && !(body instanceof FormData);
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    const reply = await send(parameters.size ? `${url}?${parameters}` : url, {
      ...options,
      body: isJson ? JSON.stringify(Object.fromEntries(given(body))) : body,
      headers: given({
        Authorization: key && `Bearer ${key}`,
        "Content-Type": isJson ? "application/json" : null,
      }),
    }).catch((error) => Promise.reject(error.name === "AbortError" ? error : new Error(UNREACHABLE)));
    if (reply.ok) return reply;
    const detail = await detailOf(reply);
    if (reply.status !== 401) throw new Error(detail);
    // Of several calls that were refused together, only the first has to ask.
    if (key === sessionStorage.getItem(KEY))
      sessionStorage.setItem(KEY, await askForKey(detail, Boolean(key)));
  }
}

/** A list repeats its field, and an object is sent as JSON. */
export function form(fields) {
  const data = new FormData();
  for (const [name, values] of given(fields)) {
    for (const value of [values].flat()) {
      data.append(name, value.constructor === Object ? JSON.stringify(value) : value);
    }
  }
  return data;
}

/** The schema of the JSON body of a POST, by field. */
export async function fieldsOf(route) {
  const { paths } = await api.get("openapi.json");
  return paths[route].post.requestBody.content["application/json"].schema.properties;
}

/** Through fetch, since a plain link could not carry the key. */
export async function download(url, name) {
  const href = URL.createObjectURL(await api.blob(url));
  Object.assign(document.createElement("a"), { href, download: name.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const json = async (url, options) => (await request(url, options)).json();

const given = (fields) => Object.entries(fields).filter(([, value]) => value != null && value.length !== 0);

async function detailOf(reply) {
  const problem = await reply.json().catch(() => null);
  return problem?.detail ?? `The server, or a proxy before it, answered with the status ${reply.status}.`;
}
