import { AgentikasError } from "#core/errors.ts";
import { ArtifactPage, ArtifactQuery, listArtifacts } from "#core/storage/artifact-index.ts";
import { objectKey } from "#core/storage/artifacts.ts";
import { route } from "../route.ts";

const MAX_KEY_CHARS = 300;

export const ARTIFACT_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/artifacts",
    access: "read",
    summary: "The tenant's artifacts, newest first; `q` and `file` search them",
    query: ArtifactQuery,
    response: ArtifactPage,
    handle: ({ env, tenant, query }) => listArtifacts(env, tenant.id, query),
  }),
  route({
    method: "GET",
    path: "/t/:tenant/artifacts/:key{.+}",
    access: "read",
    summary: "One artifact, as JSON or plain text",
    async handle({ env, tenant, param }) {
      const key = param("key");
      const object = key.length <= MAX_KEY_CHARS && (await env.ARTIFACTS.get(objectKey(tenant.id, key)));
      if (!object) throw new AgentikasError("not-found", `There is no artifact "${key}".`);
      // Repository and model text is never served as anything that a browser would run.
      const type =
        object.httpMetadata?.contentType === "application/json" ? "application/json" : "text/plain; charset=utf-8";
      const headers = {
        "content-type": type,
        "x-content-type-options": "nosniff",
        "content-security-policy": "default-src 'none'; sandbox",
      };
      return new Response(object.body, { headers });
    },
  }),
];
