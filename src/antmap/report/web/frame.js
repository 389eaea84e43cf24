// Drawing the map on its canvas, at most once a frame.
import { writeAddressAtRest } from "./address.js";
import { camera, showAll } from "./camera.js";
import { coloursOf } from "./colours.js";
import { fromData, state } from "./data.js";
import { byId } from "./dom.js";
import { drawLabels } from "./labels.js";
import { drawLand, drawMarks, paintTheme, paintTiles } from "./land.js";

const mapCanvas = byId("map");
const mapPen = mapCanvas.getContext("2d", { alpha: false });
let isFrameDue = false;
let painted;
fromData(() => (painted = { colouring: null }));

function drawFrame() {
  isFrameDue = false;
  mapPen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  drawLand(mapPen);
  drawMarks(mapPen);
  drawLabels(mapPen, painted.colours);
  writeAddressAtRest();
}

export function redraw() {
  if (!isFrameDue) requestAnimationFrame(drawFrame);
  isFrameDue = true;
}

/** After a change of the colouring, or of which pages are lit. */
export function repaint() {
  if (painted.colouring !== state.colouring)
    painted = { colouring: state.colouring, colours: coloursOf(state.colouring) };
  paintTiles(painted.colours);
  redraw();
}

export function setDark(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  byId("theme").textContent = isDark ? "Light" : "Dark";
  paintTheme();
  redraw();
}

/** On a narrow screen the lists take their room from the map, so its size changes with what they show. */
export function fitCanvas() {
  const { clientWidth: width, clientHeight: height } = mapCanvas;
  if (width === camera.width && height === camera.height) return;
  Object.assign(camera, { width, height });
  Object.assign(mapCanvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  if (camera.showsAll) showAll();
  drawFrame();
}

/** The part of the map that the panel leaves free. */
export function freeRoom() {
  fitCanvas();
  const { hidden, offsetLeft, offsetTop } = byId("panel");
  if (hidden) return camera;
  return offsetLeft > 0 ? { width: offsetLeft, height: camera.height } : { width: camera.width, height: offsetTop };
}
