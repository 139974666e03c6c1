import { shortHash } from "#core/hash.ts";
import { objectKey } from "#core/storage/artifacts.ts";
import type { Repo } from "#core/tenants/repos.ts";
import type { SandboxEnv } from "../../durable-objects/sandbox/env.ts";

const FOLDER = ".caches/";
const KEPT_MS = 14 * 24 * 60 * 60_000;
/** A sweep lists at most this many tenants' caches, so that it stays well inside a Worker's allowance of calls. */
const TENANTS_PER_SWEEP = 200;

const prefixOf = (tenant: string, repo?: string): string =>
  objectKey(tenant, FOLDER + (repo === undefined ? "" : `${encodeURIComponent(repo)}/`));

export const cacheKey = ({ tenant, name, url }: Repo, entry: string): string =>
  `${prefixOf(tenant, name)}${shortHash(url)}/${entry}`;

export const deleteCaches = (bucket: R2Bucket, tenant: string, repo?: string): Promise<number> =>
  deleteWhere(bucket, prefixOf(tenant, repo), () => true);

export async function expireCaches({ ARTIFACTS, RECORDS }: SandboxEnv): Promise<number> {
  const { results } = await RECORDS.prepare("SELECT DISTINCT tenant FROM repos ORDER BY random() LIMIT ?")
    .bind(TENANTS_PER_SWEEP)
    .all<{ tenant: string }>();
  const isOld = ({ uploaded }: R2Object): boolean => Date.now() - uploaded.getTime() > KEPT_MS;
  let deleted = 0;
  for (const { tenant } of results) deleted += await deleteWhere(ARTIFACTS, prefixOf(tenant), isOld);
  return deleted;
}

async function deleteWhere(bucket: R2Bucket, prefix: string, matches: (object: R2Object) => boolean): Promise<number> {
  let deleted = 0;
  let cursor: string | undefined;
  do {
    const page = await bucket.list({ prefix, cursor });
    const keys = page.objects.filter(matches).map(({ key }) => key);
    if (keys.length > 0) await bucket.delete(keys);
    deleted += keys.length;
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
  return deleted;
}
