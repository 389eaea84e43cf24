// The ways to colour pages. Each gives a colour for every page, and a legend.
import { allPages, data, decode, isWeb, linkOf, regionOf } from "./data.js";
import { element, entry } from "./dom.js";

const NO_VALUE = "#b4b8bd";
// Lightness rises steadily from blue to yellow, so the order shows without colour vision too.
const RAMP = [
  [52, 63, 140],
  [42, 122, 150],
  [88, 178, 120],
  [238, 214, 70],
];
const RAMP_STEPS = 48;

function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  const channels = RAMP[low].map((value, i) => Math.round(value + (RAMP[low + 1][i] - value) * (place - low)));
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

function byCategory(valueOf) {
  const values = allPages.map(valueOf);
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const shown = [...counts]
    .filter(([value]) => value)
    .sort((a, b) => b[1] - a[1])
    .slice(0, data.palette.length);
  const colours = new Map(shown.map(([value], rank) => [value, data.palette[rank]]));
  const legend = shown.map(([value, count]) => entry(value, colours.get(value), count));
  const rest = values.length - shown.reduce((sum, [, count]) => sum + count, 0);
  if (rest) legend.push(entry("Other or none", NO_VALUE, rest));
  return { colours: values.map((value) => colours.get(value) ?? NO_VALUE), legend };
}

/** Colours follow rank and not value, so that a few huge values do not leave all others alike. */
function byOrder(valueOf, label = (value) => value.toLocaleString("en")) {
  const values = allPages.map(valueOf);
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const steps = Array.from({ length: RAMP_STEPS + 1 }, (_, step) => rampColour(step / RAMP_STEPS));
  const colours = new Map();
  sorted.forEach((value, rank) => {
    if (!colours.has(value))
      colours.set(value, steps[Math.round((RAMP_STEPS * rank) / Math.max(sorted.length - 1, 1))]);
  });
  const ramp = element("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${steps.join()})`;
  const marks = [0, sorted.length >> 1, sorted.length - 1].map((rank) => element("span", {}, label(sorted[rank])));
  const legend = [ramp, element("div", { className: "row count" }, ...marks)];
  return { colours: values.map((value) => colours.get(value) ?? NO_VALUE), legend };
}

const siteOf = (page) =>
  isWeb(linkOf(page))
    ? linkOf(page)
        .split(/[/?#]/)[2]
        .replace(/^www\./, "")
    : decode(data.source, page);

function byFolder() {
  const paths = allPages.map((page) =>
    (isWeb(linkOf(page)) ? linkOf(page).split(/[?#]/)[0].split("/").slice(3) : data.id[page].split("/")).slice(0, -1),
  );
  let depth = 0;
  while (paths.every((path) => path.length > depth && path[depth] === paths[0][depth])) depth += 1;
  return byCategory((page) => paths[page].slice(0, depth + 1).join("/"));
}

function byKept(column) {
  const isNumeric =
    column.values.length > data.palette.length && column.values.every((value) => !Number.isNaN(Number(value)));
  return isNumeric
    ? byOrder((page) => Number.parseFloat(decode(column, page)))
    : byCategory((page) => decode(column, page));
}

const byDate = () =>
  byOrder(
    (page) => Date.parse(decode(data.date, page)),
    (time) => new Date(time).toISOString().slice(0, 10),
  );

export const colourings = [
  ["Topic", () => ({ colours: allPages.map((page) => regionOf(page).colour), legend: [] })],
  ["Site", () => byCategory(siteOf)],
  ["Folder", byFolder],
  ["Language", () => byCategory((page) => decode(data.language, page))],
  ["Confidence", () => byOrder((page) => data.confidence[page] / 100)],
  ["Length", () => byOrder((page) => data.length[page])],
  ["Flags", () => byCategory((page) => decode(data.flags, page).split(";")[0])],
  ...(data.date.values.some(Boolean) ? [["Date", byDate]] : []),
  ...data.kept.map(([name, column]) => [name, () => byKept(column)]),
];
