// A stand-in for GitHub on loopback: its REST API as GitHub Enterprise places it, real git over HTTP, and its webhooks.
import { createHmac, generateKeyPairSync, randomUUID, verify } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { makeBare } from "../git.ts";
import { serve, serveGit } from "../http.ts";
import { request } from "../tenant.ts";
import { conform } from "./description.ts";
import { covers, routesOf } from "./github-api.ts";

export const WEBHOOK_EXAMPLES = createRequire(import.meta.url)("@octokit/webhooks-examples");
export const APP_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 });
export const SECRET = "webhook-secret-of-the-tests";

/** Over all stand-ins of a test file: the routes that were called, and how they departed from the description. */
export const traffic = { routes: new Set(), faults: [] };

const PERMISSIONS = {
  ...{ metadata: "read", checks: "read", statuses: "read", actions: "read" },
  ...{ contents: "write", issues: "write", pull_requests: "write" },
};

const WORKFLOW_HOOK = `#!/bin/sh
read -r old new ref
[ -e may-change-workflows ] || git diff --quiet main "$new" -- .github/workflows && exit
echo 'refusing to allow a GitHub App to create or update workflow without \`workflows\` permission' >&2
exit 1
`;

function isAppToken(jwt) {
  const [header, claims, signature = ""] = jwt.split(".");
  if (!verify("sha256", Buffer.from(`${header}.${claims}`), APP_KEY.publicKey, Buffer.from(signature, "base64url")))
    return false;
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  return iss === 42 && iat < Date.now() / 1000 && exp <= Date.now() / 1000 + 600;
}

const overlay = (base, changes) =>
  changes?.constructor === Object && base?.constructor === Object
    ? {
        ...base,
        ...Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, overlay(base[key], value)])),
      }
    : changes;

/** One of GitHub's real payloads, about this repository and with these changes. */
export function examplePayload(event, changes) {
  const { examples } = WEBHOOK_EXAMPLES.find(({ name }) => name === event);
  const example = examples.find(({ action, issue }) => action === changes.action && !issue?.pull_request);
  return overlay(example, {
    repository: { full_name: "Acme/Shop" },
    sender: { login: "writer", type: "User" },
    ...changes,
  });
}

export async function startGitHub(files) {
  let lastId = 100;
  const hub = {
    ...{ url: "", bare: makeBare(files), granted: { ...PERMISSIONS }, tokens: new Map([["ghp_valid", PERMISSIONS]]) },
    ...{ people: { writer: "write", boss: "admin", reader: "read" }, deleted: new Set(), redelivered: new Set() },
    ...{
      minted: [],
      comments: [],
      pulls: [],
      reviews: [],
      deliveries: [],
      calls: [],
      statuses: {},
      runs: {},
      logs: {},
    },
    /** By route: answers to give first. `"lost"` does the work and then answers 502. */
    troubles: {},
    /** Nothing is answered until this settles. */
    stalled: undefined,
    nextId: () => ++lastId,
    commentsOn: (number) => hub.comments.filter(({ thread }) => thread === number),
    addPull: (pull) => hub.pulls[hub.pulls.push({ number: hub.nextId(), state: "open", merged_at: null, ...pull }) - 1],
  };
  writeFileSync(join(hub.bare, "hooks/pre-receive"), WORKFLOW_HOOK, { mode: 0o755 });
  const backend = await serveGit({ url: hub.bare });
  const routes = Object.entries(routesOf(hub)).map(([route, [needs, handle]]) => {
    const pattern = new RegExp(`^${route.replace(" ", " /api/v3").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
    return { route, needs, handle, pattern };
  });

  async function answerGit({ method, url, headers }, body) {
    const rights = hub.tokens.get(atob(headers.authorization?.split(" ")[1] ?? "").split(":")[1]);
    if (!rights) return [401, "", { "www-authenticate": "Basic" }];
    if (!covers(rights, "contents", url.includes("receive-pack") ? "write" : "read")) return [403, ""];
    const flag = join(hub.bare, "may-change-workflows");
    if (rights.workflows) writeFileSync(flag, "");
    else rmSync(flag, { force: true });
    const passed = Object.entries(headers).filter(([name]) => /^(content-(type|encoding)|git-protocol)$/.test(name));
    const options = { method, headers: passed, body: method === "POST" ? body : undefined };
    const reply = await fetch(url.replace("/acme/shop.git", backend.url), options);
    return [
      reply.status,
      Buffer.from(await reply.arrayBuffer()),
      { "content-type": reply.headers.get("content-type") },
    ];
  }

  function answerApi({ method, url, headers }, bytes) {
    const { pathname, searchParams: query } = new URL(url, hub.url);
    const { route, needs, handle, pattern } = routes.find((known) => known.pattern.test(`${method} ${pathname}`)) ?? {};
    if (!route || !headers["user-agent"] || !headers["x-github-api-version"])
      throw new Error(`Refused ${method} ${url}`);
    hub.calls.push(route);
    const token = headers.authorization.split(" ")[1];
    if (needs === "app" ? !isAppToken(token) : !hub.tokens.has(token)) return [401, { message: "Bad credentials" }];
    if (needs !== "app" && !covers(hub.tokens.get(token), ...needs.split(" ")))
      return [
        403,
        { message: "Resource not accessible" },
        { "x-accepted-github-permissions": needs.replace(" ", "=") },
      ];
    const trouble = hub.troubles[route]?.shift();
    if (Array.isArray(trouble)) return trouble;
    const parts = Object.entries(pattern.exec(`${method} ${pathname}`).groups ?? {});
    const path = Object.fromEntries(parts.map(([name, value]) => [name, decodeURIComponent(value)]));
    const call = { path, query, body: bytes.length ? JSON.parse(bytes) : undefined };
    const result = handle(call);
    if (result.undescribed) return result.undescribed;
    const { reply, faults } = conform(route, call, result[0], result[1]);
    traffic.routes.add(route);
    traffic.faults.push(...faults);
    return trouble ? [502, "<h1>Bad gateway</h1>"] : [result[0], reply, result[2]];
  }

  function answer(incoming, bytes) {
    if (incoming.url.startsWith("/acme/shop.git/")) return answerGit(incoming, bytes);
    if (!incoming.url.startsWith("/logs/")) return answerApi(incoming, bytes);
    if (incoming.headers.authorization) throw new Error("The token was sent on to the host of the logs");
    return [200, hub.logs[incoming.url.slice("/logs/".length)]];
  }

  const server = await serve(async (incoming, response) => {
    try {
      await hub.stalled;
      const [status, body = "", headers] = await answer(incoming, await buffer(incoming));
      const isJson = typeof body === "object" && !Buffer.isBuffer(body);
      response.writeHead(status, { "content-type": isJson ? "application/json" : "text/html", ...headers });
      response.end(isJson ? JSON.stringify(body) : body);
    } catch (error) {
      traffic.faults.push(String(error));
      response.writeHead(500).end();
    }
  });
  return Object.assign(hub, { url: server.url });
}

export function sendWebhook(tenant, event, payload, { form = false, secret = SECRET } = {}) {
  const json = JSON.stringify(payload);
  const body = form ? new URLSearchParams({ payload: json }).toString() : json;
  const headers = {
    "content-type": form ? "application/x-www-form-urlencoded" : "application/json",
    "x-github-event": event,
    "x-github-delivery": randomUUID(),
    ...(secret && { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` }),
  };
  return request(tenant.url, "POST", `/t/${tenant.id}/webhooks/github`, { body, headers, key: "" });
}
