import { shortHash } from "#core/hash.ts";
import type { Repo } from "#core/tenants/repos.ts";

// Apart from the tenants' artifacts, which are exported and never expire. No tenant's id starts with a dot.
const ROOT = ".caches/";
const KEPT_MS = 14 * 24 * 60 * 60_000;
/** A sweep stays well inside a Worker's allowance of calls. */
const PAGES_PER_SWEEP = 200;

const prefixOf = (tenant: string, repo?: string): string =>
  `${ROOT}${encodeURIComponent(tenant)}/${repo === undefined ? "" : `${encodeURIComponent(repo)}/`}`;

export const cacheKey = ({ tenant, name, url }: Repo, entry: string): string =>
  `${prefixOf(tenant, name)}${shortHash(url)}/${entry}`;

export const deleteCaches = (bucket: R2Bucket, tenant: string, repo?: string): Promise<number> =>
  deleteWhere(bucket, prefixOf(tenant, repo), Number.POSITIVE_INFINITY, () => true);

export const expireCaches = (bucket: R2Bucket): Promise<number> =>
  deleteWhere(bucket, ROOT, PAGES_PER_SWEEP, ({ uploaded }) => Date.now() - uploaded.getTime() > KEPT_MS);

async function deleteWhere(
  bucket: R2Bucket,
  prefix: string,
  maxPages: number,
  matches: (object: R2Object) => boolean,
): Promise<number> {
  let deleted = 0;
  let cursor: string | undefined;
  for (let pages = 0; pages < maxPages; pages++) {
    const page = await bucket.list({ prefix, cursor });
    const keys = page.objects.filter(matches).map(({ key }) => key);
    if (keys.length > 0) await bucket.delete(keys);
    deleted += keys.length;
    if (!page.truncated) break;
    cursor = page.cursor;
  }
  return deleted;
}
