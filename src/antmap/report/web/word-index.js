// Which pages have a word anywhere in their text. report/word_index.py describes the format.
import { cellOf, data } from "./data.js";
import { englishStem } from "./english.js";

const LONGEST_ENDING = 5; // letters, as in "-aient" and "-ungen"
const SHORTEST_STEM = 3; // shorter ones begin too many unrelated words
const wordSegmenter = new Intl.Segmenter("und", { granularity: "word" });

/** Lower case, without accents. */
export const fold = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("’", "'")
    .replaceAll("ı", "i");

let unpacked;

/** Done at the first search, so that the map is drawn sooner. */
function unpack() {
  const bytes = atob(data.wordIndex.pages);
  const starts = new Map(); // of each term's runs; terms that differ only in accents are one
  let start = 0;
  for (const term of fold(data.wordIndex.terms).split("\n")) {
    starts.set(term, [...(starts.get(term) ?? []), start]);
    start = bytes.indexOf("\0", start) + 1;
  }
  const spellings = new Map(data.wordIndex.spellings.map((pair) => pair.map(fold)));
  return { bytes, starts, spellings, stopWords: new Set(data.wordIndex.stopWords.map(fold)) };
}

const wordIndex = () => (unpacked ??= unpack());

function pagesWithTerm(term) {
  const { bytes, starts } = wordIndex();
  const pages = [];
  for (const start of starts.get(term) ?? []) {
    let page = -1;
    let shift = 0;
    for (let place = start; bytes[place] !== "\0"; place += 1) {
      const byte = bytes.charCodeAt(place);
      page += (byte & 127) << shift;
      shift = byte < 128 ? 0 : shift + 7;
      if (byte < 128) pages.push(page);
    }
  }
  return pages;
}

/** In other languages than English: the term that is usually spelled so, or else the longest that the word starts with. */
function pagesInOtherLanguages(word) {
  const foreign = (term) => pagesWithTerm(term).filter((page) => cellOf("language", page) !== "en");
  const usual = wordIndex().spellings.get(word);
  if (usual) return [...foreign(usual), ...foreign(word)];
  const shortest = /[\u2e80-\ud7ff]/.test(word) ? word.length : Math.max(word.length - LONGEST_ENDING, SHORTEST_STEM);
  for (let length = word.length; length >= Math.min(shortest, word.length); length -= 1) {
    const pages = foreign(word.slice(0, length).replaceAll("ß", "ss"));
    if (pages.length) return pages;
  }
  return [];
}

function pagesWithWord(word) {
  if (!data.wordIndex.isStemmed) return new Set(pagesWithTerm(word));
  const base = word.split("'").reduce((a, b) => (b.length > a.length ? b : a)); // as in "Alzheimer's" and "l'hôtel"
  return new Set([...pagesWithTerm(englishStem(base)), ...pagesInOtherLanguages(base)]);
}

/** Whether the index leaves a word out because it says nothing. */
export const isStopWord = (word) =>
  data.wordIndex !== null && (wordIndex().stopWords.has(word) || /^[a-z]$/.test(word));

/** The pages that have every word of a folded text, such as "goats", "x-ray" or a run of Chinese. */
export function pagesWithWords(text) {
  if (!data.wordIndex) return new Set();
  if (wordIndex().starts.has(text)) return pagesWithWord(text);
  const segments = [...wordSegmenter.segment(text.replace(/[._:,;]/g, " "))];
  const words = segments.filter((one) => one.isWordLike).map((one) => one.segment);
  const [first = new Set(), ...others] = words
    .filter((word) => words.length === 1 || !isStopWord(word))
    .map(pagesWithWord);
  return new Set([...first].filter((page) => others.every((pages) => pages.has(page))));
}
