// Where the names of regions go. A name that does not fit its region is made smaller, then shorter, then left out.
// Boxes are in pixels from the map's own corner, so moving the map changes none.
import { camera, wholeScale } from "./camera.js";
import { data, fromData, pageAt, regionOf, state, topics } from "./data.js";
import { breakableWords, textWidth, wrap } from "./wrap.js";

export const LINE_HEIGHT = 1.15;
const SMALLEST_NAME = 10; // pixels; smaller cannot be read
const SUBTOPICS_FROM = 55; // pixels across one
// The share of a name's box that must be land. Coasts are ragged, so its corners may always lie on the sea. A small
// topic's name may reach further over its shore, which is better than none. No name covers another region's pages.
const LEAST_LAND = 0.9;
const LEAST_LAND_OF_SMALL_TOPIC = 0.45;
const SHORTEST_CUT_NAME = 8; // characters; "The…" names nothing
// Places to try, in widths of the region from its heart, the nearest first.
const NUDGES = [0, -0.12, 0.12, -0.27, 0.27];
const PLACES = NUDGES.flatMap((x) => NUDGES.map((y) => [x, y])).sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

const bySize = (a, b) => b.pages - a.pages;
const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
const pixelsAcross = (region) => Math.sqrt(region.pages) * camera.scale;

function liesWithin(box, region, leastLand) {
  const [left, top, right, bottom] = box.map((edge) => Math.floor(edge / camera.scale));
  const stride = Math.ceil(1 / camera.scale); // cells under a pixel need not each be looked at
  let cells = 0;
  let land = 0;
  for (let y = top; y <= bottom; y += stride) {
    for (let x = left; x <= right; x += stride) {
      const page = pageAt(x, y);
      if (page >= 0 && regionOf(page) !== region && regionOf(page).parent !== region) return false;
      cells += 1;
      if (page >= 0) land += 1;
    }
  }
  return land >= leastLand * cells;
}

/** A topic's first phrase in the smallest size, with ever fewer of its words. */
function* tightSettings(words, across) {
  const font = { style: "700", size: SMALLEST_NAME };
  for (let count = words.length; count > 0; count -= 1) {
    const kept = words.slice(0, count);
    if (count < words.length) {
      if (kept.join("").length < SHORTEST_CUT_NAME) return;
      kept.push(`${kept.pop().trimEnd()}…`);
    }
    yield { font, lines: wrap(kept, font, 1.3 * across), leastLand: LEAST_LAND_OF_SMALL_TOPIC };
  }
}

/** Ways to set a region's name, the best first. */
function* settingsOf(region) {
  const across = pixelsAcross(region);
  const isTopic = region.subtopic === null;
  const largest = Math.round(
    isTopic ? Math.min(Math.max(across / 6.5, 12), 22) : Math.min(Math.max(across / 12, 11), 16),
  );
  const phrases = region.name.split(", ").map(breakableWords);
  for (let count = phrases.length; count > 0; count -= 1) {
    for (let size = largest; size >= SMALLEST_NAME; size -= size > 12 ? 2 : 1) {
      const font = { style: isTopic ? "700" : "italic 500", size };
      const lines = phrases.slice(0, count).flatMap((words) => wrap(words, font, 0.85 * across));
      yield { font, lines, leastLand: LEAST_LAND };
    }
  }
  if (isTopic) yield* tightSettings(phrases[0], across);
}

function placeName(region, taken) {
  const across = pixelsAcross(region);
  for (const { font, lines, leastLand } of settingsOf(region)) {
    const halfWidth = Math.max(...lines.map((line) => textWidth(line, font))) / 2 + 1;
    const halfHeight = (lines.length * font.size * LINE_HEIGHT) / 2;
    if (Math.max(halfWidth, halfHeight) > 1.2 * across) continue; // too large to be worth trying
    for (const [right, down] of PLACES) {
      const x = (region.anchor[0] + 0.5) * camera.scale + right * across;
      const y = (region.anchor[1] + 0.5) * camera.scale + down * across;
      const box = [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight];
      if (!taken.some((other) => overlap(box, other)) && liesWithin(box, region, leastLand))
        return { region, font, lines, box };
    }
  }
  return null;
}

function openPageBox() {
  const reach = camera.scale / 2 + 8; // past its frame, and a name's halo
  const x = (data.x[state.opened] + 0.5) * camera.scale;
  const y = (data.y[state.opened] + 0.5) * camera.scale;
  return [x - reach, y - reach, x + reach, y + reach];
}

function isNearView(region) {
  const reach = 1.5 * pixelsAcross(region);
  const x = camera.left + region.anchor[0] * camera.scale;
  const y = camera.top + region.anchor[1] * camera.scale;
  return overlap([x - reach, y - reach, x + reach, y + reach], [0, 0, camera.width, camera.height]);
}

let topicsBySize, partsBySize, placed;

fromData(() => {
  topicsBySize = topics.toSorted(bySize);
  partsBySize = data.regions.filter((region) => region.subtopic !== null).sort(bySize);
  placed = {};
});

/** The names in view, each as its region, font, lines and box. Each is placed once for a scale and an open page. */
export function namesInView() {
  if (placed.scale !== camera.scale || placed.opened !== state.opened) {
    const taken = state.opened >= 0 ? [openPageBox()] : [];
    placed = { scale: camera.scale, opened: state.opened, taken, names: new Map() };
  }
  const showsParts = camera.scale > 1.4 * wholeScale();
  const parts = showsParts ? partsBySize.filter((part) => pixelsAcross(part) > SUBTOPICS_FROM) : [];
  const regions = [...topicsBySize, ...parts].filter(isNearView);
  for (const region of regions.filter((one) => !placed.names.has(one))) {
    const name = placeName(region, placed.taken);
    placed.names.set(region, name);
    if (name) placed.taken.push(name.box);
  }
  return regions.map((region) => placed.names.get(region)).filter(Boolean);
}
