// Drawing the pages. They are one bitmap with a pixel a cell, so a frame costs the same for any number of them.
import { camera, cellX, cellY, centreOf, eachPageIn, screenX, screenY } from "./camera.js";
import {
  allPages,
  columns,
  data,
  fromData,
  linked,
  litDestination,
  pageAt,
  pagesOf,
  regionOf,
  rows,
  state,
} from "./data.js";
import { element } from "./dom.js";

const tiles = element("canvas", {});
const shore = element("canvas", {});
let shoreWidth; // in cells

export const theme = {};

export function paintTheme() {
  const style = getComputedStyle(document.documentElement);
  for (const name of ["paper", "ink", "sea", "shallows", "accent"])
    theme[name] = style.getPropertyValue(`--${name}`).trim();
  paintShore();
}

export function paintShore() {
  shoreWidth = Math.max(2, Math.round(Math.max(columns, rows) / 110));
  const detail = Math.min(Math.max(Math.floor(1400 / Math.max(columns, rows)), 1), 24);
  Object.assign(shore, { width: (columns + 2 * shoreWidth) * detail, height: (rows + 2 * shoreWidth) * detail });
  const pen = shore.getContext("2d");
  pen.fillStyle = theme.sea;
  pen.fillRect(0, 0, shore.width, shore.height);
  pen.setTransform(detail, 0, 0, detail, (shoreWidth + 0.5) * detail, (shoreWidth + 0.5) * detail);
  pen.fillStyle = theme.shallows;
  for (const page of allPages) {
    const [x, y] = [data.x[page], data.y[page]];
    if (Math.min(pageAt(x - 1, y), pageAt(x + 1, y), pageAt(x, y - 1), pageAt(x, y + 1)) < 0) {
      pen.beginPath();
      pen.arc(x, y, 0.75 * shoreWidth, 0, 2 * Math.PI);
      pen.fill();
    } else pen.fillRect(x - 1, y - 1, 2, 2);
  }
}

/** Of 255. Selected pages that a search leaves out stay half lit, so that the selection can still be seen. */
export let opacities;

export function paintTiles(colours) {
  opacities = new Uint8Array(allPages.length).fill(state.listed ? 40 : 255);
  for (const page of state.selection?.pages ?? []) opacities[page] = 120;
  for (const page of state.listed ?? []) opacities[page] = 255;
  for (const page of litDestination() ? pagesOf(litDestination()) : []) opacities[page] = 255;
  const image = new ImageData(columns, rows);
  const pixels = new DataView(image.data.buffer);
  for (const page of allPages) {
    pixels.setUint32(
      4 * (data.y[page] * columns + data.x[page]),
      Number.parseInt(colours[page].slice(1), 16) * 256 + opacities[page],
    );
  }
  Object.assign(tiles, { width: columns, height: rows }).getContext("2d").putImageData(image, 0, 0);
}

function drawGaps(pen) {
  const gap = Math.max(1, Math.round(camera.scale / 22));
  const line = (x, y, width, height) => pen.fillRect(Math.round(x - gap / 2), Math.round(y - gap / 2), width, height);
  pen.fillStyle = theme.shallows;
  pen.globalAlpha = Math.min(camera.scale / 30, 0.8);
  // Lines run along each stretch of land only, so the sea stays smooth.
  for (const isAcross of [true, false]) {
    const [from, to] = isAcross ? [cellY(0), cellY(camera.height)] : [cellX(0), cellX(camera.width)];
    const [first, last] = isAcross ? [cellX(0), cellX(camera.width)] : [cellY(0), cellY(camera.height)];
    for (let a = from; a <= to; a += 1) {
      let start = null;
      for (let b = first; b <= last + 1; b += 1) {
        const isLand = b <= last && (isAcross ? pageAt(b, a) : pageAt(a, b)) >= 0;
        if (isLand) start ??= b;
        else if (start !== null) {
          if (isAcross) line(screenX(start), screenY(a), (b - start) * camera.scale, gap);
          else line(screenX(a), screenY(start), gap, (b - start) * camera.scale);
          start = null;
        }
      }
    }
  }
  pen.globalAlpha = 1;
}

function drawBorders(pen) {
  const { scale } = camera;
  const width = (page, other) => {
    if (other < 0 || data.region[page] === data.region[other]) return 0;
    return Math.min(scale / 5, 6) * (regionOf(page).parent === regionOf(other).parent ? 0.45 : 1.6);
  };
  pen.fillStyle = theme.shallows;
  eachPageIn(-scale, -scale, camera.width, camera.height, (page, x, y) => {
    const [right, below] = [width(page, pageAt(x + 1, y)), width(page, pageAt(x, y + 1))];
    if (right) pen.fillRect(screenX(x + 1) - right / 2, screenY(y) - right / 2, right, scale + right);
    if (below) pen.fillRect(screenX(x) - below / 2, screenY(y + 1) - below / 2, scale + below, below);
  });
}

export function drawLand(pen) {
  const { scale } = camera;
  pen.fillStyle = theme.sea;
  pen.fillRect(0, 0, camera.width, camera.height);
  pen.imageSmoothingEnabled = true;
  const [across, down] = [columns, rows].map((length) => (length + 2 * shoreWidth) * scale);
  pen.drawImage(shore, screenX(-shoreWidth), screenY(-shoreWidth), across, down);
  pen.imageSmoothingEnabled = scale < 1.5;
  pen.drawImage(tiles, camera.left, camera.top, columns * scale, rows * scale);
  if (scale >= 6) drawGaps(pen);
  if (scale >= 2.5) drawBorders(pen);
}

let openedLinks;
fromData(() => (openedLinks = { page: -1 }));

function drawLinks(pen, page) {
  if (openedLinks.page !== page) openedLinks = { page, ends: [0, 1].map((end) => linked(page, end).slice(0, 200)) };
  const [x, y] = centreOf(page);
  Object.assign(pen, { strokeStyle: theme.ink, fillStyle: theme.ink, lineWidth: 1.2, globalAlpha: 0.6 });
  openedLinks.ends.forEach((others, end) => {
    pen.setLineDash(end ? [] : [4, 4]);
    for (const [toX, toY] of others.map(centreOf)) {
      pen.beginPath();
      pen.moveTo(x, y);
      pen.quadraticCurveTo(
        (x + toX) / 2 + (toY - y) * (end - 0.5) * 0.3,
        (y + toY) / 2 - (toX - x) * (end - 0.5) * 0.3,
        toX,
        toY,
      );
      pen.stroke();
      pen.fillRect(toX - 2, toY - 2, 4, 4);
    }
  });
  pen.globalAlpha = 1;
}

/** What lies over the pages: the open page's links, frames around pages, and the box that is being dragged. */
export function drawMarks(pen) {
  if (state.opened >= 0) drawLinks(pen, state.opened);
  pen.setLineDash([]);
  const size = Math.max(camera.scale, 7);
  // A few lit pages of a pixel or two would be missed.
  const few = camera.scale < 5 && state.listed?.length <= 300 && !state.selection?.region ? state.listed : [];
  for (const page of [...few, state.hovered, state.opened].filter((one) => one >= 0)) {
    const [x, y] = centreOf(page);
    Object.assign(pen, { strokeStyle: theme.ink, lineWidth: page === state.opened ? 3 : 1.5 });
    pen.strokeRect(x - size / 2, y - size / 2, size, size);
  }
  if (state.box) {
    const [left, top, right, bottom] = state.box;
    Object.assign(pen, { strokeStyle: theme.accent, fillStyle: `${theme.accent}22`, lineWidth: 1.5 });
    pen.fillRect(left, top, right - left, bottom - top);
    pen.strokeRect(left, top, right - left, bottom - top);
  }
}
