// The metadata fields that a collection uses, to suggest them.

import { api, path } from "../core/api.js";

const SAMPLE = 300;

/** A function that resolves to a Map from field to a Set of values. It asks the server once, on first use. */
export function fieldSampler(collection) {
  let sampled;
  return () => (sampled ??= sample(collection));
}

async function sample({ name }) {
  const { images } = await api.get(path`collections/${name}/images`, { query: { limit: SAMPLE } });
  const fields = new Map();
  for (const [field, value] of images.flatMap(({ metadata }) => flattened(metadata))) {
    fields.set(field, (fields.get(field) ?? new Set()).add(value));
  }
  return fields;
}

/** [field, value] pairs as filters name them: with dots for nested objects, and a pair for each of a list. */
export function flattened(value, field = "") {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((each) => flattened(each, field));
  if (typeof value !== "object") return [[field, String(value)]];
  return Object.entries(value).flatMap(([name, each]) => flattened(each, field ? `${field}.${name}` : name));
}
