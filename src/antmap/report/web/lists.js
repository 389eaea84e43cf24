// Lists of pages, a part at a time. `actions` are those of actions.js.
import { regionOf, titleOf } from "./data.js";
import { element, entry } from "./dom.js";
import { countOf } from "./periods.js";
import { SMALL_TREND, trendChart } from "./trend.js";

const PAGES_LISTED = 12;

/** Previous, a text, and Next. A button that leads nowhere stays enabled, since a disabled one would lose the focus. */
export function stepper(className, text, goBack, goOn) {
  const button = (label, onclick) =>
    element("button", { className: label.toLowerCase(), ariaDisabled: !onclick, onclick: onclick || null }, label);
  const position = element("span", { className: "count" }, text);
  return element("div", { className: `row ${className}` }, button("Previous", goBack), position, button("Next", goOn));
}

/** The line of a topic or subtopic, which knows its `region`. */
export function regionEntry(region, onclick) {
  const title = [region.name, region.description].filter(Boolean).join("\n");
  const line = entry(region.name, region.colour, countOf(region), onclick);
  line.lastChild.before(trendChart(region, SMALL_TREND) ?? "");
  return Object.assign(line, { title, region });
}

export function pageList(pages, actions, labelOf = titleOf) {
  if (pages.length === 0) return null;
  const list = element("div", { className: "pages" });
  const line = (page) => entry(labelOf(page), regionOf(page).colour, undefined, () => actions.goToPage(page));
  const turnTo = (start, button) => () => {
    showFrom(start);
    list.querySelector(button).focus();
  };
  function showFrom(start) {
    const end = Math.min(start + PAGES_LISTED, pages.length);
    list.replaceChildren(...pages.slice(start, end).map(line));
    if (pages.length <= PAGES_LISTED) return;
    const [first, last, all] = [start + 1, end, pages.length].map((number) => number.toLocaleString("en"));
    const goBack = start > 0 && turnTo(start - PAGES_LISTED, ".previous");
    const goOn = end < pages.length && turnTo(end, ".next");
    list.append(stepper("pager", `${first}–${last} of ${all}`, goBack, goOn));
  }
  showFrom(0);
  return list;
}

/** Focus the entry after (1) or before (-1) this one, in the list's next part if need be. False if there is none. */
export function stepInList(current, step) {
  const list = current.closest(".pages, .choices, #legend, #tree, #panel");
  const entries = () => [...list.querySelectorAll("button.entry")].filter((one) => one.offsetParent);
  let next = entries()[entries().indexOf(current) + step];
  const turn = list.querySelector(`:scope > .pager > ${step > 0 ? ".next" : ".previous"}[aria-disabled=false]`);
  if (!next && turn) {
    turn.click();
    next = entries().at(step > 0 ? 0 : -1);
  }
  next?.focus();
  return Boolean(next);
}
