// The ways to colour pages. Each gives the rows of a legend, and a row has a `label`, a `colour` and its `pages`.
import { allPages, cellOf, confidenceOf, data, decode, flagsOf, fromData, isPinned, regionOf } from "./data.js";

const NO_VALUE = "#c9ccd0";
const RARE_VALUE = "#7d838c";

function rampColour(share) {
  const place = share * (data.ramp.length - 1);
  const low = Math.min(Math.floor(place), data.ramp.length - 2);
  const [from, to] = data.ramp.slice(low);
  const channels = from.map((value, i) => Math.round(value + (to[i] - value) * (place - low)));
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
function byOrder(valueOf, labelOf, noneLabel = "No value") {
  const hasValue = (page) => Number.isFinite(valueOf(page));
  const groups = [...pagesByValue((page) => (hasValue(page) ? [valueOf(page)] : []))].sort((a, b) => a[0] - b[0]);
  let left = groups.reduce((sum, [, pages]) => sum + pages.length, 0);
  const steps = [];
  let room = 0;
  for (const [, pages] of groups) {
    if (room <= 0 || groups.length <= data.rampSteps) {
      room = left / (data.rampSteps - steps.length);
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
  return [...legend, { label: noneLabel, colour: NO_VALUE, pages: allPages.filter((page) => !hasValue(page)) }];
}

/** Groups of report/groups.py, whose last value may stand for none. */
function byGroup(groups) {
  const { values, valued, codes } = groups;
  return byCategory((page) => ((codes[page] ?? 0) < valued ? decode(groups, page) : ""), values[valued]);
}

function byYear() {
  const { values, valued, codes } = data.groups.year;
  const placeOf = (page) => ((codes[page] ?? 0) < valued ? (codes[page] ?? 0) : NaN);
  return byOrder(placeOf, (page) => values[placeOf(page)], values[valued]);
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
  ["Folder", () => byGroup(data.groups.folder)],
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
  if (data.groups.year.valued) colourings.set("Year", byYear);
  if (data.columns.date.values.some(Boolean)) colourings.set("Date", () => byDay("date"));
  if (data.columns.published.values.some(Boolean)) colourings.set("Published", () => byDay("published"));
  if (data.columns.is_pinned.values.includes("True")) colourings.set("Placed", byPlacing);
  if (data.changes.valued) colourings.set("Changes", () => byGroup(data.changes));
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
