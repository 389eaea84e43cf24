// The tip under the pointer, and the panel for one page or for many. `actions` are those of main.js.
import { downloadCsv } from "./csv.js";
import { data, decode, linked, linkOf, regionOf, titleOf } from "./data.js";
import { byId, counted, element, entry } from "./dom.js";

const PAGES_LISTED = 12;
const paragraph = (text, className = "") => text && element("p", { className, dir: "auto" }, text);
const section = (heading, ...parts) => (parts.some(Boolean) ? [element("h3", {}, heading), ...parts] : []);

function chips(words, className = "chip") {
  const some = words.filter(Boolean);
  return (
    some.length > 0 &&
    element("div", { className: "chips" }, ...some.map((word) => element("span", { className }, word)))
  );
}

export function pageEntries(pages, actions) {
  const entries = pages
    .slice(0, PAGES_LISTED)
    .map((page) => entry(titleOf(page), regionOf(page).colour, undefined, () => actions.goToPage(page)));
  return [
    ...entries,
    pages.length > PAGES_LISTED &&
      paragraph(`and ${(pages.length - PAGES_LISTED).toLocaleString("en")} more`, "count entry"),
  ];
}

export const downloadButton = (pages) =>
  element("button", { className: "download", onclick: () => downloadCsv(pages) }, "Download CSV");

export function showTip(page, x, y) {
  const tip = byId("tip");
  tip.hidden = page < 0;
  if (tip.hidden) return;
  const region = regionOf(page);
  const place = region.subtopic === null ? region.name : `${region.parent.name} › ${region.name}`;
  tip.replaceChildren(element("b", { dir: "auto" }, titleOf(page).slice(0, 160)), paragraph(place, "faint"));
  const room = tip.parentElement;
  tip.style.left = `${Math.max(0, Math.min(x + 14, room.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${y + tip.offsetHeight + 20 > room.clientHeight ? y - tip.offsetHeight - 10 : y + 16}px`;
}

function fillPanel(actions, heading, ...parts) {
  const panel = byId("panel");
  const hadFocus = panel.contains(document.activeElement);
  const close = element("button", { className: "close", ariaLabel: "Close", onclick: actions.close }, "✕");
  panel.replaceChildren(close, element("h2", { dir: "auto" }, heading), ...parts.filter(Boolean));
  panel.hidden = false;
  panel.scrollTop = 0;
  if (hadFocus) close.focus();
}

export function showPage(page, actions) {
  const [region, href, fits, original] = [regionOf(page), linkOf(page), decode(data.fits, page), data.original[page]];
  const facts = [
    counted(data.length[page], "word"),
    decode(data.language, page),
    decode(data.date, page),
    decode(data.source, page),
  ];
  const kept = data.kept.map(
    ([name, column]) => decode(column, page) && paragraph(`${name}: ${decode(column, page).slice(0, 300)}`),
  );
  fillPanel(
    actions,
    titleOf(page),
    element(
      "p",
      {},
      href ? element("a", { href, target: "_blank", rel: "noopener noreferrer" }, data.id[page]) : data.id[page],
    ),
    paragraph(data.excerpt[page]),
    paragraph(facts.filter(Boolean).join(" · "), "count"),
    ...kept,
    ...section(
      "Topic",
      ...[...new Set([region.parent, region])].map((one) =>
        entry(one.name, one.colour, one.pages, () => actions.goToRegion(one)),
      ),
    ),
    ...section(
      "Confidence",
      element(
        "div",
        {},
        element("meter", { value: data.confidence[page] / 100 }),
        (data.confidence[page] / 100).toFixed(2),
      ),
    ),
    ...section(
      "Flags",
      chips(decode(data.flags, page).split("; "), "chip flag"),
      paragraph(fits && `Its text belongs with ${fits}`),
    ),
    ...section("Copy of", ...pageEntries(original === undefined ? [] : [original], actions)),
    ...section("Words that put it here", chips(data.words[page]?.split(",") ?? [])),
    ...section("Most similar pages", ...pageEntries(data.similar[page] ?? [], actions)),
    ...section("Links to (solid lines)", ...pageEntries(linked(page, 1), actions)),
    ...section("Linked from (dashed lines)", ...pageEntries(linked(page, 0), actions)),
  );
}

/** A topic or subtopic, or without a `region` the pages that were selected. */
export function showPages(pages, region, actions) {
  const surest = pages.toSorted((a, b) => data.confidence[b] - data.confidence[a]);
  const parts = (region?.parts ?? []).map((part) =>
    entry(part.name, part.colour, part.pages, () => actions.goToRegion(part)),
  );
  fillPanel(
    actions,
    region?.name ?? "Selection",
    element("p", { className: "row" }, counted(pages.length, "page"), downloadButton(pages)),
    ...section("Keywords", chips(region?.keywords ?? [])),
    ...section("Subtopics", ...parts),
    ...section("Pages", ...pageEntries(surest, actions)),
  );
}
