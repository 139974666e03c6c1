// A stand-in for as much of Cloudflare's API as wrangler uses to deploy. Its databases are real SQLite.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";

export const ACCOUNT = "0123456789abcdef0123456789abcdef";

class Refusal {
  constructor(status, code, message) {
    Object.assign(this, { status, code, message });
  }
}

export async function startCloudflare() {
  const account = { buckets: new Set(), databases: [], workers: new Map(), uploads: [], unknown: [], outside: [] };
  const workerOf = (name) => {
    if (!account.workers.has(name)) throw new Refusal(404, 10007, "This Worker does not exist on your account.");
    return account.workers.get(name);
  };
  const databaseOf = (id) => account.databases.find(({ uuid, name }) => uuid === id || name === id);
  const shown = ({ uuid, name }) => ({ uuid, name });

  async function upload(request, name) {
    const metadata = JSON.parse((await request.formData()).get("metadata"));
    const old = account.workers.get(name);
    const kept = metadata.keep_bindings?.includes("secret_text") ? old?.secrets : {};
    const secrets = { ...kept };
    for (const { type, name: binding, text, service, database_id, bucket_name } of metadata.bindings) {
      if (type === "secret_text") secrets[binding] = text;
      const missing =
        (type === "service" && !account.workers.has(service)) ||
        (type === "d1" && !account.databases.some(({ uuid }) => uuid === database_id)) ||
        (type === "r2_bucket" && !account.buckets.has(bucket_name));
      if (missing) throw new Refusal(400, 10143, `The binding ${binding} names something that does not exist.`);
    }
    if (metadata.migrations && metadata.migrations.old_tag !== old?.tag)
      throw new Refusal(412, 10079, "Wrong migration tag.");
    account.workers.set(name, { ...old, metadata, secrets, tag: metadata.migrations?.new_tag ?? old?.tag });
    account.uploads.push(name);
    return { id: name, deployment_id: randomUUID(), startup_time_ms: 1 };
  }

  async function query(request, id) {
    const { sql } = await request.json();
    const { sqlite } = databaseOf(id);
    const reads = /^\s*SELECT \*/i.test(sql);
    if (!reads) sqlite.exec(sql);
    return [{ success: true, meta: { duration: 1 }, results: reads ? sqlite.prepare(sql).all() : [] }];
  }

  const version = { version_id: "00000000-0000-0000-0000-000000000001", percentage: 100 };
  const routes = {
    "GET /user/tokens/verify": () => ({ status: "active" }),
    "GET /user": () => ({ email: "operator@example.com" }),
    "GET /accounts": () => [{ id: ACCOUNT, name: "Example" }],
    "GET /memberships": () => [{ account: { id: ACCOUNT, name: "Example" } }],
    "GET /d1/database": () => account.databases.map(shown),
    "GET /d1/database/*": (_, id) => shown(databaseOf(id)),
    "POST /d1/database/*/query": query,
    async "POST /d1/database"(request) {
      const { name } = await request.json();
      if (databaseOf(name)) throw new Refusal(400, 7502, "A database with that name already exists");
      account.databases.push({ name, uuid: randomUUID(), sqlite: new DatabaseSync(":memory:") });
      return shown(databaseOf(name));
    },
    "GET /r2/buckets/*": (_, name) => ({ name }),
    async "POST /r2/buckets"(request) {
      const { name } = await request.json();
      if (account.buckets.has(name)) throw new Refusal(409, 10004, "The bucket already exists, and you own it.");
      account.buckets.add(name);
      return { name };
    },
    "GET /workers/subdomain": () => ({ subdomain: "example" }),
    "GET /workers/scripts": () => [...account.workers].map(([id, { tag }]) => ({ id, migration_tag: tag })),
    "GET /workers/services/*": (_, name) => ({
      default_environment: { script: { tag: name, last_deployed_from: "wrangler", migration_tag: workerOf(name).tag } },
    }),
    "PUT /workers/scripts/*": upload,
    "POST /workers/scripts/*/versions": async (request, name) => ({
      ...(await upload(request, name)),
      resources: { script: {} },
      metadata: {},
    }),
    "POST /workers/scripts/*/deployments": () => ({ id: randomUUID() }),
    "PATCH /workers/scripts/*/script-settings": () => ({}),
    "GET /workers/scripts/*/secrets": (_, name) => Object.keys(workerOf(name).secrets).map((name) => ({ name })),
    "GET /workers/scripts/*/settings": (_, name) => ({ bindings: workerOf(name).metadata.bindings }),
    "GET /workers/scripts/*/deployments": (_, name) => workerOf(name) && { deployments: [{ versions: [version] }] },
    "GET /workers/scripts/*/versions/*": (_, name) => ({
      resources: { bindings: [], script_runtime: { containers: workerOf(name).metadata.containers } },
    }),
    "POST /workers/scripts/*/assets-upload-session": () => ({ jwt: "e30.e30.e30", buckets: [] }),
    "PUT /workers/scripts/*/schedules": async (request, name) =>
      Object.assign(workerOf(name), { crons: await request.json() }) && {},
    "GET /workers/workers/*": (_, name) => ({
      subdomain: workerOf(name).exposure ?? { enabled: true, previews_enabled: true },
    }),
    "POST /workers/scripts/*/subdomain": async (request, name) =>
      Object.assign(workerOf(name), { exposure: await request.json() }).exposure,
  };

  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const line = `${method} ${incoming.url.split("?")[0].replace(`/accounts/${ACCOUNT}/`, "/")}`;
    const send = (status, body) =>
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ errors: [], messages: [], ...body }));
    try {
      const body = method === "GET" ? undefined : await buffer(incoming);
      for (const [pattern, handle] of Object.entries(routes)) {
        const match = new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}$`).exec(line);
        if (match)
          return send(200, {
            success: true,
            result: await handle(new Request("http://api", { method, headers, body }), match[1]),
          });
      }
      account.unknown.push(line);
      throw new Refusal(404, 7003, `No route for ${line}`);
    } catch ({ status = 400, code = 7500, message }) {
      send(status, { success: false, errors: [{ code, message }] });
    }
  });
  // It is also wrangler's proxy, so that a request for any other host ends here.
  server.on("connect", ({ url }, socket) => account.outside.push(url) && socket.destroy());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const proxies = { https_proxy: url, HTTPS_PROXY: url, no_proxy: "127.0.0.1", NO_PROXY: "127.0.0.1" };
  const env = {
    CLOUDFLARE_API_BASE_URL: url,
    CLOUDFLARE_API_TOKEN: "token-of-the-tests",
    CLOUDFLARE_ACCOUNT_ID: "",
    ...proxies,
  };
  return Object.assign(account, { env });
}
