// Breaking a text into lines, between its words.
import { element } from "./dom.js";

const RULER_SIZE = 16; // widths grow with the size, so each text is measured at one
const MOST_REMEMBERED = 20000;
const ruler = element("canvas", {}).getContext("2d");
const lineSegmenter = new Intl.Segmenter("und", { granularity: "word" });
const widths = new Map();

export const fontOf = ({ style, size }) => `${style} ${size}px system-ui, sans-serif`;

export function textWidth(text, { style, size }) {
  const key = style + text;
  if (!widths.has(key)) {
    if (widths.size > MOST_REMEMBERED) widths.clear();
    ruler.font = fontOf({ style, size: RULER_SIZE });
    widths.set(key, ruler.measureText(text).width / RULER_SIZE);
  }
  return widths.get(key) * size;
}

/** Words with what follows them. In scripts without spaces the browser's dictionary finds them. */
export function breakableWords(text) {
  if (!/[\u0e00-\u0eff\u2e80-\ud7ff]/.test(text)) return text.match(/\S+\s*/g) ?? [];
  const words = [];
  for (const { segment, isWordLike } of lineSegmenter.segment(text)) {
    if (isWordLike || words.length === 0) words.push(segment);
    else words[words.length - 1] += segment;
  }
  return words;
}

/** A word that is wider than `width` gets a line of its own. Past `most` lines the last ends in an ellipsis. */
export function wrap(words, font, width, most = Infinity) {
  const lines = [""];
  for (const word of words) {
    if (!lines.at(-1) || textWidth((lines.at(-1) + word).trimEnd(), font) <= width) lines[lines.length - 1] += word;
    else if (lines.length < most) lines.push(word);
    else return [...lines.slice(0, -1), `${lines.at(-1).trimEnd()}…`];
  }
  return lines.map((line) => line.trimEnd());
}
