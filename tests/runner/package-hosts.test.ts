import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import type { Access } from "#core/runner/job.ts";
import { findProgram } from "../../containers/runner/confinement/toolchains.ts";
import { run } from "../../containers/runner/workspace/files.ts";
import { serve } from "../support/http.ts";
import { makeJob, setUp, temporaryFolder } from "./support.ts";

type Server = Awaited<ReturnType<typeof serve>>;
let registry: Server, downloads: Server, stranger: Server, secured: Server, storage: Server;
let project: Awaited<ReturnType<typeof setUp>>;

// This machine is set up with one package manager, npm, whose registry and download host are this file's servers.
beforeAll(async () => {
  const home = temporaryFolder();
  mkdirSync(join(home, "package"));
  writeFileSync(join(home, "package/package.json"), JSON.stringify({ name: "ms", version: "1.0.0" }));
  await run("tar", ["czf", "ms.tgz", "package"], { cwd: home });
  const subject = [
    "-subj",
    "/CN=test",
    "-addext",
    "subjectAltName=IP:127.0.0.1,DNS:localhost",
    "-keyout",
    "key",
    "-out",
    "cert",
  ];
  await run("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", ...subject], { cwd: home });
  const tls = { key: readFileSync(join(home, "key")), cert: readFileSync(join(home, "cert")) };

  downloads = await serve((_, response) => response.end(readFileSync(join(home, "ms.tgz"))), tls);
  const version = { name: "ms", version: "1.0.0", dist: { tarball: `${downloads.url}/ms.tgz` } };
  const metadata = JSON.stringify({ name: "ms", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } });
  registry = await serve(({ url }, response) => response.writeHead(url === "/ms" ? 200 : 404).end(metadata));
  stranger = await serve((_, response) => response.end("stranger"), tls);
  storage = await serve((_, response) => response.end("stored"), tls);
  secured = await serve(({ url, headers }, response) => {
    if (url === "/npm/large") response.writeHead(302, { location: `${storage.url}/blob` }).end();
    else response.writeHead(headers.authorization === "Bearer read-token" ? 200 : 401).end("private");
  }, tls);

  const login = `//127.0.0.1:${registry.port}/:_authToken=host-token`;
  writeFileSync(join(home, ".npmrc"), `registry=${registry.url}\ncafile=${home}/cert\n${login}\n`);
  const bin = join(temporaryFolder(), "tools/bin");
  mkdirSync(bin, { recursive: true });
  const tools = [
    "node",
    "npm",
    "git",
    "bwrap",
    "setpriv",
    "bash",
    "sh",
    "cat",
    "chown",
    "chmod",
    "cp",
    "openssl",
    "timeout",
  ];
  for (const tool of tools) symlinkSync(findProgram(tool) ?? process.execPath, join(bin, tool));
  for (const name of Object.keys(process.env))
    if (/^(npm_|uv_|corepack_|cargo_|xdg_)|_proxy$/i.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: home, PATH: bin });
  project = await setUp({ "package.json": "{}" });
});

async function install(script: string, access: Partial<Access> = {}, network = true) {
  await using workspace = await makeJob(project.repository, { access }).workspace(project.tree);
  return await workspace.run({ script, network, deadlineMs: 100_000 });
}

it("installs from the host's registry and its download host, without the host's token", async () => {
  const result = await install(
    "npm install --no-audit --fetch-retries 0 ms && cat node_modules/ms/package.json && env",
  );
  expect(result.output).toContain('"version":"1.0.0"');
  expect(result.output).not.toContain("host-token");
  expect(registry.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

it("reaches nothing without `network`, or past the proxy", async () => {
  const access = { allowed_hosts: [`127.0.0.1:${stranger.port}`] };
  expect((await install(`curl -sS ${stranger.url}`, access, false)).exitCode).toBe(7);
  expect((await install(`curl -sS --noproxy '*' ${stranger.url}`, access)).exitCode).toBe(7);
  expect(stranger.requests).toEqual([]);
});

it("refuses a host that only the repository names, and says how to allow it", async () => {
  const result = await install(
    `echo registry=${stranger.url} > .npmrc; npm view --registry ${stranger.url} --fetch-retries 0 ms`,
  );
  expect(result.output).toContain(`127.0.0.1:${stranger.port} was not reached: it is not a package host`);
  const allowed_hosts = [`127.0.0.1:${stranger.port}`];
  const untrusted = makeJob(project.repository, { access: { allowed_hosts } });
  untrusted.access.trusted = false;
  await using workspace = await untrusted.workspace(project.tree);
  const refused = await workspace.run({ script: `curl -sS ${stranger.url}`, network: true, deadlineMs: 60_000 });
  expect(refused.output).toMatch(/is a private address/);
  expect(stranger.requests).toEqual([]);
  expect((await install(`curl -sS ${stranger.url}`, { allowed_hosts })).output).toBe("stranger");
});

it("adds a tenant's token outside the sandbox, to reads under its registry only", async () => {
  const registries = [{ url: `${secured.url}/npm`, token: "read-token" }];
  const asks = ["/npm/pkg", "/api/user", "/npm/large", "/npm/pkg -X PUT"];
  const script = `${asks.map((ask) => `curl -sS -w ' %{http_code}\\n' ${secured.url}${ask}`).join("; ")}; env; ls /.agentikas`;
  const { output } = await install(script, { registries });
  expect(output.split("\n").slice(0, 4)).toEqual(["private 200", "private 401", "stored 200", " 405"]);
  expect(output).not.toMatch(/read-token|\.key/);
  expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});
