// Sending an edit to the server, and saying what came of it.
import { coloursOf } from "./colours.js";
import { data, state } from "./data.js";
import { byId, element, paragraph } from "./dom.js";
import { applyPatch } from "./edit-patch.js";
import { redraw, repaint } from "./frame.js";
import { paintTiles } from "./land.js";

const NOTICE_MILLISECONDS = 8000; // for one that needs no answer
const STALE = 409;
const NO_ANSWER = "The server did not answer. When it runs again, reload this page to see whether the edit was saved.";

export const notice = element("div", { id: "notice", role: "status" });
export const undoButton = element("button", { id: "undo", ariaKeyShortcuts: "Control+Z" }, "Undo");
let noticeTimer;

export const isSaving = () => document.body.classList.contains("saving");

/** `kind` is "busy", "done" or "error". An error or a warning stays until it is closed. */
export function tell(kind, text, warnings = []) {
  const dismiss = () => {
    if (notice.contains(document.activeElement)) byId("map").focus();
    notice.replaceChildren();
  };
  const lines = [paragraph(text), ...warnings.map((warning) => paragraph(`Warning: ${warning}`, "warning"))];
  const close = element("button", { className: "close", ariaLabel: "Dismiss", onclick: dismiss }, "✕");
  notice.className = kind;
  notice.replaceChildren(element("div", {}, ...lines), ...(kind === "busy" ? [] : [close]));
  clearTimeout(noticeTimer);
  if (kind === "done" && warnings.length === 0) noticeTimer = setTimeout(dismiss, NOTICE_MILLISECONDS);
}

export function markUndo() {
  const { lastChange } = data.editing;
  undoButton.ariaDisabled = !lastChange;
  undoButton.title = lastChange ? `Take back: ${lastChange} (Ctrl+Z)` : "Nothing to take back";
}

/** Until the server answers, show pages in the colour that they are about to get. */
export function preview(pages, colour) {
  if (state.colouring !== "Topic" || isSaving()) return;
  const colours = coloursOf("Topic");
  for (const page of pages) colours[page] = colour;
  paintTiles(colours);
  redraw();
}

async function post(route, fields) {
  const { token, version } = data.editing;
  try {
    const response = await fetch(`edit/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Antmap-Token": token },
      referrerPolicy: "same-origin", // under the page's own policy some browsers send no Origin
      body: JSON.stringify({ version, ...fields }),
    });
    return { status: response.status, ...(await response.json()) };
  } catch (error) {
    if (error instanceof TypeError) return { detail: NO_ANSWER };
    if (error instanceof SyntaxError) return { detail: "The server failed; its terminal says why." };
    throw error;
  }
}

/** `onDone(answer)` runs on the new data. It may change the selection, and gives the notice's text. */
export async function sendEdit(route, fields, busyText, onDone) {
  if (isSaving()) return;
  document.body.classList.add("saving");
  tell("busy", busyText);
  const answer = await post(route, fields);
  document.body.classList.remove("saving");
  Object.assign(data.editing, answer.editing);
  markUndo();
  if (!answer.patch) repaint(); // ends a preview
  if (answer.status === STALE) {
    applyPatch(answer.patch);
    tell("error", "The atlas was changed elsewhere, so your edit was not made. The map is now up to date.");
  } else if (answer.patch) {
    applyPatch(answer.patch, () => tell("done", onDone(answer), answer.warnings));
  } else
    tell(
      "error",
      answer.detail.replace(/^./, (first) => first.toUpperCase()),
    );
}
