// Mouse and touch on the map.
import { cellX, cellY, eachPageIn, pan, showAll, zoom } from "./camera.js";
import { pageAt, state } from "./data.js";
import { byId } from "./dom.js";
import { freeRoom, redraw, setDark } from "./frame.js";
import { areaSelection } from "./selections.js";
import { showTip } from "./tip.js";

const MOUSE_SLACK = 5; // pixels that a click may move
const FINGER_SLACK = 10;
const HINT_MILLISECONDS = 1500;
const LARGEST_WHEEL_STEP = 0.7; // a notch of a wheel is fifty times a step of a touchpad's pinch
// In a notebook or another page, scrolling belongs to that page.
const isFramed = window.top !== window;
export const slackOf = (pointerType) => (pointerType === "touch" ? FINGER_SLACK : MOUSE_SLACK);
export const isSelecting = () => byId("select").ariaPressed === "true";

/** The page under a point, or the nearest within a few pixels where cells are smaller than a fingertip. */
export function pageNear(x, y, reach = 4) {
  let [best, least] = [pageAt(cellX(x), cellY(y)), Infinity];
  if (best >= 0) return best;
  eachPageIn(x - reach, y - reach, x + reach, y + reach, (page, column, row) => {
    const distance = Math.hypot(column - cellX(x), row - cellY(y));
    if (distance < least) [best, least] = [page, distance];
  });
  return best;
}

function hover(page, x, y) {
  state.hovered = page;
  byId("map").style.cursor = isSelecting() ? "crosshair" : page >= 0 ? "pointer" : "";
  showTip(page, x, y);
  redraw();
}

function listenToPresses(canvas, actions) {
  const pointers = new Map();
  let press = null;
  canvas.onpointerdown = (event) => {
    const { offsetX: x, offsetY: y } = event;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [x, y]);
    press = pointers.size === 1 ? { x, y, selects: event.shiftKey || isSelecting(), hasMoved: false } : null;
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y, pointerId, pointerType }) => {
    if (!pointers.has(pointerId)) return hover(pageNear(x, y), x, y);
    const [lastX, lastY] = pointers.get(pointerId);
    pointers.set(pointerId, [x, y]);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (press) press.hasMoved ||= Math.hypot(x - press.x, y - press.y) > slackOf(pointerType);
    if (other)
      zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(lastX - other[0], lastY - other[1]) || 1), ...other);
    else if (press?.selects)
      state.box = [Math.min(x, press.x), Math.min(y, press.y), Math.max(x, press.x), Math.max(y, press.y)];
    else pan(x - lastX, y - lastY);
    hover(-1);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (press?.hasMoved && state.box && event.type === "pointerup") {
      byId("select").ariaPressed = false;
      actions.select(areaSelection(state.box.map((edge, side) => (side % 2 ? cellY(edge) : cellX(edge)))));
    }
    state.box = null;
    hover(-1);
  };
  // A tap's click comes after the finger has lifted, and would land on a panel that had opened by then.
  canvas.onclick = () => {
    if (!press || press.hasMoved) return;
    const page = pageNear(press.x, press.y);
    if (page >= 0) actions.openPage(page);
    else if (!byId("panel").hidden) actions.close();
  };
  canvas.onpointerleave = () => hover(-1);
  canvas.ondblclick = (event) => {
    zoom(2, event.offsetX, event.offsetY);
    hover(-1);
  };
}

let hintTimer;

function turnWheel(event) {
  const leavesScrolling = isFramed && !event.ctrlKey && !event.metaKey;
  byId("hint").hidden = !leavesScrolling;
  if (leavesScrolling) {
    clearTimeout(hintTimer);
    hintTimer = setTimeout(() => (byId("hint").hidden = true), HINT_MILLISECONDS);
    return;
  }
  event.preventDefault();
  const step = -event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002);
  zoom(Math.exp(Math.min(Math.max(step, -LARGEST_WHEEL_STEP), LARGEST_WHEEL_STEP)), event.offsetX, event.offsetY);
  hover(-1);
}

export function listenToPointers(actions) {
  document.body.classList.toggle("framed", isFramed);
  listenToPresses(byId("map"), actions);
  byId("map").addEventListener("wheel", turnWheel, { passive: false });
  byId("zoom-in").onclick = () => zoom(1.6);
  byId("zoom-out").onclick = () => zoom(1 / 1.6);
  byId("fit").onclick = () => showAll(freeRoom());
  byId("select").onclick = () => (byId("select").ariaPressed = !isSelecting());
  byId("theme").onclick = () => setDark(!document.documentElement.classList.contains("dark"));
  byId("tools").addEventListener("click", redraw);
}
