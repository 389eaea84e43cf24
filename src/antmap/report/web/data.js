// The atlas, and what the reader has chosen in it. A page is its index in the columns of `data`.
import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);
export const pageCount = data.id.length;
export const allPages = Array.from(data.id.keys());
export const columns = data.x.reduce((a, b) => Math.max(a, b)) + 1;
export const rows = data.y.reduce((a, b) => Math.max(a, b)) + 1;
export const topics = data.regions.filter((region) => region.subtopic === null);

let lastTopic;
for (const region of data.regions) {
  if (region.subtopic === null) lastTopic = region;
  else lastTopic.parts.push(region);
  Object.assign(region, { parent: lastTopic, parts: [] });
}

const cells = new Int32Array(columns * rows).fill(-1);
for (const page of allPages) cells[data.y[page] * columns + data.x[page]] = page;

export const state = { hovered: -1, opened: -1, lit: null, litPages: [], litRegions: null, box: null };

export const pageAt = (x, y) => (x >= 0 && y >= 0 && x < columns && y < rows ? cells[y * columns + x] : -1);
export const regionOf = (page) => data.regions[data.region[page]];
export const decode = (column, page) => column.values[column.codes[page] ?? 0];
export const linkOf = (page) => (data.link[page] === 1 ? data.id[page] : data.link[page]);
export const isWeb = (link) => /^https?:\/\//i.test(link);

// The site's name at the end of many titles would fill the little room that a title gets.
const endings = data.title.map((title) => title.match(/ [-|–—·] [^|–—·]{1,60}$/)?.[0] ?? "");
const endingCounts = new Map();
for (const ending of endings) endingCounts.set(ending, (endingCounts.get(ending) ?? 0) + 1);
const ownTitle = (page) =>
  endingCounts.get(endings[page]) >= 10 ? data.title[page].replace(endings[page], "") : data.title[page];

export const titleOf = (page) => ownTitle(page) || data.excerpt[page]?.slice(0, 90) || data.id[page];
export const pagesOf = (region) =>
  allPages.filter((page) => regionOf(page) === region || regionOf(page).parent === region);

/** The pages that link to a page (`end` 0), or to which it links (`end` 1). */
export const linked = (page, end) => data.links[end].filter((_, link) => data.links[1 - end][link] === page);

let searchTexts;

/** The pages that have all the words, those that have them in the title first. */
export function search(query) {
  const fold = (text) =>
    text
      .normalize("NFD")
      .replace(/[\u0300-\u036f]/g, "")
      .toLowerCase();
  searchTexts ??= allPages.map((page) =>
    fold([data.title[page], data.excerpt[page], data.id[page], data.words[page], decode(data.flags, page)].join(" ")),
  );
  const words = fold(query).split(/\s+/).filter(Boolean);
  const found = allPages.filter((page) => words.every((word) => searchTexts[page].includes(word)));
  const inTitle = (page) => words.every((word) => searchTexts[page].indexOf(word) < titleOf(page).length);
  return [...found.filter(inTitle), ...found.filter((page) => !inTitle(page))];
}
