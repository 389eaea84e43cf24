// A small chart of a topic's pages over time.
import { state } from "./data.js";
import { element, paragraph, section } from "./dom.js";
import { hasTimeline, timeline, trendOf } from "./periods.js";

// In pixels of a fine screen. The style sheet gives the size in the page.
const WIDE_TREND = { width: 640, height: 96 };
export const SMALL_TREND = { width: 132, height: 42 };
const WHOLE_MAP_COLOUR = "#7d838c";

/** "2024: 12" for each period that has pages. */
function spelledCounts(region) {
  const spell = (label, period) => `${label}: ${trendOf(region)[period].toLocaleString("en")}`;
  return timeline().values.flatMap((label, period) => (trendOf(region)[period] ? [spell(label, period)] : []));
}

/** Each chart has its own scale. Periods outside the span are pale. */
export function trendChart(region, size = WIDE_TREND) {
  if (!hasTimeline()) return null;
  const counts = trendOf(region).subarray(0, timeline().valued);
  const most = counts.reduce((a, b) => Math.max(a, b), 1);
  const title = spelledCounts(region).join(", ");
  const step = size.width / counts.length;
  const chart = element("canvas", { className: "trend", role: "img", ariaLabel: title, title, ...size });
  const pen = chart.getContext("2d");
  pen.fillStyle = region?.colour ?? WHOLE_MAP_COLOUR;
  counts.forEach((count, period) => {
    const height = count && Math.max((count / most) * size.height, 3);
    pen.globalAlpha = !state.span || (period >= state.span[0] && period <= state.span[1]) ? 1 : 0.3;
    pen.fillRect(period * step, size.height - height, Math.max(0.88 * step, 1), height);
  });
  return chart;
}

/** For the panel, with the numbers that a finger cannot hover for. */
export function trendSection(region) {
  if (!region || !hasTimeline()) return [];
  const { values, valued } = timeline();
  const ends = [values[0], values[valued - 1]].map((label) => element("span", {}, label));
  const numbers = paragraph(spelledCounts(region).join(", "));
  return section(
    `Pages by ${state.unit}`,
    trendChart(region),
    element("div", { className: "row count" }, ...ends),
    element("details", { className: "count" }, element("summary", {}, "Numbers"), numbers),
  );
}
