// What the reader can do. Each action changes `state`, shows the change, and writes it to the address.
import { readAddress, writeAddress } from "./address.js";
import { camera, lookAt, reveal, showAll, wholeScale } from "./camera.js";
import { colouringNames } from "./colours.js";
import { allPages, data, pageWithId, state } from "./data.js";
import { byId } from "./dom.js";
import { fitCanvas, freeRoom, redraw, repaint } from "./frame.js";
import { showPanel } from "./panel.js";
import { inSpan, spanOf, usualUnit } from "./periods.js";
import { findPages } from "./search.js";
import { regionSelection, selectionFrom } from "./selections.js";
import { markLegend, openTree, showLegend, showMatches, showTree } from "./sidebar.js";
import { showSlider } from "./slider.js";

const PAGE_SCALE = 14; // pixels a cell, at which one page is easy to see
// Where the focus returns when the page or the selection is closed.
const openers = { page: null, selection: null };

/** After a change of the search, the selection or the span. A search looks within the other two. */
export function showListed() {
  const { found, selection } = state;
  const selected = found && selection && new Set(selection.pages);
  const chosen = selected ? found.pages.filter((page) => selected.has(page)) : (found ?? selection)?.pages;
  state.listed = chosen || state.span ? inSpan(chosen ?? allPages) : null;
  showMatches(actions);
  markLegend();
  showPanel(actions);
  repaint();
}

/** All that counts pages, after a change of the span or of the atlas. */
export function showCounts() {
  showSlider();
  showTree(actions);
  showLegend(actions);
  showListed();
}

/** False if the reader has asked something else while the answer was on its way. */
async function answerQuery() {
  const { query, looksInsideWords } = state;
  const found = query ? { query, ...(await findPages(query, looksInsideWords)) } : null;
  if (query !== state.query) return false;
  state.found = found;
  showListed();
  return true;
}

function showPage(page) {
  state.opened = page;
  showPanel(actions);
  redraw();
}

function showSelection(selection) {
  if (!byId("panel").contains(document.activeElement)) openers.selection = document.activeElement;
  Object.assign(state, { selection, opened: -1 });
  showListed();
}

function lookAtPage(page, scale) {
  const room = freeRoom();
  lookAt(data.x[page] + 0.5, data.y[page] + 0.5, scale, room);
}

function lookAtRegion(region) {
  const room = freeRoom();
  const scale = Math.min(room.width, room.height) / (1.9 * Math.sqrt(region.pages));
  lookAt(region.anchor[0] + 0.5, region.anchor[1] + 0.5, Math.max(scale, wholeScale()), room);
}

export const actions = {
  async search(query, looksInsideWords = false) {
    const isFirst = !state.query;
    Object.assign(state, { query, looksInsideWords, opened: -1 });
    openTree(false);
    writeAddress(isFirst);
    if (await answerQuery()) byId("lists").scrollTop = 0;
  },
  colourBy(name) {
    state.colouring = name;
    openTree(false);
    showLegend(actions);
    byId("legend").scrollIntoView({ block: "nearest", container: "nearest" });
    repaint();
    writeAddress();
  },
  /** By the labels of its first and last period. Without any, all pages show. */
  chooseSpan(from, to, unit = state.unit) {
    state.unit = unit;
    state.span = spanOf(from, to);
    showCounts(); // the address follows when the slider rests
  },
  /** From the map, which moves only if the panel would cover the page. */
  openPage(page) {
    openers.page = byId("map");
    showPage(page);
    reveal(page, freeRoom());
    writeAddress(true);
  },
  /** From a list. */
  goToPage(page) {
    if (state.opened < 0 || !byId("panel").contains(document.activeElement)) openers.page = document.activeElement;
    openTree(false);
    showPage(page);
    lookAtPage(page, Math.max(camera.scale, PAGE_SCALE));
    byId("panel").focus();
    writeAddress(true);
  },
  /** To the next page on the map or in a list. Back leads out of all such steps at once. */
  stepToPage(page) {
    showPage(page);
    lookAtPage(page, camera.scale);
    writeAddress();
  },
  select(selection) {
    showSelection(selection);
    if (selection) byId("panel").focus();
    if (selection?.row && camera.showsAll) showAll(freeRoom()); // its pages may lie anywhere
    writeAddress(true);
  },
  goToRegion(region) {
    showSelection(regionSelection(region));
    openTree(false);
    lookAtRegion(region);
    byId("panel").focus();
    writeAddress(true);
  },
  /** The open page, or else the selection. */
  close() {
    const opener = state.opened >= 0 ? openers.page : openers.selection;
    if (state.opened >= 0) showPage(-1);
    else showSelection(null);
    opener?.focus();
    writeAddress(true);
  },
};

function restoreCamera(field = "") {
  const [x, y, scale] = field.split("_").map(Number);
  fitCanvas();
  if ([x, y, scale].every(Number.isFinite)) lookAt(x, y, scale);
  else if (field !== "all" && state.opened >= 0) lookAtPage(state.opened, Math.max(wholeScale(), PAGE_SCALE));
  else if (field !== "all" && state.selection?.region) lookAtRegion(state.selection.region);
  else showAll();
  if (state.opened >= 0) reveal(state.opened, freeRoom()); // the address may come from a larger screen
  redraw();
}

/** Whatever the address names that this map does not have is left out. */
export async function restoreView() {
  const fields = readAddress();
  Object.assign(state, {
    selection: selectionFrom(fields),
    opened: "page" in fields ? pageWithId(fields.page) : -1,
    colouring: colouringNames.includes(fields.colour) ? fields.colour : "Topic",
    query: fields.q ?? "",
    looksInsideWords: "inside" in fields,
    found: null,
    unit: ["year", "month"].includes(fields.unit) ? fields.unit : usualUnit(),
  });
  state.span = spanOf(fields.from, fields.to);
  byId("search").value = state.query;
  showCounts();
  restoreCamera(fields.at);
  if (state.query && (await answerQuery())) restoreCamera(fields.at);
}
