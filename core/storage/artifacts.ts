import type { StorageEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { type ArtifactMeta, indexArtifact } from "./artifact-index.ts";

/** The version of everything that is stored. R2 objects and task states carry it. */
export const FORMAT = 1;

export const objectKey = (tenant: string, key: string): string => `${tenant}/${key}`;

export const taskKey = (task: string, kind: string, name: string): string => `tasks/${task}/${kind}/${name}`;

/** Stores text as it is and anything else as JSON. The object holds its own `meta`, so the index can be rebuilt. */
export async function putArtifact(
  env: StorageEnv,
  about: Omit<ArtifactMeta, "bytes" | "created_at">,
  body: unknown,
): Promise<void> {
  const isText = typeof body === "string";
  const text = isText ? body : JSON.stringify(body);
  const meta = { ...about, bytes: Buffer.byteLength(text), created_at: Date.now() };
  await Promise.all([
    env.ARTIFACTS.put(objectKey(meta.tenant, meta.key), text, {
      httpMetadata: { contentType: isText ? "text/plain; charset=utf-8" : "application/json" },
      customMetadata: { format: String(FORMAT), meta: JSON.stringify(meta) },
    }),
    indexArtifact(env, meta, body),
  ]);
}

export async function findArtifact<Body>(env: StorageEnv, tenant: string, key: string): Promise<Body | undefined> {
  return (await env.ARTIFACTS.get(objectKey(tenant, key)))?.json<Body>();
}

export async function getArtifact<Body>(env: StorageEnv, tenant: string, key: string): Promise<Body> {
  const body = await findArtifact<Body>(env, tenant, key);
  if (body === undefined) throw new AgentikasError("artifact-missing", `The artifact ${key} is no longer stored.`);
  return body;
}
