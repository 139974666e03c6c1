import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { scratch } from "../git.ts";
import { request, until } from "../tenant.ts";
import { installed } from "./tools.ts";

export const GITEA = installed("gitea/bin/gitea", "install-gitea");

const PASSWORD = "password-of-the-tests";
const NOBODY = 65534;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const settings = (home, port) => `
RUN_MODE = prod
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$50
[oauth2]
ENABLED = false
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[cron.update_checker]
ENABLED = false
[log]
MODE = file
`;

/** A real Gitea on loopback. `user(name)` makes an account, and gives a function that calls the API as it. */
export async function startGitea() {
  const home = scratch();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(home, "app.ini");
  writeFileSync(config, settings(home, port));
  // Gitea refuses to run as root.
  const owner = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (owner.uid) for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
  const env = { HOME: home, USER: "gitea", PATH: `${dirname(GITEA.file)}:/usr/local/bin:/usr/bin:/bin` };
  const options = { ...owner, cwd: home, env };
  const server = spawn(GITEA.file, ["web", "--config", config], { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  await until(async () => {
    if (server.exitCode !== null) throw new Error(`Gitea ended with ${server.exitCode}. See ${home}/log.`);
    return (await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok;
  });
  const create = `admin user create --admin --username root --email root@example.com --password ${PASSWORD}`;
  await promisify(execFile)(GITEA.file, [...create.split(" "), "--config", config], options);

  const caller = (authorization) => async (method, path, body) => {
    const reply = await request(`${url}/api/v1`, method, path, { body, headers: { authorization } });
    if (reply.status >= 300) throw new Error(`Gitea: ${method} ${path} gave ${reply.status}: ${reply.text}`);
    return reply.json;
  };
  const root = caller(`Basic ${btoa(`root:${PASSWORD}`)}`);
  async function user(username, scopes = ["all"]) {
    const email = `${username}@example.com`;
    await root("POST", "/admin/users", { username, email, password: PASSWORD, must_change_password: false });
    const { sha1: token } = await root("POST", `/users/${username}/tokens`, { name: "tests", scopes });
    return Object.assign(caller(`token ${token}`), { token });
  }
  return { url, home, root, user, stop: () => server.kill("SIGKILL") && exited };
}
