// What a served map asks of its server. Each answer is null if the server refuses or is gone.
import { data, pageCount, pageWithId } from "./data.js";

const MOST_HITS = 100000; // the server's limit

async function ask(route, fields) {
  try {
    const response = await fetch(`${route}?${new URLSearchParams(fields)}`);
    return response.ok ? await response.json() : null;
  } catch (error) {
    if (error instanceof TypeError || error instanceof SyntaxError) return null;
    throw error;
  }
}

/** Pages that were added since the map was loaded are left out. */
export async function serverSearch(query) {
  const hits = await ask("search", { q: query, limit: Math.min(pageCount, MOST_HITS) });
  return hits && hits.map((hit) => pageWithId(hit.id)).filter((page) => page >= 0);
}

export const storedText = async (page) => (await ask("text", { id: data.id[page] }))?.text ?? null;
