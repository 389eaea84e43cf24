// What the panel says of one page.
import {
  allPages,
  cellOf,
  confidenceOf,
  data,
  decode,
  flagsOf,
  isPinned,
  linked,
  pageWithId,
  regionOf,
  titleOf,
} from "./data.js";
import { chips, counted, element, paragraph, section } from "./dom.js";
import { linkOf } from "./links.js";
import { pageList, regionEntry } from "./lists.js";
import { storedText } from "./server.js";

function addressLine(page) {
  const href = linkOf(page);
  const link = href && element("a", { href, target: "_blank", rel: "noopener noreferrer" }, data.id[page]);
  return element("p", {}, link || data.id[page]);
}

/** The excerpt, which on a served map gives way to the whole text when that arrives. */
function pageText(page) {
  const shown = element("p", { dir: "auto" }, data.excerpt[page]);
  if (data.served && data.keepsText) {
    storedText(page).then(
      (text) => text && Object.assign(shown, { className: "stored", tabIndex: 0, textContent: text }),
    );
  }
  return shown;
}

function facts(page) {
  const day = (label, name) => cellOf(name, page) && `${label} ${cellOf(name, page).slice(0, 10)}`;
  const parts = [
    counted(data.length[page], "word"),
    cellOf("language", page),
    cellOf("kind", page) === "listing" && "a listing",
    day("published", "published"),
    day("captured", "date"),
    cellOf("source", page),
  ];
  const kept = data.kept.filter((column) => decode(column, page));
  return [
    paragraph(parts.filter(Boolean).join(" · "), "count"),
    ...kept.map((column) => paragraph(`${column.heading}: ${decode(column, page).slice(0, 300)}`)),
  ];
}

/** The page that this one names in a column, and those that name it or the same one. */
function relatives(page, name, originalHeading, othersHeading, actions) {
  const originalId = cellOf(name, page);
  const ids = [data.id[page], originalId].filter(Boolean);
  const others = allPages.filter((other) => other !== page && ids.includes(cellOf(name, other)));
  const original = [pageWithId(originalId)].filter((one) => one >= 0);
  // Copies share a title, so only their ids tell them apart.
  const list = (pages) => pageList(pages, actions, (one) => data.id[one]);
  return [
    ...section(originalHeading, list(original)),
    ...section(originalId ? `Other ${othersHeading.toLowerCase()}` : othersHeading, list(others)),
  ];
}

export function pageDetails(page, actions) {
  const regions = [...new Set([regionOf(page).parent, regionOf(page)])];
  const regionLines = (one) => [regionEntry(one, () => actions.goToRegion(one)), paragraph(one.description, "about")];
  const confidence = confidenceOf(page);
  return [
    element("h2", { dir: "auto" }, titleOf(page)),
    addressLine(page),
    actions.editButtons?.(),
    pageText(page),
    ...facts(page),
    ...section("Topic", ...regions.flatMap(regionLines), isPinned(page) && chips(["placed by hand"])),
    ...section("Confidence", element("div", {}, element("meter", { value: confidence }), confidence.toFixed(2))),
    ...section("Flags", chips(flagsOf(page), "chip flag"), paragraph(cellOf("why", page))),
    ...relatives(page, "duplicate_of", "Copy of", "Copies", actions),
    ...relatives(page, "translation_of", "Translation of", "Translations", actions),
    ...section("Words that put it here", chips(data.words[page]?.split(",") ?? [])),
    ...section("Most similar pages", pageList(data.similar[page] ?? [], actions)),
    ...section("Links to (solid lines)", pageList(linked(page, 1), actions)),
    ...section("Linked from (dashed lines)", pageList(linked(page, 0), actions)),
  ];
}
