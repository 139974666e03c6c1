import { WorkerEntrypoint } from "cloudflare:workers";
import { gitAuthorization } from "#core/forge/git-authorization.ts";
import { sha256 } from "#core/hash.ts";
import {
  endpointOf,
  loginOf,
  PACKAGE_HEADERS,
  REFUSED_HEADER,
  registryAuthorization,
  tenantEndpoints,
} from "#core/runner/registries.ts";
import { loadRepo, type Repo } from "#core/tenants/repos.ts";
import type { SandboxEnv } from "../../durable-objects/sandbox/env.ts";
import type { Grant } from "../../durable-objects/sandbox/sandbox.ts";
import { cacheKey } from "./caches.ts";

const MAX_REDIRECTS = 5;
const GIT_HEADERS = /^(accept|content-type|content-encoding|git-protocol|user-agent)$/;

const refused = (): Response => new Response(null, { status: 403, headers: { [REFUSED_HEADER]: "1" } });

function headersFor(request: Request, passedOn: RegExp, authorization: string | undefined): Headers {
  const headers = new Headers([...request.headers].filter(([name]) => passedOn.test(name)));
  if (authorization) headers.set("authorization", authorization);
  return headers;
}

export const withoutLogin = (url: string): URL => Object.assign(new URL(url), { username: "", password: "" });

/** An instance's only way out. It runs outside the container, which therefore never holds a tenant's credential. */
export class Outbound extends WorkerEntrypoint<SandboxEnv, Grant> {
  override async fetch(request: Request): Promise<Response> {
    const { tenant, repo: name, token } = this.ctx.props;
    // Only the runner has the token, and it lends it to repository code during an install alone.
    if (sha256(request.headers.get("authorization") ?? "") !== sha256(`Bearer ${token}`)) return refused();
    const repo = await loadRepo(this.env, tenant, name);
    const { pathname, search, searchParams } = new URL(request.url);
    const [, area, rest = ""] = /^\/(\w+)\/?(.*)$/.exec(pathname) ?? [];
    if (area === "git") return this.#git(request, repo, rest + search);
    if (area === "packages") return this.#packages(request, repo, URL.parse(searchParams.get("url") ?? ""));
    return area === "cache" ? this.#cache(request, cacheKey(repo, rest)) : refused();
  }

  async #git(request: Request, repo: Repo, path: string): Promise<Response> {
    const role = this.ctx.props.kind === "publish" ? "publish" : "read";
    const services = role === "publish" ? ["git-upload-pack", "git-receive-pack"] : ["git-upload-pack"];
    const allowed = services.flatMap((service) => [`GET info/refs?service=${service}`, `POST ${service}`]);
    if (!allowed.includes(`${request.method} ${path}`)) return refused();
    const authorization = (await gitAuthorization(repo, role)) ?? loginOf(new URL(repo.url));
    const headers = headersFor(request, GIT_HEADERS, authorization);
    const target = `${withoutLogin(repo.url).href.replace(/\/$/, "")}/${path}`;
    return fetch(target, { method: request.method, headers, body: request.body, redirect: "manual" });
  }

  async #packages(request: Request, repo: Repo, first: URL | null): Promise<Response> {
    const { kind, packageHosts = [] } = this.ctx.props;
    const installs = kind !== "read" && kind !== "publish";
    const reads = request.method === "GET" || request.method === "HEAD";
    if (!first || !installs || !reads) return refused();
    if (![...packageHosts, ...tenantEndpoints(repo)].includes(endpointOf(first))) return refused();
    // Each hop is made here, so that a token stays with its registry when a download is sent on to a storage host.
    for (let url = first, hop = 0; ; hop++) {
      const headers = headersFor(request, PACKAGE_HEADERS, registryAuthorization(repo, url));
      const response = await fetch(url, { method: request.method, headers, redirect: "manual" });
      const location = response.status >= 300 && response.status <= 308 && response.headers.get("location");
      if (!location) return response;
      await response.body?.cancel();
      if (hop === MAX_REDIRECTS) return new Response(null, { status: 502 });
      url = new URL(location, url);
    }
  }

  async #cache(request: Request, key: string): Promise<Response> {
    const { kind } = this.ctx.props;
    // What a baseline wrote came from beside repository code, and has no place where none has run.
    if (kind === "read" || kind === "publish") return refused();
    if (request.method === "GET") {
      const object = await this.env.ARTIFACTS.get(key);
      return new Response(object?.body, { status: object ? 200 : 404 });
    }
    if (request.method !== "PUT" || kind !== "baseline") return refused();
    await this.env.ARTIFACTS.put(key, request.body);
    return new Response(null, { status: 204 });
  }
}
