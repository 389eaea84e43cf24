// The stem of an English word by Snowball's rules (Porter2), which made the terms of the word index.
// "Y" stands for a y that is a consonant.

const endingTable = (text) => new Map(text.split(/\s+/).map((pair) => pair.split(":")));

const IRREGULAR = endingTable(`skis:ski skies:sky idly:idl gently:gentl ugly:ugli early:earli only:onli singly:singl
  sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes`);
const DOUBLE_ENDINGS = endingTable(`tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate
  ation:ate ator:ate alism:al aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble
  bli:ble ogist:og ogi:og fulli:ful lessli:less li:`);
const DERIVED_ENDINGS = endingTable("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful: ness: ative:");
const LAST_ENDINGS = endingTable(
  "al: ance: ence: er: ic: able: ible: ant: ement: ment: ent: ism: ate: iti: ous: ive: ize: ion:",
);
const MUST_FOLLOW = { ogi: /l$/, li: /[cdeghkmnrt]$/, ion: /[st]$/ };
const FIRST_SYLLABLE = /^(?:arsen|commun|emerg|gener|inter|later|organ|past|univers|.*?[aeiouy][^aeiouy])/;
const SHORT_SYLLABLE = /(?:[^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$/;
const ONLY_LOOKS_INFLECTED = /^(?:(?:inn|out|cann|herr|earr|even)ing|(?:proc|exc|succ)eed(?:ly)?)$/;

function withoutPlural(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
  return /[aeiouy].*[^us]s$/.test(word) ? word.slice(0, -1) : word;
}

function withoutTense(word, firstRegion) {
  if (ONLY_LOOKS_INFLECTED.test(word)) return word;
  if (/^[^aeiouy]ying$/.test(word)) return `${word[0]}ie`;
  const [, stem, ending] = word.match(/^(.*?)(eed|ed|ing)(?:ly)?$/) ?? [];
  if (ending === "eed") return stem.length >= firstRegion ? `${stem}ee` : word;
  if (!ending || !/[aeiouy]/.test(stem)) return word;
  if (/([bdfgmnprt])\1$/.test(stem)) return /^[aeo]..$/.test(stem) ? stem : stem.slice(0, -1);
  const lostItsE = /(?:at|bl|iz)$/.test(stem) || (stem.length === firstRegion && SHORT_SYLLABLE.test(stem));
  return lostItsE ? `${stem}e` : stem;
}

/** Only the longest ending counts, and only if it starts at `from` or later. */
function replaceEnding(word, endings, from) {
  for (let start = 0; start < word.length; start += 1) {
    const ending = word.slice(start);
    if (!endings.has(ending)) continue;
    const stem = word.slice(0, start);
    return start >= from && (MUST_FOLLOW[ending]?.test(stem) ?? true) ? stem + endings.get(ending) : word;
  }
  return word;
}

function withoutLastLetter(word, firstRegion, secondRegion) {
  const stem = word.slice(0, -1);
  const isLate = stem.length >= secondRegion;
  const isSilentE = word.endsWith("e") && (isLate || (stem.length >= firstRegion && !SHORT_SYLLABLE.test(stem)));
  return isSilentE || (word.endsWith("ll") && isLate) ? stem : word;
}

export function englishStem(lowerCase) {
  if (lowerCase.length < 3 || IRREGULAR.has(lowerCase)) return IRREGULAR.get(lowerCase) ?? lowerCase;
  let word = lowerCase.replace(/(^|[aeiouy])y/g, "$1Y");
  const firstRegion = word.match(FIRST_SYLLABLE)?.[0].length ?? word.length;
  const secondRegion = firstRegion + (word.slice(firstRegion).match(/^.*?[aeiouy][^aeiouy]/)?.[0].length ?? Infinity);
  word = withoutTense(withoutPlural(word), firstRegion).replace(/(.[^aeiouy])[yY]$/, "$1i");
  word = replaceEnding(word, DOUBLE_ENDINGS, firstRegion);
  word = replaceEnding(word, DERIVED_ENDINGS, word.endsWith("ative") ? secondRegion : firstRegion);
  word = replaceEnding(word, LAST_ENDINGS, secondRegion);
  return withoutLastLetter(word, firstRegion, secondRegion).replaceAll("Y", "y");
}
