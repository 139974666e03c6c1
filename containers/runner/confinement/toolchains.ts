import { accessSync, constants, existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";

/** What confined code sees of this machine, all of it read-only and at its usual path. */
export interface Toolchains {
  paths: string[];
  /** Version managers' folders, in which they expect to keep notes. Each is empty but for `paths`. */
  roots: string[];
  env: Record<string, string>;
}

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

// By name, since /etc also holds the machine's secrets.
const SYSTEM_SETTINGS =
  /^(alternatives|ld\.so\..*|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|fonts|magic|java.*|maven|python3.*|perl|postgresql-common|chromium.*)$/;
const CERTIFICATES = ["/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/ssl/cert.pem", "/etc/pki/ca-trust/extracted"];
CERTIFICATES.push("/etc/pki/tls/certs", "/etc/ca-certificates/extracted", "/etc/crypto-policies");

const TOOLS = [
  ...["node", "npm", "yarn", "pnpm", "corepack", "bun", "deno", "python3", "python", "pip", "uv", "poetry", "go"],
  ...["cargo", "java", "mvn", "gradle", "ruby", "git", "make", "cc", "postgres", "redis-server"],
];

/** Version managers: the variable that names their folder, its default, and the parts of it that run programs. */
const MANAGERS: [variable: string, home: string, parts: string[]][] = [
  ["PYENV_ROOT", ".pyenv", ["bin", "libexec", "plugins", "pyenv.d/which", "shims", "versions", "version"]],
  ["RBENV_ROOT", ".rbenv", ["bin", "libexec", "rbenv.d", "shims", "versions", "version"]],
  ["RUSTUP_HOME", ".rustup", ["toolchains", "settings.toml"]],
  ["ASDF_DATA_DIR", ".asdf", ["installs"]],
  ["MISE_DATA_DIR", ".local/share/mise", ["installs"]],
  ["UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ["."]],
];

const within = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

/** The person's own PATH, without what `npm run` put in front of it. */
export function hostPath(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return [...new Set(folders.filter((folder) => isAbsolute(folder) && !/\/node_modules(\/|$)/.test(folder)))];
}

export function findProgram(name: string, folders = hostPath()): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

let found: Toolchains | undefined;

export function toolchains(): Toolchains {
  found ??= findToolchains();
  return found;
}

function findToolchains(): Toolchains {
  const paths = [...SYSTEM_FOLDERS, ...CERTIFICATES];
  paths.push(...readdirSync("/etc").flatMap((name) => (SYSTEM_SETTINGS.test(name) ? [`/etc/${name}`] : [])));
  const env: Record<string, string> = {};
  const roots = [];
  for (const [variable, home, parts] of MANAGERS) {
    const root = process.env[variable] ?? join(homedir(), home);
    if (!existsSync(root)) continue;
    env[variable] = root;
    roots.push(root);
    paths.push(...parts.map((part) => join(root, part)));
  }
  for (const program of TOOLS.flatMap((name) => findProgram(name) ?? [])) {
    paths.push(...installationOf(program), ...installationOf(realpathSync(program)));
  }
  for (const variable of ["JAVA_HOME", "GOROOT", "PYENV_VERSION", "RUSTUP_TOOLCHAIN"]) {
    const value = process.env[variable];
    if (value) env[variable] = value;
    if (value && isAbsolute(value)) paths.push(value);
  }
  const present = [...new Set(paths)].filter((path) => existsSync(path) && !within(homedir(), path));
  const outermost = present.filter((path) => !present.some((other) => other !== path && within(path, other)));
  const visible = hostPath().filter((folder) => outermost.some((path) => within(path, folder) || within(folder, path)));
  return { paths: outermost, roots, env: { ...env, PATH: [...new Set([...visible, "/usr/bin", "/bin"])].join(":") } };
}

/** A program's prefix is shown by its parts, because it may also hold credentials, as `~/.cargo` does. */
function installationOf(program: string): string[] {
  const folder = dirname(program);
  const prefix = dirname(folder);
  // The home folder and `~/.local` belong to everything that the person uses, not to this program.
  if (within(homedir(), prefix) || prefix === join(homedir(), ".local")) return [program];
  if (basename(folder) !== "bin") return [program];
  if (existsSync(join(prefix, "package.json")) || existsSync(join(prefix, "go.env"))) return [prefix];
  const parts = ["bin", "lib", "lib64", "libexec", "include", "share", "conf", "boot", "ssl/cacert.pem", "pyvenv.cfg"];
  return parts.map((part) => join(prefix, part));
}
