// Conditions in words, such as "price is at most 20", and the API's filter that they stand for.

// "12" should find the number 12.0 too, while "007" is only a code.
const spellings = (text) =>
  /^-?\d/.test(text) && String(Number(text)) === text ? [text, Number(text)] : [text];
const among = (field, values) => ({ [field]: { in: values.flatMap(spellings) } });
const range = (test) => (field, value) => ({ [field]: { [test]: value } });

export const TESTS = new Map([
  ["is", { label: "is", clause: (field, value) => among(field, [value]) }],
  ["not", { label: "is not", clause: (field, value) => ({ not: among(field, [value]) }) }],
  [
    "in",
    { label: "is one of", hint: "red, blue", clause: (field, value) => among(field, value.split(/\s*,\s*/)) },
  ],
  ["lt", { label: "is below", clause: range("lt") }],
  ["lte", { label: "is at most", clause: range("lte") }],
  ["gte", { label: "is at least", clause: range("gte") }],
  ["gt", { label: "is above", clause: range("gt") }],
  ["set", { label: "has a value", isBare: true, clause: (field) => ({ not: { [field]: null } }) }],
  ["unset", { label: "has none", isBare: true, clause: (field) => ({ [field]: null }) }],
]);

export const isComplete = ({ field, test, value }) =>
  Boolean(field && TESTS.has(test) && (value || TESTS.get(test).isBare));

export const conditionsOf = (route) =>
  route.field
    .map((field, i) => ({ field, test: route.test[i], value: route.value[i] ?? "" }))
    .filter(isComplete);

export const routeOf = (conditions) =>
  Object.fromEntries(["field", "test", "value"].map((part) => [part, conditions.map((each) => each[part])]));

export function filterOf(route) {
  const clauses = conditionsOf(route).map(({ field, test, value }) => TESTS.get(test).clause(field, value));
  return clauses.length ? { [route.any ? "or" : "and"]: clauses } : null;
}
