// What the reader can do, and the frame that shows it.
import { camera, centreOf, lookAt, showAll, wholeScale } from "./camera.js";
import { listen } from "./controls.js";
import { data, pageCount, pagesOf, regionOf, state } from "./data.js";
import { byId } from "./dom.js";
import { drawLabels, drawnLabels } from "./labels.js";
import { drawLand, drawMarks, paintTheme, paintTiles } from "./land.js";
import { showPage, showPages } from "./panel.js";
import { buildSidebar, openLists, runSearch } from "./sidebar.js";

const mapCanvas = byId("map");
const mapPen = mapCanvas.getContext("2d", { alpha: false });
let pageColours = [];
let isFrameDue = false;

function drawFrame() {
  isFrameDue = false;
  mapPen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  drawLand(mapPen);
  drawMarks(mapPen);
  drawLabels(mapPen, pageColours);
}

/** The part of the map that the open panel leaves free. */
function freeRoom() {
  const { offsetLeft, offsetTop } = byId("panel");
  return offsetLeft > 0 ? { width: offsetLeft, height: camera.height } : { width: camera.width, height: offsetTop };
}

const actions = {
  redraw() {
    if (!isFrameDue) requestAnimationFrame(drawFrame);
    isFrameDue = true;
  },
  recolour(colours) {
    pageColours = colours;
    paintTiles(colours);
    actions.redraw();
  },
  light(pages) {
    state.litPages = pages ?? [];
    state.lit = pages && new Uint8Array(pageCount);
    for (const page of state.litPages) state.lit[page] = 1;
    state.litRegions = pages && new Set([...new Set(pages.map(regionOf))].flatMap((region) => [region, region.parent]));
    actions.recolour(pageColours);
  },
  close() {
    if (byId("panel").hidden) byId("search").value = "";
    if (byId("panel").contains(document.activeElement)) mapCanvas.focus();
    byId("panel").hidden = true;
    state.opened = -1;
    runSearch(actions);
  },
  openPage(page) {
    if (page < 0) return byId("panel").hidden || actions.close();
    state.opened = page;
    showPage(page, actions);
    actions.redraw();
  },
  goToPage(page, scale = Math.max(camera.scale, 14)) {
    openLists(false);
    actions.openPage(page);
    lookAt(data.x[page] + 0.5, data.y[page] + 0.5, scale, freeRoom());
  },
  select(pages, region) {
    state.opened = -1;
    showPages(pages, region, actions);
    actions.light(pages);
  },
  goToRegion(region) {
    openLists(false);
    actions.select(pagesOf(region), region);
    const room = freeRoom();
    const scale = Math.min(room.width, room.height) / (1.9 * Math.sqrt(region.pages));
    lookAt(region.anchor[0] + 0.5, region.anchor[1] + 0.5, Math.max(scale, wholeScale()), room);
  },
  setDark(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    byId("theme").textContent = isDark ? "Light" : "Dark";
    paintTheme();
    actions.redraw();
  },
};

function fitCanvas() {
  const showedAll = camera.width === 1 || Math.abs(camera.scale - wholeScale()) < 1e-9;
  Object.assign(camera, { width: mapCanvas.clientWidth, height: mapCanvas.clientHeight });
  Object.assign(mapCanvas, { width: camera.width * devicePixelRatio, height: camera.height * devicePixelRatio });
  if (showedAll) showAll();
  drawFrame();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => actions.setDark(prefersDark.matches);
prefersDark.onchange();
buildSidebar(actions);
listen(mapCanvas, actions);
new ResizeObserver(fitCanvas).observe(mapCanvas);

// For tests, and for scripts that take pictures of a map.
globalThis.antmap = { camera, labels: drawnLabels, state, centreOf: (id) => centreOf(data.id.indexOf(id)) };
