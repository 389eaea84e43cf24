// Taking in what an edit has changed, without losing the view. report/map_patch.py describes a patch.
import { showCounts } from "./actions.js";
import { camera } from "./camera.js";
import { colouringNames } from "./colours.js";
import { allPages, data, deriveAgain, pageWithId, state } from "./data.js";
import { paintShore } from "./land.js";
import { spanLabels, spanOf } from "./periods.js";
import { pickedSelection, selectionFrom } from "./selections.js";
import { showContents } from "./sidebar.js";

// With the coded columns, these are all that has an item for each page and does not come whole in every patch.
const PAGE_LISTS = ["id", "link", "title", "excerpt", "length", "words", "similar"];

function dropPages(gone) {
  const goneSet = new Set(gone);
  let count = 0;
  const newPlace = allPages.map((page) => (goneSet.has(page) ? -1 : count++));
  const stays = (page) => newPlace[page] >= 0;
  const staying = (list) => list.filter((_, page) => stays(page));
  const renumbered = (pages) => pages.filter(stays).map((page) => newPlace[page]);
  for (const name of PAGE_LISTS) data[name] = staying(data[name]);
  for (const column of [...Object.values(data.columns), ...data.kept]) column.codes = staying(column.codes);
  data.similar = data.similar.map(renumbered);
  const [origins, targets] = data.links;
  data.links = data.links.map((ends) => renumbered(ends.filter((_, at) => stays(origins[at]) && stays(targets[at]))));
  const urls = Object.entries(data.unlinkedUrl).filter(([page]) => stays(page));
  data.unlinkedUrl = Object.fromEntries(urls.map(([page, url]) => [newPlace[page], url]));
}

function setCoded(column, pages, values) {
  const codes = new Map(column.values.map((value, code) => [value, code]));
  if (column.codes.length === 0) column.codes = data.id.map(() => 0);
  values.forEach((value, at) => {
    if (!codes.has(value)) codes.set(value, column.values.push(value) - 1);
    column.codes[pages[at]] = codes.get(value);
  });
}

function patchData({ gone, whole, rows: changed, values }) {
  if (gone.length) dropPages(gone);
  Object.assign(data, whole);
  for (const [name, list] of Object.entries(values)) {
    if (name in data.columns) setCoded(data.columns[name], changed, list);
    else list.forEach((value, at) => (data[name][changed[at]] = value));
  }
  deriveAgain();
}

/** The same pages in the new data, which `oldIds` named before. */
function keepChoices(oldIds) {
  const again = (pages) => pages.map((page) => pageWithId(oldIds[page])).filter((page) => page >= 0);
  const { selection, found, opened, colouring } = state;
  const isByName = selection?.region || selection?.row;
  const kept = isByName ? selectionFromOld(selection) : selection && pickedSelection(again(selection.pages));
  const isOffer = selection?.followsTo; // which held only for the atlas as it was
  Object.assign(state, {
    hovered: -1,
    opened: opened < 0 ? -1 : pageWithId(oldIds[opened]),
    selection: kept?.pages.length && !isOffer ? kept : null,
    found: found && { ...found, pages: again(found.pages) },
    colouring: colouringNames.includes(colouring) ? colouring : "Topic",
  });
}

/** The address spells each field as text. */
const selectionFromOld = ({ fields }) =>
  selectionFrom(Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, `${value ?? ""}`])));

/** `choose` may set what is selected and open, before anything is shown. */
export function applyPatch(patch, choose) {
  const { id, origin, x, y } = data;
  const span = spanLabels();
  patchData(patch);
  state.span = spanOf(...span);
  // The map's corner moves when the land grows or shrinks at an edge.
  camera.left += (data.origin[0] - origin[0]) * camera.scale;
  camera.top += (data.origin[1] - origin[1]) * camera.scale;
  if (x.length !== data.x.length || allPages.some((page) => x[page] !== data.x[page] || y[page] !== data.y[page]))
    paintShore();
  keepChoices(id);
  choose?.();
  showContents();
  showCounts();
}
