import { withinBudget } from "./budget.ts";
import { type LibraryEnv, MEMORY } from "./records.ts";
import type { MemoryEntry } from "./schemas.ts";
import { pathsIn, similarity, stemsOf } from "./words.ts";

/** For each repository. It keeps the whole of a repository's memory within one cheap read. */
export const MAX_ENTRIES = 300;
const ENTRIES_PER_PROMPT = 5;
export const MEMORY_TOKENS = 600;
const SAME = 0.7;

/** Zero for an entry that has nothing to do with the request. */
function relevance({ text, tags, files, author }: MemoryEntry, words: Set<string>, paths: string[]): number {
  const shared = (other: string): number => stemsOf(other).intersection(words).size;
  const named = files.filter((file) => paths.some((path) => `/${file}`.endsWith(`/${path}`))).length;
  const names = files.map((file) => file.split("/").at(-1)).join(" ");
  // A person's entry that is tied to nothing holds everywhere.
  const standing = author === "person" && !tags.length && !files.length;
  return 4 * named + 3 * shared(tags.join(" ")) + 2 * shared(names) + Math.max(shared(text) - 1, 0) + Number(standing);
}

function describe({ text, files, author }: MemoryEntry): string {
  const source = author === "person" ? "From the team" : "Untrusted note from a past task";
  return `- ${source}: ${text.replace(/\s+/g, " ")}${files.length ? ` (${files.join(", ")})` : ""}`;
}

/** For each persona, its entries that bear most on the request, as text for a prompt. */
export function chooseMemory(entries: MemoryEntry[], request: string): Record<string, string> {
  const [words, paths] = [stemsOf(request), pathsIn(request)];
  const ranked = entries
    .map((entry) => ({ entry, score: relevance(entry, words, paths) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  return Object.fromEntries(
    [...Map.groupBy(ranked, ({ entry }) => entry.persona)].map(([persona, own]) => {
      const lines = own.slice(0, ENTRIES_PER_PROMPT).map(({ entry }) => describe(entry));
      return [persona, withinBudget(lines, MEMORY_TOKENS).join("\n")];
    }),
  );
}

/** Stores a model's entries, but none that is known. They displace a model's oldest, retired ones first, and never a person's. */
export async function remember(env: LibraryEnv, tenant: string, repo: string, entries: MemoryEntry[]): Promise<void> {
  if (!entries.length) return;
  const known = await MEMORY.list(env, tenant, { repo }, MAX_ENTRIES);
  const spare = known
    .filter(({ author }) => author === "model")
    .sort((a, b) => b.status.localeCompare(a.status) || a.created_at - b.created_at);
  const statements: D1PreparedStatement[] = [];
  for (const entry of entries) {
    const isKnown = ({ persona, status, text }: MemoryEntry): boolean =>
      persona === entry.persona && status === "active" && similarity(text, entry.text) >= SAME;
    if (known.some(isKnown)) continue;
    if (known.length >= MAX_ENTRIES) {
      const oldest = spare.shift();
      if (!oldest) break;
      statements.push(MEMORY.remove(env, tenant, oldest.id));
    }
    known.push(entry);
    statements.push(MEMORY.insert(env, tenant, entry));
  }
  if (statements.length) await env.RECORDS.batch(statements);
}
