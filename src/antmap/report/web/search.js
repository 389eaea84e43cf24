// Finding pages. An answer has `pages`, the best first; how many `more` match only inside words; and a `note`.
import { allPages, cellOf, data, fromData } from "./data.js";
import { serverSearch } from "./server.js";
import { fold, isStopWord, pagesWithWords } from "./word-index.js";

// Scripts without spaces show no edges of words.
const UNSPACED = "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u2e80-\\ud7ff";
const WORD_LETTER = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]`;
const isWordLetter = (letter) => new RegExp(WORD_LETTER, "v").test(letter);
const FIELD_END = "\0";

let shortTexts;
fromData(() => (shortTexts = null));

/** All that the map itself holds of a page, starting with its title. */
function shortText(page) {
  const fields = [data.title[page], data.excerpt[page], data.id[page], cellOf("flags", page)];
  return fold([...fields, data.words[page]?.replaceAll(",", FIELD_END)].join(FIELD_END));
}

function wholeWordsPattern(text) {
  const words = text.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const before = isWordLetter(text[0]) ? `(?<!${WORD_LETTER})` : "";
  const after = isWordLetter(text.at(-1)) ? `(?!${WORD_LETTER})` : "";
  return new RegExp(before + words.join(`[^\\p{L}\\p{N}\\0]+`) + after, "v");
}

/** The words and quoted phrases that a page must have. A quote that is still open runs to the end. */
function partsOf(query) {
  return [...fold(query).matchAll(/["“”„]([^"“”„]*)["“”„]?|[^\s"“”„]+/g)]
    .map(([word, phrase]) => ({ text: (phrase ?? word).trim(), isPhrase: phrase !== undefined }))
    .filter(({ text }) => text)
    .map(({ text, isPhrase }) => ({
      text,
      isPhrase,
      first: text.split(/\s/)[0],
      pattern: wholeWordsPattern(text),
      deepPages: isPhrase ? new Set() : pagesWithWords(text),
    }));
}

/** For each language the parts that its pages must have: all but stop words, unless there is nothing else. */
function partsByLanguage(parts) {
  const needed = (language) => {
    const telling = parts.filter(({ text, isPhrase }) => isPhrase || !isStopWord(text, language));
    return telling.length ? telling : parts;
  };
  return new Map(data.columns.language.values.map((language) => [language, needed(language)]));
}

// How well a page has a part. One that lacks any part scores minus infinity.
const IN_TITLE = 4;
const IN_SHORT_TEXT = 2;
const DEEP_IN_TEXT = 1;

function partScore(page, { first, pattern, deepPages }) {
  const text = shortTexts[page];
  const place = text.includes(first) ? text.search(pattern) : -1;
  if (place >= 0) return place < text.indexOf(FIELD_END) ? IN_TITLE : IN_SHORT_TEXT;
  return deepPages.has(page) ? DEEP_IN_TEXT : -Infinity;
}

function limitsNote(parts) {
  const searched = "titles, excerpts, ids and top words";
  if (data.served) return `The server did not search for this, so only ${searched} were searched.`;
  if (!data.keepsText) return `This map was made without the pages' text, so it searches only ${searched}.`;
  if (!data.wordIndex) return `This map is too large to hold every word, so it searches only ${searched}.`;
  if (parts.some((part) => part.isPhrase)) return "Phrases are found only in titles and excerpts.";
  if (parts.some(({ text }) => /^\d[\d.,]*$/.test(text))) return "Numbers are found only in titles and excerpts.";
  const isCommon = ({ text }) => data.columns.language.values.some((language) => isStopWord(text, language));
  const areAllCommon = parts.every((part) => part.deepPages.size === 0 && isCommon(part));
  return areAllCommon && parts.length > 0 ? "The commonest words are found only in titles and excerpts." : "";
}

function searchHere(query, looksInsideWords) {
  shortTexts ??= allPages.map(shortText);
  const parts = partsOf(query);
  const needed = partsByLanguage(parts);
  const neededBy = (page) => needed.get(cellOf("language", page));
  const scores = allPages.map((page) => neededBy(page).reduce((sum, part) => sum + partScore(page, part), 0));
  const typed = fold(query) + FIELD_END;
  const isExactTitle = (page) => shortTexts[page].startsWith(typed);
  const whole = allPages.filter((page) => scores[page] > 0);
  whole.sort((a, b) => scores[b] - scores[a] || isExactTitle(b) - isExactTitle(a));
  const hasInside = (page, part) =>
    (!part.isPhrase && shortTexts[page].includes(part.text)) || partScore(page, part) > 0;
  const inside = allPages.filter((page) => scores[page] < 0 && neededBy(page).every((part) => hasInside(page, part)));
  const isInTitle = (page) => parts.every(({ text }) => shortTexts[page].split(FIELD_END, 1)[0].includes(text));
  inside.sort((a, b) => isInTitle(b) - isInTitle(a));
  // With no whole word to show, the reader is probably still typing one.
  const showsInside = looksInsideWords || whole.length === 0;
  return {
    pages: showsInside ? [...whole, ...inside] : whole,
    more: showsInside ? 0 : inside.length,
    note: limitsNote(parts),
  };
}

export async function findPages(query, looksInsideWords) {
  const pages = data.served ? await serverSearch(query) : null;
  return pages ? { pages, more: 0, note: "" } : searchHere(query, looksInsideWords);
}
