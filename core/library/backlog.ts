import { shortHash } from "../hash.ts";
import { BACKLOG, type LibraryEnv } from "./records.ts";
import type { BacklogItem } from "./schemas.ts";
import { pathsIn, similarity } from "./words.ts";

const COMPARED = 1000;
const SAME = 0.6;
const MAX_SIGHTINGS = 50;

/** The same words about different files are different problems. */
export function isSameNote(a: string, b: string): boolean {
  const [first, second] = [new Set(pathsIn(a)), new Set(pathsIn(b))];
  return !(first.size && second.size && first.isDisjointFrom(second)) && similarity(a, b) >= SAME;
}

/** A note that is already there, whatever became of it, gains a sighting and no second item. */
export async function recordBacklog(
  env: LibraryEnv,
  { tenant, repo, id: task, backlog }: { tenant: string; repo: string; id: string; backlog: string[] },
): Promise<void> {
  const notes = backlog.map((note) => note.trim()).filter(Boolean);
  if (!notes.length) return;
  const items = await BACKLOG.list(env, tenant, { repo }, COMPARED);
  const sighting = env.RECORDS.prepare(
    `UPDATE backlog SET noticed_in = json_insert(noticed_in, '$[#]', ?3)
     WHERE tenant = ?1 AND id = ?2 AND json_array_length(noticed_in) < ${MAX_SIGHTINGS}
       AND ?3 NOT IN (SELECT value FROM json_each(noticed_in))`,
  );
  const statements = notes.flatMap((text) => {
    const known = items.find((item) => isSameNote(item.text, text));
    if (known) return [sighting.bind(tenant, known.id, task)];
    const id = shortHash([repo, text]);
    const item: BacklogItem = { id, repo, text, status: "open", noticed_in: [], task_id: null, created_at: Date.now() };
    items.push(item);
    return [BACKLOG.insert(env, tenant, item), sighting.bind(tenant, id, task)];
  });
  await env.RECORDS.batch(statements);
}
