// Building elements. Children that are strings become text, so nothing here can turn data into markup.

const SVG = "http://www.w3.org/2000/svg";

/** `on…` attributes are listeners, `style` is an object, and false or null leaves an attribute out. */
export const h = (tag, attributes, ...children) => dressed(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  dressed(document.createElementNS(SVG, tag), attributes, children);

/** Children may be nested lists, and false or null stands for nothing. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** Someone's own text, isolated so that its direction cannot spill over its neighbours. */
export const said = (text) => h("bdi", {}, text);

const present = (value) => value !== false && value !== null && value !== undefined;

function dressed(element, attributes = {}, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!present(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}
