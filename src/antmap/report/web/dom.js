// Building elements. Pages' text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const paragraph = (text, className = "") => text && element("p", { className, dir: "auto" }, text);
export const section = (heading, ...parts) => (parts.some(Boolean) ? [element("h3", {}, heading), ...parts] : []);

export function chips(words, className = "chip") {
  const made = words.filter(Boolean).map((word) => element("span", { className }, word));
  return made.length > 0 && element("div", { className: "chips" }, ...made);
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
