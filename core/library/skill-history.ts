import { INSTALLATION } from "../storage/skills.ts";
import type { LibraryEnv } from "./records.ts";
import type { SkillVersion } from "./schemas.ts";

export type Era = Pick<SkillVersion, "hash" | "owner" | "note" | "created_at">;

export interface VersionRow {
  tenant: string;
  name: string;
  hash: string;
  note: string;
  created_at: number;
}

export interface History {
  /** Each time that another version came into force for the tenant, newest first. */
  eras: Era[];
  /** The installation's newest version, which the tenant's own may hide. */
  installed?: Era;
}

/** Replays one skill's rows, oldest first. */
export function historyOf(rows: VersionRow[]): History {
  const eras: Era[] = [];
  const newest: Partial<Record<Era["owner"], Era>> = {};
  for (const { tenant, hash, note, created_at } of rows) {
    const owner = tenant === INSTALLATION ? "installation" : "tenant";
    newest[owner] = hash ? { hash, owner, note, created_at } : undefined;
    const inForce = newest.tenant ?? newest.installation;
    if (inForce && inForce.hash !== eras[0]?.hash) eras.unshift({ ...inForce, note, created_at });
  }
  return { eras, installed: newest.installation };
}

/** By name: of one skill, or of all. */
export async function skillHistories(env: LibraryEnv, tenant: string, name?: string): Promise<Map<string, History>> {
  const { results } = await env.RECORDS.prepare(
    "SELECT * FROM skill_versions WHERE tenant IN ('', ?1) AND (?2 IS NULL OR name = ?2) ORDER BY name, seq",
  )
    .bind(tenant, name ?? null)
    .all<VersionRow>();
  return new Map([...Map.groupBy(results, (row) => row.name)].map(([skill, rows]) => [skill, historyOf(rows)]));
}

/** The version that this one replaced when it first came into force. So rolling back twice goes two steps back. */
export const predecessorOf = ({ eras }: History, hash: string): string | undefined =>
  eras[eras.findLastIndex((era) => era.hash === hash) + 1 || eras.length]?.hash;
