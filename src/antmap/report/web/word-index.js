// Which pages have a word anywhere in their text. report/word_index.py describes the format.
import { cellOf, data } from "./data.js";
import { englishStem } from "./english.js";

const USUAL_ENDING = 2; // letters, as in "-en" and "-es"
const LONGEST_ENDING = 5; // as in "-aient"; tried only while nothing is found, since it also finds unrelated words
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
  const stopWords = new Map(data.wordIndex.stopWords.map(([language, words]) => [language, new Set(words.map(fold))]));
  return { bytes, starts, spellings, stopWords };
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

/** Outside English: the term that is usually spelled so, and in each language the longest that the word starts with. */
function pagesInOtherLanguages(word) {
  const languageOf = (page) => cellOf("language", page);
  let pages = pagesWithTerm(wordIndex().spellings.get(word)).filter((page) => languageOf(page) !== "en");
  const mayHaveEnding = !/[\u2e80-\ud7ff]/.test(word);
  for (let ending = 0; ending <= (pages.length ? USUAL_ENDING : LONGEST_ENDING); ending += 1) {
    const stem = word.slice(0, word.length - ending).replaceAll("ß", "ss");
    if (ending > 0 && !(mayHaveEnding && stem.length >= SHORTEST_STEM)) break;
    const matched = new Set(["en", ...pages.map(languageOf)]);
    pages = pages.concat(pagesWithTerm(stem).filter((page) => !matched.has(languageOf(page))));
  }
  return pages;
}

function pagesWithWord(word) {
  if (!data.wordIndex.isStemmed) return new Set(pagesWithTerm(word));
  const base = word.split("'").reduce((a, b) => (b.length > a.length ? b : a)); // as in "Alzheimer's" and "l'hôtel"
  return new Set([...pagesWithTerm(englishStem(base)), ...pagesInOtherLanguages(base)]);
}

/** Whether the index leaves a word out of pages in a language: "war" says nothing in German, and much in English. */
export function isStopWord(word, language) {
  return data.wordIndex !== null && (/^[a-z]$/.test(word) || Boolean(wordIndex().stopWords.get(language)?.has(word)));
}

/** The pages that have every word of a folded text, such as "goats", "x-ray" or a run of Chinese. */
export function pagesWithWords(text) {
  if (!data.wordIndex) return new Set();
  if (wordIndex().starts.has(text)) return pagesWithWord(text);
  const segments = [...wordSegmenter.segment(text.replace(/[._:,;]/g, " "))];
  const words = segments.filter((one) => one.isWordLike).map((one) => one.segment);
  const having = words.map(pagesWithWord);
  const hasAll = (page) =>
    words.every((word, place) => having[place].has(page) || isStopWord(word, cellOf("language", page)));
  return new Set(having.flatMap((pages) => [...pages]).filter(hasAll));
}
