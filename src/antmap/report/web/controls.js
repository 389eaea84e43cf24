// Mouse, touch and keyboard on the map.
import { camera, cellX, cellY, eachPageIn, pan, showAll, zoom } from "./camera.js";
import { data, pageAt, state } from "./data.js";
import { byId } from "./dom.js";
import { showTip } from "./panel.js";

const CLICK_SLACK = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The page under a point, or the nearest within a few pixels where cells are smaller than a fingertip. */
function pageNear(x, y, reach = 4) {
  let [best, least] = [pageAt(cellX(x), cellY(y)), Infinity];
  if (best >= 0) return best;
  eachPageIn(x - reach, y - reach, x + reach, y + reach, (page, column, row) => {
    const distance = Math.hypot(column - cellX(x), row - cellY(y));
    if (distance < least) [best, least] = [page, distance];
  });
  return best;
}

function listenToPointers(canvas, actions) {
  const pointers = new Map();
  let press = null;
  const hover = (page, x, y) => {
    state.hovered = page;
    canvas.style.cursor = byId("select").ariaPressed === "true" ? "crosshair" : page >= 0 ? "pointer" : "";
    showTip(page, x, y);
    actions.redraw();
  };
  canvas.onpointerdown = (event) => {
    const { offsetX: x, offsetY: y } = event;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [x, y]);
    const selects = event.shiftKey || byId("select").ariaPressed === "true";
    press = pointers.size === 1 ? { x, y, selects, hasMoved: false } : null;
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y, pointerId }) => {
    if (!pointers.has(pointerId)) return hover(pageNear(x, y), x, y);
    const [lastX, lastY] = pointers.get(pointerId);
    pointers.set(pointerId, [x, y]);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (press) press.hasMoved ||= Math.hypot(x - press.x, y - press.y) > CLICK_SLACK;
    if (other)
      zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(lastX - other[0], lastY - other[1]) || 1), ...other);
    else if (press?.selects)
      state.box = [Math.min(x, press.x), Math.min(y, press.y), Math.max(x, press.x), Math.max(y, press.y)];
    else pan(x - lastX, y - lastY);
    hover(-1);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (press?.hasMoved && state.box) {
      const pages = [];
      eachPageIn(...state.box, (page) => pages.push(page));
      byId("select").ariaPressed = false;
      actions.select(pages);
    } else if (press && !press.hasMoved && event.type === "pointerup") actions.openPage(pageNear(press.x, press.y));
    press = state.box = null;
    hover(-1);
  };
  canvas.onpointerleave = () => hover(-1);
  canvas.ondblclick = (event) => {
    zoom(2, event.offsetX, event.offsetY);
    hover(-1);
  };
  const turnWheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002)), event.offsetX, event.offsetY);
    hover(-1);
  };
  canvas.addEventListener("wheel", turnWheel, { passive: false });
}

/** With a page open, arrows step to the next page that way; otherwise they move the map. */
function pressArrow([right, down], actions) {
  if (state.opened < 0) return pan(-80 * right, -80 * down);
  for (let steps = 1; steps < 60; steps += 1) {
    const page = pageAt(data.x[state.opened] + right * steps, data.y[state.opened] + down * steps);
    if (page >= 0) return actions.goToPage(page, camera.scale);
  }
}

function listenToKeys(canvas, actions) {
  document.onkeydown = (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") return actions.close();
    if (target.matches("input, select")) return;
    const isOnMap = target === canvas || target === document.body;
    if (key === "/") byId("search").focus();
    else if (key === "+" || key === "=") zoom(1.5);
    else if (key === "-") zoom(1 / 1.5);
    else if (key === "0") showAll();
    else if (key in ARROWS && isOnMap) pressArrow(ARROWS[key], actions);
    else if (key === "Enter" && isOnMap)
      actions.openPage(pageNear(camera.width / 2, camera.height / 2, camera.height / 2));
    else return;
    event.preventDefault();
    actions.redraw();
  };
}

export function listen(canvas, actions) {
  listenToPointers(canvas, actions);
  listenToKeys(canvas, actions);
  byId("zoom-in").onclick = () => zoom(1.6);
  byId("zoom-out").onclick = () => zoom(1 / 1.6);
  byId("fit").onclick = showAll;
  byId("select").onclick = () => (byId("select").ariaPressed = byId("select").ariaPressed !== "true");
  byId("theme").onclick = () => actions.setDark(!document.documentElement.classList.contains("dark"));
  byId("tools").addEventListener("click", actions.redraw);
}
