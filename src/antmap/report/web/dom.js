// Building elements. Pages' text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** A line of a list: a swatch, a text and a count. With `onclick` it is a button. */
export function entry(text, colour, count, onclick) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = colour;
  return element(
    onclick ? "button" : "div",
    { className: "entry", title: text, onclick },
    swatch,
    element("span", { className: "text", dir: "auto" }, text),
    count !== undefined && element("span", { className: "count" }, count.toLocaleString("en")),
  );
}
