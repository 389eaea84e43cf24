// The edits. Each works on a subject: some `pages`, and the `region` if they are all of one.
import { writeAddress } from "./address.js";
import { data, pagesOf, regionOf, state } from "./data.js";
import { byId, counted, element } from "./dom.js";
import { askFor, askName, askTopic, numberOf } from "./edit-dialogs.js";
import { preview, sendEdit } from "./edit-status.js";
import { theme } from "./land.js";
import { pickedSelection, regionSelection } from "./selections.js";

const regionWith = (number) => data.regions.find((region) => numberOf(region) === number);
const choose = (selection) => Object.assign(state, { selection, opened: -1 });
export const isIn = (page, region) => regionOf(page) === region || regionOf(page).parent === region;

/** What the panel shows: the open page, or else the pages that are listed. */
export function currentSubject() {
  if (state.opened >= 0) return { pages: [state.opened] };
  const { found, selection, span, listed } = state;
  return { pages: found || selection ? listed : [], region: found || span ? undefined : selection?.region };
}

/** The followers are selected, so that they can be looked through. A search or a span would hide some of them. */
function offerFollowers(followers, topic) {
  const selection = { ...pickedSelection(followers, `Would follow to “${topic.name}”`), followsTo: topic };
  Object.assign(state, { found: null, query: "", span: null });
  byId("search").value = "";
  choose(selection);
  writeAddress(true); // Back returns to what was listed
}

/** `target` is `{ to: number }` or `{ new: name }`. */
export function movePages(pages, target) {
  preview(pages, regionWith(target.to)?.colour ?? theme.accent);
  sendEdit("move", { pages, ...target }, `Moving ${counted(pages.length, "page")}…`, (answer) => {
    const topic = regionWith(answer.topic);
    const text = `Moved ${counted(answer.moved, "page")} to “${topic.name}”.`;
    const { followers } = answer;
    if (followers.length === 0) {
      if (state.opened < 0) choose(null);
      return text;
    }
    offerFollowers(followers, topic);
    return `${text} ${counted(followers.length, "more page")} would now fit there.`;
  });
}

export const moveToNewTopic = (pages) =>
  askName(`New topic of ${counted(pages.length, "page")}`, "", "Create", (name) => movePages(pages, { new: name }));

function move({ pages }) {
  const question = {
    heading: `Move ${counted(pages.length, "page")} to`,
    near: regionOf(pages[0]).parent,
    fits: () => true, // moving pages to their own topic says that they belong there
    onNew: (name) => movePages(pages, { new: name }),
  };
  askTopic(question, (region) => movePages(pages, { to: numberOf(region) }));
}

function rename({ region }) {
  askName(`Rename ${region.subtopic === null ? "topic" : "subtopic"}`, region.name, "Rename", (name) =>
    sendEdit(
      "rename",
      { topic: numberOf(region), name },
      "Renaming…",
      () => `Renamed to “${regionWith(numberOf(region)).name}”.`,
    ),
  );
}

function split({ region }) {
  const input = { type: "number", min: 2, max: region.pages, placeholder: "As many as fit" };
  askFor({ heading: `Split “${region.name}”`, label: "Number of parts", input, verb: "Split" }, (into) =>
    sendEdit("split", { topic: numberOf(region), into: into ? Number(into) : null }, "Splitting…", ({ parts }) => {
      const names = parts.map((number) => `“${regionWith(number).name}”`);
      choose(null);
      return `Split into ${names.length > 4 ? counted(names.length, "part") : names.join(", ")}.`;
    }),
  );
}

function merge({ pages, region }) {
  const fits = (other) => other !== region && other !== region.parent && other.parent !== region;
  askTopic({ heading: `Merge “${region.name}” with`, near: region.parent, fits }, (other) => {
    const [kept] = data.regions.filter((one) => one === region || one === other); // the lowest number
    preview([...pages, ...pagesOf(other)], kept.colour);
    sendEdit("merge", { topics: [region, other].map(numberOf) }, "Merging…", ({ topic }) => {
      choose(regionSelection(regionWith(topic)));
      return `Merged into “${regionWith(topic).name}”.`;
    });
  });
}

function remove({ pages, region }) {
  const count = counted(pages.length, "page");
  const heading = region ? `Remove “${region.name}” and its ${count}?` : `Remove ${count}?`;
  const note = "A removed page does not come back when its source is added again. Undo brings it back.";
  askFor({ heading, note, verb: "Remove" }, () => {
    preview(pages, theme.shallows);
    sendEdit("remove", region ? { topics: [numberOf(region)] } : { pages }, `Removing ${count}…`, ({ removed }) => {
      if (region) choose(null);
      return `Removed ${counted(removed, "page")}.`;
    });
  });
}

export function undo() {
  const { lastChange } = data.editing;
  if (lastChange) sendEdit("undo", {}, "Taking back…", () => `Took back: ${lastChange}.`);
}

const follow = ({ pages }) => movePages(pages, { to: numberOf(state.selection.followsTo) });
const hasRegion = ({ region }) => Boolean(region);
const areFollowers = () => state.opened < 0 && Boolean(state.selection?.followsTo);

/** Each has a `label`, the `keys` that start it, whether it `fits` a subject, and `run`. */
const COMMANDS = [
  { label: "Move these too", keys: ["F"], fits: areFollowers, run: follow, className: "primary" },
  { label: "Rename", keys: ["R", "F2"], fits: hasRegion, run: rename },
  { label: "Move to…", keys: ["M"], fits: (subject) => !hasRegion(subject), run: move },
  { label: "Split", keys: ["S"], fits: (subject) => hasRegion(subject) && subject.pages.length > 1, run: split },
  { label: "Merge", keys: ["M"], fits: hasRegion, run: merge },
  { label: "Remove", keys: ["Delete", "Backspace"], fits: () => true, run: remove },
];

export const commandsFor = (subject) => COMMANDS.filter(({ fits }) => subject.pages.length > 0 && fits(subject));

export function commandButton(label, key, onclick, className = "") {
  return element("button", { className, title: `${label} (${key})`, ariaKeyShortcuts: key, onclick }, label);
}
