// Sets of pages that the reader can choose. Each has a `name`, its `pages`, and the `fields` that stand for it in the
// address.
import { colouringNames, legendOf } from "./colours.js";
import { allPages, confidenceOf, data, pagesOf } from "./data.js";

export function surestFirst(pages) {
  const confidences = new Map(pages.map((page) => [page, confidenceOf(page)]));
  return pages.toSorted((a, b) => confidences.get(b) - confidences.get(a));
}

export function regionSelection(region) {
  const fields = { topic: region.topic, subtopic: region.subtopic };
  return { name: region.name, pages: surestFirst(pagesOf(region)), fields, region };
}

/** The corners are cells, and belong to the area. */
export function areaSelection(corners) {
  const [left, top, right, bottom] = corners;
  const isInside = (page) =>
    data.x[page] >= left && data.x[page] <= right && data.y[page] >= top && data.y[page] <= bottom;
  return { name: "Selection", pages: surestFirst(allPages.filter(isInside)), fields: { area: corners.join("_") } };
}

/** Any pages. No address can name them. */
export const pickedSelection = (pages, name = "Selection") => ({ name, pages, fields: {} });

export function legendSelection(colouring, row) {
  const fields = { legend: colouring, row: row.label };
  return { name: `${colouring}: ${row.label}`, pages: row.pages, fields, row };
}

/** Null if the fields name none, or one that this map no longer has. */
export function selectionFrom({ topic, subtopic = "", area, legend, row }) {
  if (area) return areaSelection(area.split("_").map(Number));
  if (colouringNames.includes(legend)) {
    const chosen = legendOf(legend).find((one) => one.label === row);
    return chosen ? legendSelection(legend, chosen) : null;
  }
  const region = data.regions.find((one) => `${one.topic}` === topic && `${one.subtopic ?? ""}` === subtopic);
  return region ? regionSelection(region) : null;
}
