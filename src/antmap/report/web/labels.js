// Writing on the map: the names of topics from afar, then those of subtopics, then titles.
import { camera, eachPageIn, screenX, screenY, wholeScale } from "./camera.js";
import { litDestination, regionOf, state, titleOf } from "./data.js";
import { opacities, theme } from "./land.js";
import { LINE_HEIGHT, namesInView } from "./names.js";
import { breakableWords, fontOf, textWidth, wrap } from "./wrap.js";

const TITLES_FROM = 58; // pixels a cell
const MOST_SQUEEZE = 1.35; // a word that is still too wide for its cell is cut

/** The labels of the last frame, each as its kind, its lines, its text and its box. */
export const drawnLabels = [];

function write(pen, kind, lines, size, box) {
  drawnLabels.push({ kind, lines, text: lines.join(" "), box });
  const [left, top, right, bottom] = box;
  lines.forEach((line, number) => {
    const y = (top + bottom) / 2 + (number - (lines.length - 1) / 2) * size * LINE_HEIGHT;
    if (kind !== "page") pen.strokeText(line, (left + right) / 2, y, right - left);
    pen.fillText(line, (left + right) / 2, y, right - left);
  });
}

let lit = { pages: null };

function isLit(region) {
  if (!state.listed || region === litDestination()) return true;
  if (lit.pages !== state.listed) {
    const regions = [...new Set(state.listed.map(regionOf))];
    lit = { pages: state.listed, regions: new Set(regions.flatMap((one) => [one, one.parent])) };
  }
  return lit.regions.has(region);
}

function nameRegions(pen) {
  Object.assign(pen, { fillStyle: "#1c2028", strokeStyle: "#fcfbf8dd" }); // the land is light in both themes
  for (const { region, font, lines, box } of namesInView()) {
    Object.assign(pen, { font: fontOf(font), lineWidth: font.size / 3.2, globalAlpha: isLit(region) ? 1 : 0.3 });
    const onScreen = box.map((edge, side) => edge + (side % 2 ? camera.top : camera.left));
    write(pen, region.subtopic === null ? "topic" : "subtopic", lines, font.size, onScreen);
  }
  pen.globalAlpha = 1;
}

function shortened(line, font, width) {
  const share = (MOST_SQUEEZE * width) / textWidth(line, font);
  return share >= 1 ? line : `${[...line].slice(0, Math.floor(share * line.length) - 1).join("")}…`;
}

function titlePages(pen, colours) {
  const { scale } = camera;
  const font = { style: "400", size: scale < 85 ? 10 : scale < 125 ? 12 : 14 };
  const mostLines = Math.floor((scale - 10) / (font.size * LINE_HEIGHT));
  pen.font = fontOf(font);
  eachPageIn(0, 0, camera.width, camera.height, (page, x, y) => {
    const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colours[page].slice(at, at + 2), 16));
    const isLight = 0.3 * red + 0.59 * green + 0.11 * blue > 125;
    pen.fillStyle = opacities[page] < 255 ? `${theme.ink}66` : isLight ? "#14171c" : "#ffffff";
    // Titles are often paths or names from code, whose parts are words too.
    const words = breakableWords(titleOf(page)).flatMap((word) => word.split(/(?<=\p{L}{2}[/_.-])(?=\p{L})/u));
    const lines = wrap(words, font, scale - 12, mostLines).map((line) => shortened(line, font, scale - 8));
    write(pen, "page", lines, font.size, [screenX(x) + 4, screenY(y) + 4, screenX(x + 1) - 4, screenY(y + 1) - 4]);
  });
}

export function drawLabels(pen, colours) {
  drawnLabels.length = 0;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  if (camera.scale >= Math.min(Math.max(TITLES_FROM, 1.2 * wholeScale()), 110)) titlePages(pen, colours);
  else nameRegions(pen);
}
