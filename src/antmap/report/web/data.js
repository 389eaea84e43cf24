// The atlas, and what the reader has chosen in it. A page is its index in the columns of `data`.
import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);
const derivations = [];

/** For what is worked out from the data: `derive` runs now, and again after each edit. */
export function fromData(derive) {
  derivations.push(derive);
  derive();
}

export const deriveAgain = () => derivations.forEach((derive) => derive());

export let pageCount, allPages, columns, rows, topics;
let cells, pagesById;

fromData(() => {
  pageCount = data.id.length;
  allPages = Array.from(data.id.keys());
  columns = data.x.reduce((a, b) => Math.max(a, b)) + 1;
  rows = data.y.reduce((a, b) => Math.max(a, b)) + 1;
  topics = data.regions.filter((region) => region.subtopic === null);
  let lastTopic;
  for (const region of data.regions) {
    if (region.subtopic === null) lastTopic = region;
    else lastTopic.parts.push(region);
    Object.assign(region, { parent: lastTopic, parts: [] });
  }
  cells = new Int32Array(columns * rows).fill(-1);
  for (const page of allPages) cells[data.y[page] * columns + data.x[page]] = page;
  pagesById = null;
});

export const state = {
  hovered: -1,
  opened: -1,
  colouring: "Topic",
  query: "",
  looksInsideWords: false,
  found: null, // the answer to the query; see search.js
  selection: null, // see selections.js
  unit: "year", // or "month"; see periods.js
  span: null, // the first and the last period that the time slider leaves
  listed: null, // the pages that the query, the selection and the span all leave, which are lit on the map
  destination: null, // the region over which pages are being carried
  box: null, // the rectangle that is being dragged
};

/** The region that pages are about to go to, if any. It is lit beside them. */
export const litDestination = () => state.destination ?? state.selection?.followsTo;
export const pageAt = (x, y) => (x >= 0 && y >= 0 && x < columns && y < rows ? cells[y * columns + x] : -1);
export const regionOf = (page) => data.regions[data.region[page]];
export const decode = (column, page) => column.values[column.codes[page] ?? 0];
export const cellOf = (name, page) => decode(data.columns[name], page);
export const flagsOf = (page) => cellOf("flags", page).split("; ").filter(Boolean);
export const isPinned = (page) => cellOf("is_pinned", page) === "True";
export const confidenceOf = (page) => Number(cellOf("confidence", page));

/** -1 for an id that no page has. */
export function pageWithId(id) {
  pagesById ??= new Map(data.id.map((one, page) => [one, page]));
  return pagesById.get(id) ?? -1;
}

// The site's name at the end of many titles would fill the little room that a title gets.
let titleEndings = {};

fromData(() => {
  if (titleEndings.titles === data.title) return;
  const endings = data.title.map((title) => title.match(/ [-|–—·] [^|–—·]{1,60}$/)?.[0] ?? "");
  const counts = new Map();
  for (const ending of endings) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  titleEndings = { titles: data.title, endings, counts };
});

function ownTitle(page) {
  const { endings, counts } = titleEndings;
  return counts.get(endings[page]) >= 10 ? data.title[page].replace(endings[page], "") : data.title[page];
}

export const titleOf = (page) => ownTitle(page) || data.excerpt[page]?.slice(0, 90) || data.id[page];
export const pagesOf = (region) =>
  allPages.filter((page) => regionOf(page) === region || regionOf(page).parent === region);

/** The pages that link to a page (`end` 0), or to which it links (`end` 1). */
export const linked = (page, end) => data.links[end].filter((_, link) => data.links[1 - end][link] === page);
