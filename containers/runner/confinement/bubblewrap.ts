import { lstatSync, readlinkSync, statSync } from "node:fs";
import { totalmem } from "node:os";
import { foldersOf } from "../git/paths.ts";
import { findProgram, SYSTEM_FOLDERS, toolchains } from "./toolchains.ts";
import { AS_CONFINED_USER, CONFINED_USER } from "./user.ts";

/** A folder of the host that confined code sees at `at`. With `below`, lowest first, it is the top of an overlay. */
export interface Mount {
  at: string;
  source: string;
  writable?: boolean;
  below?: { folders: string[]; workDir: string };
}

export interface Launch {
  mounts: Mount[];
  env: Record<string, string>;
  argv: string[];
}

export const MEMORY_BYTES = Number(process.env.RUNNER_MEMORY_MB) * 2 ** 20 || Math.min(8 * 2 ** 30, totalmem() * 0.75);

/** Threads count as processes, and a parallel build has many. */
export const CAPS = ["prlimit", "--nproc=2048", "--core=0", `--fsize=${8 * 2 ** 30}`];

// Standard input closes when the runner dies, however it dies, and the whole group then goes with it.
// Output passes through `cat` because Node gives a child sockets, on which a script's `> /dev/stderr` fails.
const KEEPER = `{ read -r; kill -KILL 0; } <&0 >&- 2>&- 3>&- &
"$@" </dev/null 2>&1 | cat; status=$?; kill $!; wait 2>&-; exit $status`;
export const KEPT = ["bash", "--norc", "-o", "pipefail", "-c", KEEPER, "bash"];

/** The uid of confined code, as it sees it. */
export const INNER_ID = 1000;

/** A bubblewrap that has overlays is `recent`, and can also bound the folders that it keeps in memory. */
export function bubblewrapCommand({ mounts, env, argv }: Launch, recent: boolean): string[] {
  const bwrap = findProgram("bwrap") ?? "bwrap";
  const staged: string[] = [];
  // The confined user cannot walk through root's folders, so an outer mount namespace puts such paths within reach.
  const reach = (path: string): string => {
    if (!CONFINED_USER || openToAll(path)) return path;
    const stop = `/sys/staged/${staged.length / 3}`;
    staged.push("--bind", path, stop);
    return stop;
  };
  const folders = (mount: Mount): string[] => {
    if (!mount.below) return [mount.writable ? "--bind" : "--ro-bind", reach(mount.source), mount.at];
    // An overlay's top and its work folder must lie on one mount, so they are reached through their parent.
    const parent = mount.source.slice(0, mount.source.lastIndexOf("/"));
    const reached = reach(parent);
    const pair = [mount.source, mount.below.workDir].map((path) => reached + path.slice(parent.length));
    return [
      ...mount.below.folders.flatMap((folder) => ["--overlay-src", reach(folder)]),
      "--overlay",
      ...pair,
      mount.at,
    ];
  };
  const inner = [
    ...[reach(bwrap), "--unshare-all", "--unshare-user", "--die-with-parent", "--clearenv"],
    ...["--uid", `${INNER_ID}`, "--gid", `${INNER_ID}`, "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"],
    ...["--sync-fd", "3", ...mounts.flatMap(folders)],
    ...["/dev/shm", ...toolchains().roots].flatMap((at) => [
      ...(recent ? ["--size", `${2 ** 29}`] : []),
      "--tmpfs",
      at,
    ]),
    ...toolchains().paths.flatMap((path) =>
      SYSTEM_FOLDERS.includes(path) && lstatSync(path).isSymbolicLink()
        ? ["--symlink", readlinkSync(path), path]
        : ["--ro-bind", reach(path), path],
    ),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"],
    ...Object.entries({ ...toolchains().env, ...env }).flatMap(([name, value]) => ["--setenv", name, value]),
    // Only the command gets a new group, as in `spawnGroup`, which also sees that the session has no terminal. The
    // sandbox's first process stays in our group, to die with it at any moment.
    ...["--", "timeout", "0", ...CAPS, ...argv],
  ];
  const outer = [bwrap, "--dev-bind", "/", "/", "--tmpfs", "/sys", "--dir", "/sys/staged"];
  return [...(staged.length > 0 ? [...outer, ...staged, "--"] : []), ...AS_CONFINED_USER, ...KEPT, ...inner];
}

function openToAll(path: string): boolean {
  return foldersOf(path.slice(1)).every((folder) => statSync(`/${folder}`).mode & 0o001);
}
