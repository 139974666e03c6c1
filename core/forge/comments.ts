import type { RecordsEnv } from "../env.ts";
import { shortHash } from "../hash.ts";
import type { Repo } from "../tenants/repos.ts";
import { allowing } from "./client.ts";
import { forgeOf } from "./connect.ts";

const MARK = "<!-- agentikas ";
const MAX_BODY_CHARS = 60_000;

/** The token may belong to a person who also writes by hand, so the author does not tell. */
export const isOurs = (body: string): boolean => body.startsWith(MARK);

/** Cut between lines, so that no code span is left open. */
export function marked(id: string, text: string): string {
  const fits = text.length <= MAX_BODY_CHARS;
  const cut = fits ? text : `${text.slice(0, text.lastIndexOf("\n", MAX_BODY_CHARS))}\n\nThe rest is on the task.`;
  return `${MARK}${id} -->\n${cut}`;
}

/** Makes the thread hold one comment named `name` that says `text`, however often it is called or cut short. */
export async function putComment(
  env: RecordsEnv,
  repo: Repo,
  thread: number,
  name: string,
  text: string,
): Promise<void> {
  const key = shortHash([repo.tenant, repo.name, thread, name]);
  const body = marked(key, text);
  const hash = shortHash(body);
  const [known] = await env.RECORDS.batch<{ comment_id: number | null; hash: string | null }>([
    env.RECORDS.prepare("SELECT * FROM forge_comments WHERE tenant = ? AND key = ?").bind(repo.tenant, key),
    env.RECORDS.prepare("INSERT OR IGNORE INTO forge_comments (tenant, key) VALUES (?, ?)").bind(repo.tenant, key),
  ]);
  const row = known?.results[0];
  if (row?.hash === hash) return;
  const forge = forgeOf(repo);
  const id =
    row && (row.comment_id ?? (await forge.comments(thread)).find((old) => old.body.startsWith(`${MARK}${key}`))?.id);
  const edited = id && (await forge.editComment(id, body).then(() => id, allowing(404)));
  await env.RECORDS.prepare("UPDATE forge_comments SET comment_id = ?, hash = ? WHERE tenant = ? AND key = ?")
    .bind(edited || (await forge.comment(thread, body)), hash, repo.tenant, key)
    .run();
}
