// Which part of the grid is in view. `scale` is pixels a cell.
import { columns, data, pageAt, rows, state } from "./data.js";

const SMALLEST_CELL = 0.05;
const LARGEST_CELL = 170;

export const camera = { scale: 1, left: 0, top: 0, width: 1, height: 1, showsAll: true };

export const screenX = (x) => camera.left + x * camera.scale;
export const screenY = (y) => camera.top + y * camera.scale;
export const cellX = (x) => Math.floor((x - camera.left) / camera.scale);
export const cellY = (y) => Math.floor((y - camera.top) / camera.scale);
export const centreOf = (page) => [screenX(data.x[page] + 0.5), screenY(data.y[page] + 0.5)];
export const wholeScale = (room = camera) =>
  Math.max(Math.min((room.width - 40) / columns, (room.height - 70) / rows, LARGEST_CELL), SMALLEST_CELL);

/** Calls `visit(page, x, y)` for each page in a rectangle of the screen. */
export function eachPageIn(left, top, right, bottom, visit) {
  const [lastX, lastY] = [Math.min(cellX(right), columns - 1), Math.min(cellY(bottom), rows - 1)];
  for (let y = Math.max(cellY(top), 0); y <= lastY; y += 1) {
    for (let x = Math.max(cellX(left), 0); x <= lastX; x += 1) {
      const page = pageAt(x, y);
      if (page >= 0) visit(page, x, y);
    }
  }
}

/** Part of the map always stays in view. */
export function pan(right, down) {
  camera.showsAll = false;
  camera.left = Math.min(Math.max(camera.left + right, 60 - columns * camera.scale), camera.width - 60);
  camera.top = Math.min(Math.max(camera.top + down, 60 - rows * camera.scale), camera.height - 60);
}

/** Around a point; by default around the open page, or the middle. */
export function zoom(factor, ...point) {
  const [x, y] = point.length
    ? point
    : state.opened >= 0
      ? centreOf(state.opened)
      : [camera.width / 2, camera.height / 2];
  const allowed =
    Math.min(Math.max(camera.scale * factor, Math.min(wholeScale() / 2, camera.scale)), LARGEST_CELL) / camera.scale;
  camera.scale *= allowed;
  pan((x - camera.left) * (1 - allowed), (y - camera.top) * (1 - allowed));
}

/** Put a place of the grid in the middle of a part of the view. */
export function lookAt(x, y, scale, room = camera) {
  camera.showsAll = false;
  camera.scale = Math.min(Math.max(scale, SMALLEST_CELL), LARGEST_CELL);
  camera.left = room.width / 2 - x * camera.scale;
  camera.top = room.height / 2 - y * camera.scale;
}

export function showAll(room = camera) {
  lookAt(columns / 2, rows / 2, wholeScale(room), { width: room.width, height: room.height - 30 });
  camera.showsAll = room === camera;
}

/** Move no further than it takes to bring a page into a part of the view. */
export function reveal(page, room) {
  const margin = camera.scale / 2 + 24;
  const shift = (place, end) =>
    place > 0 && place < end ? 0 : Math.min(Math.max(place, margin), end - margin) - place;
  const [x, y] = centreOf(page);
  const right = shift(x, room.width);
  const down = shift(y, room.height);
  if (right || down) pan(right, down);
}
