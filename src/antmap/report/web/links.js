// Where a page's link leads. Links to files are relative, so they die when the map is mailed or moved.
import { cellOf, data } from "./data.js";

const isWeb = (link) => /^https?:\/\//i.test(link);
const storedLink = (page) => (data.link[page] === 1 ? data.id[page] : data.link[page]);

/** Whether a relative path still leads to the folder that report/links.py took the checksum of. */
function leadsToSource(way, checksum) {
  try {
    const names = decodeURIComponent(new URL(way, location.href).pathname).split("/").slice(-3, -1);
    return new TextEncoder().encode(names.join("/")).reduce((sum, byte) => (31 * sum + byte) % 251, 0) === checksum;
  } catch (error) {
    if (error instanceof TypeError || error instanceof URIError) return false; // an address that is no path
    throw error;
  }
}

const sourcesAtHand = new Set(data.folders.filter(([, way, sum]) => leadsToSource(way, sum)).map(([name]) => name));

export const webLinkOf = (page) => (isWeb(storedLink(page)) ? storedLink(page) : "");
export const linkOf = (page) => (sourcesAtHand.has(cellOf("source", page)) ? storedLink(page) : webLinkOf(page));
