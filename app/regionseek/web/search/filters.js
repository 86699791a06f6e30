// The editor of conditions on metadata.

import { fill, h } from "../core/dom.js";
import { change } from "../core/route.js";
import { button, iconButton, select, suggesting } from "../core/widgets.js";
import { TESTS, conditionsOf, isComplete, routeOf } from "./conditions.js";

export function filterEditor(sampleFields) {
  let rows = [];
  const list = h("div", { class: "conditions" });
  const choices = [
    ["", "All conditions must hold"],
    ["1", "Any condition may hold"],
  ];
  const join = select("How conditions combine", choices, (any) => change({ any }));
  const written = () => rows.map((row) => row.read()).filter(isComplete);
  const apply = () => change(routeOf(written()));

  function show(next) {
    rows = next;
    fill(
      list,
      rows.map((row) => row.element),
    );
    join.hidden = rows.length < 2;
  }

  function rowOf(condition) {
    const row = conditionRow(condition, sampleFields, apply, () => {
      show(rows.filter((other) => other !== row));
      adder.focus();
      apply();
    });
    return row;
  }

  function add() {
    show([...rows, rowOf({ field: "", test: "is", value: "" })]);
    list.lastChild.querySelector("input").focus();
  }

  function update(route) {
    // Rows that are half written must outlive the changes that their neighbours cause.
    const conditions = conditionsOf(route);
    if (JSON.stringify(conditions) !== JSON.stringify(written())) show(conditions.map(rowOf));
    join.value = route.any ? "1" : "";
  }

  const adder = button("Add a condition", add, { symbol: "plus" });
  show([]);
  return { element: h("div", { class: "filters" }, list, h("div", { class: "row" }, adder, join)), update };
}

function conditionRow(condition, sampleFields, onchange, remove) {
  const field = suggesting({ "aria-label": "Field", placeholder: "Field", value: condition.field, onchange });
  const value = suggesting({ "aria-label": "Value", value: condition.value, onchange });
  const test = select(
    "Test",
    [...TESTS].map(([name, { label }]) => [name, label]),
    () => {
      adapt();
      onchange();
    },
  );

  function adapt() {
    const { isBare = false, hint = "Value" } = TESTS.get(test.value);
    Object.assign(value.input, { disabled: isBare, placeholder: isBare ? "" : hint });
  }

  async function onfocusin() {
    const fields = await sampleFields();
    field.suggest(fields.keys());
    value.suggest(fields.get(field.input.value) ?? []);
  }

  test.value = condition.test;
  adapt();
  const parts = [
    field.input,
    test,
    value.input,
    iconButton("close", "Remove the condition", remove),
    field.list,
    value.list,
  ];
  return {
    element: h("div", { class: "condition", role: "group", "aria-label": "Condition", onfocusin }, parts),
    read: () => ({ field: field.input.value.trim(), test: test.value, value: value.input.value.trim() }),
  };
}
