// The years or months of the pages, as report/groups.py gives them, and the span of them that the reader has chosen.
import { allPages, data, fromData, regionOf, state } from "./data.js";

const MOST_YEARS_IN_MONTHS = 3; // a longer pile starts out in years
const trends = new Map();
fromData(() => trends.clear());

export const timeline = () => data.groups[state.unit];
export const usualUnit = () => (data.groups.year.valued > MOST_YEARS_IN_MONTHS ? "year" : "month");
export const hasTimeline = () => data.groups.month.valued > 1;
/** An index into the timeline's `values`. That of undated pages follows all periods. */
export const periodOf = (page) => timeline().codes[page] ?? 0;

/** The indices of the first and last period that are chosen. Null if the span leaves out nothing. */
export function spanOf(from, to) {
  const { values, valued } = timeline();
  if (!hasTimeline() || !(from || to)) return null;
  if (valued < values.length && from === values[valued]) return [valued, valued];
  // Labels sort as text, so an end need not be a period that this map has.
  const periods = values.slice(0, valued);
  const first = from ? periods.findIndex((period) => period >= from) : 0;
  const last = to ? periods.findLastIndex((period) => period <= to) : valued - 1;
  return first >= 0 && first <= last ? [first, last] : null;
}

export const spanLabels = () => state.span?.map((period) => timeline().values[period]) ?? [];

export function inSpan(pages) {
  if (!state.span) return pages;
  const [first, last] = state.span;
  return pages.filter((page) => periodOf(page) >= first && periodOf(page) <= last);
}

/** A region's pages for each of the timeline's `values`; with null, those of the whole map. */
export function trendOf(region) {
  if (!trends.has(state.unit)) {
    const counts = new Map([null, ...data.regions].map((one) => [one, new Uint32Array(timeline().values.length)]));
    for (const page of allPages) {
      const own = regionOf(page);
      counts.get(null)[periodOf(page)] += 1;
      counts.get(own)[periodOf(page)] += 1;
      if (own.parent !== own) counts.get(own.parent)[periodOf(page)] += 1;
    }
    trends.set(state.unit, counts);
  }
  return trends.get(state.unit).get(region);
}

/** How many of its pages lie in the span. */
export function countOf(region) {
  const [first, last] = state.span ?? [0, Infinity];
  return trendOf(region)
    .subarray(first, last + 1)
    .reduce((sum, count) => sum + count, 0);
}
