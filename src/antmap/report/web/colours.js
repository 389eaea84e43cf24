// The ways to colour pages. Each gives the rows of a legend, and a row has a `label`, a `colour` and its `pages`.
import { allPages, cellOf, confidenceOf, data, decode, flagsOf, fromData, isPinned, regionOf } from "./data.js";
import { webLinkOf } from "./links.js";

const NO_VALUE = "#c9ccd0";
const RARE_VALUE = "#7d838c";
// Lightness rises steadily from blue to yellow, so the order shows without colour vision too.
const RAMP = [
  [52, 63, 140],
  [42, 122, 150],
  [88, 178, 120],
  [238, 214, 70],
];
const RAMP_STEPS = 7; // more could not be told apart, nor found in the legend

function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  const channels = RAMP[low].map((value, i) => Math.round(value + (RAMP[low + 1][i] - value) * (place - low)));
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/** The pages of each value. `valuesOf` gives a list, since a page may have several flags. */
function pagesByValue(valuesOf) {
  const groups = new Map();
  for (const page of allPages) {
    for (const value of valuesOf(page)) {
      if (!groups.has(value)) groups.set(value, []);
      groups.get(value).push(page);
    }
  }
  return groups;
}

function byCategories(valuesOf, noneLabel = "No value") {
  const groups = [...pagesByValue(valuesOf)].filter(([value]) => value).sort((a, b) => b[1].length - a[1].length);
  const rare = groups.splice(data.palette.length);
  return [
    ...groups.map(([label, pages], rank) => ({ label, colour: data.palette[rank], pages })),
    { label: "Other values", colour: RARE_VALUE, pages: rare.flatMap(([, pages]) => pages) },
    { label: noneLabel, colour: NO_VALUE, pages: allPages.filter((page) => !valuesOf(page).some(Boolean)) },
  ];
}

const byCategory = (valueOf, noneLabel) => byCategories((page) => [valueOf(page)], noneLabel);

/** Steps hold about as many pages each, so that a few huge values do not leave all others alike. */
function byOrder(valueOf, labelOf) {
  const hasValue = (page) => Number.isFinite(valueOf(page));
  const groups = [...pagesByValue((page) => (hasValue(page) ? [valueOf(page)] : []))].sort((a, b) => a[0] - b[0]);
  let left = groups.reduce((sum, [, pages]) => sum + pages.length, 0);
  const steps = [];
  let room = 0;
  for (const [, pages] of groups) {
    if (room <= 0 || groups.length <= RAMP_STEPS) {
      room = left / (RAMP_STEPS - steps.length);
      steps.push([]);
    }
    steps.at(-1).push(pages);
    room -= pages.length;
    left -= pages.length;
  }
  const legend = steps.map((step, number) => ({
    label: [...new Set([labelOf(step[0][0]), labelOf(step.at(-1)[0])])].join(" to "),
    colour: rampColour(number / Math.max(steps.length - 1, 1)),
    pages: step.flat(),
  }));
  return [...legend, { label: "No value", colour: NO_VALUE, pages: allPages.filter((page) => !hasValue(page)) }];
}

function byFolder() {
  const pathOf = (page) =>
    webLinkOf(page) ? webLinkOf(page).split(/[?#]/)[0].split("/").slice(3) : data.id[page].split("/");
  const paths = allPages.map((page) => pathOf(page).slice(0, -1));
  let depth = 0;
  while (paths.every((path) => path.length > depth && path[depth] === paths[0][depth])) depth += 1;
  return byCategory((page) => paths[page].slice(0, depth + 1).join("/"), "No folder");
}

function byDay(name) {
  const dayOf = (page) => cellOf(name, page).slice(0, 10);
  return byOrder((page) => Date.parse(dayOf(page)), dayOf);
}

function byKept(column) {
  const textOf = (page) => decode(column, page);
  return column.ranks ? byOrder((page) => column.ranks[column.codes[page] ?? 0], textOf) : byCategory(textOf);
}

const byConfidence = () => byOrder(confidenceOf, (page) => cellOf("confidence", page));
const byLength = () =>
  byOrder(
    (page) => data.length[page],
    (page) => data.length[page].toLocaleString("en"),
  );

const USUAL_COLOURINGS = [
  ["Topic", () => []],
  ["Site", () => byCategory((page) => cellOf("site", page))],
  ["Folder", byFolder],
  ["Language", () => byCategory((page) => cellOf("language", page))],
  ["Confidence", byConfidence],
  ["Length", byLength],
  ["Flags", () => byCategories(flagsOf, "No flags")],
];
const byPlacing = () => byCategory((page) => (isPinned(page) ? "By hand" : ""), "By antmap");

export let colouringNames;
let colourings, legends;

fromData(() => {
  colourings = new Map(USUAL_COLOURINGS);
  if (data.columns.date.values.some(Boolean)) colourings.set("Date", () => byDay("date"));
  if (data.columns.published.values.some(Boolean)) colourings.set("Published", () => byDay("published"));
  if (data.columns.is_pinned.values.includes("True")) colourings.set("Placed", byPlacing);
  for (const column of data.kept) {
    colourings.set(colourings.has(column.heading) ? `${column.heading} (kept)` : column.heading, () => byKept(column));
  }
  colouringNames = [...colourings.keys()];
  legends = new Map();
});

export function legendOf(name) {
  if (!legends.has(name)) {
    const legend = colourings.get(name)();
    legends.set(
      name,
      legend.filter((row) => row.pages.length),
    );
  }
  return legends.get(name);
}

/** A page in several rows gets the colour of the last, which is the rarest. */
export function coloursOf(name) {
  const colours = allPages.map((page) => regionOf(page).colour);
  for (const row of legendOf(name)) for (const page of row.pages) colours[page] = row.colour;
  return colours;
}
