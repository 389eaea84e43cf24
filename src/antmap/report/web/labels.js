// Names on the map: topics from afar, then subtopics, then titles. One that would cover another is left out.
import { camera, eachPageIn, screenX, screenY, wholeScale } from "./camera.js";
import { data, state, titleOf, topics } from "./data.js";
import { theme } from "./land.js";

const TITLES_FROM = 58; // pixels a cell
const SUBTOPICS_FROM = 55; // pixels across one
const bySize = (a, b) => b.pages - a.pages;
const topicsBySize = topics.toSorted(bySize);
const partsBySize = data.regions.filter((region) => region.subtopic !== null).sort(bySize);
const widths = new Map();

/** The labels of the last frame, each as its kind, its text and its box. */
export const drawnLabels = [];

function textWidth(pen, text) {
  const key = pen.font + text;
  if (widths.size > 20000) widths.clear();
  if (!widths.has(key)) widths.set(key, pen.measureText(text).width);
  return widths.get(key);
}

function wrap(pen, text, width, most) {
  const lines = [""];
  for (const piece of text.match(/[\u2e80-\ud7ff]|[^\s\u2e80-\ud7ff/_.-]{1,10}[\s/_.-]*|\S\s*/gu) ?? []) {
    if (!lines.at(-1) || textWidth(pen, (lines.at(-1) + piece).trimEnd()) <= width) lines[lines.length - 1] += piece;
    else if (lines.push(piece) > most) return [...lines.slice(0, most - 1), `${lines[most - 1].trimEnd()}…`];
  }
  return lines.map((line) => line.trimEnd());
}

function write(pen, kind, lines, x, y, size, box) {
  drawnLabels.push({ kind, text: lines.join(" "), box });
  lines.forEach((line, number) => {
    const place = [line, x, y + (number - (lines.length - 1) / 2) * size * 1.15, box[2] - box[0]];
    if (kind !== "page") pen.strokeText(...place);
    pen.fillText(...place);
  });
}

function nameRegion(pen, region) {
  const across = Math.sqrt(region.pages) * camera.scale;
  const [x, y] = [screenX(region.anchor[0] + 0.5), screenY(region.anchor[1] + 0.5)];
  if (x < -80 || y < -40 || x > camera.width + 80 || y > camera.height + 40) return;
  const isTopic = region.subtopic === null;
  const size = Math.round(isTopic ? Math.min(Math.max(across / 6.5, 12), 22) : Math.min(Math.max(across / 12, 11), 16));
  pen.font = `${isTopic ? 700 : "italic 500"} ${size}px system-ui, sans-serif`;
  pen.lineWidth = size / 3.2;
  pen.globalAlpha = !state.litRegions || state.litRegions.has(region) ? 1 : 0.3;
  const phrases = region.name.split(", ");
  for (const shown of [phrases, phrases.slice(0, 1)]) {
    const lines = shown.flatMap((phrase) => wrap(pen, phrase, Math.max(across, 10 * size), 3));
    const [right, down] = [Math.max(...lines.map((line) => textWidth(pen, line))) / 2 + 3, lines.length * size * 0.6];
    for (const shift of [0, -across / 4, across / 4]) {
      const middle = x > 0 && x < camera.width ? Math.min(Math.max(x, right), camera.width - right) : x;
      const box = [middle - right, y + shift - down, middle + right, y + shift + down];
      if (!drawnLabels.some(({ box: o }) => box[0] < o[2] && o[0] < box[2] && box[1] < o[3] && o[1] < box[3])) {
        write(pen, isTopic ? "topic" : "subtopic", lines, middle, y + shift, size, box);
        return;
      }
    }
  }
}

function titlePages(pen, colours) {
  const { scale } = camera;
  const size = scale < 85 ? 10 : scale < 125 ? 12 : 14;
  pen.font = `${size}px system-ui, sans-serif`;
  eachPageIn(0, 0, camera.width, camera.height, (page, x, y) => {
    const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colours[page].slice(at, at + 2), 16));
    const isDim = state.lit && !state.lit[page];
    pen.fillStyle = isDim ? `${theme.ink}66` : 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? "#14171c" : "#ffffff";
    const lines = wrap(pen, titleOf(page), scale - 12, Math.floor((scale - 10) / (size * 1.15)));
    const box = [screenX(x) + 4, screenY(y) + 4, screenX(x + 1) - 4, screenY(y + 1) - 4];
    write(pen, "page", lines, screenX(x + 0.5), screenY(y + 0.5), size, box);
  });
}

export function drawLabels(pen, colours) {
  drawnLabels.length = 0;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  if (camera.scale >= Math.min(Math.max(TITLES_FROM, 1.2 * wholeScale()), 110)) return titlePages(pen, colours);
  Object.assign(pen, { fillStyle: "#1c2028", strokeStyle: "#fcfbf8dd" }); // the land is light in both themes
  for (const topic of topicsBySize) nameRegion(pen, topic);
  if (camera.scale > 1.4 * wholeScale()) {
    for (const part of partsBySize) if (Math.sqrt(part.pages) * camera.scale > SUBTOPICS_FROM) nameRegion(pen, part);
  }
  pen.globalAlpha = 1;
}
