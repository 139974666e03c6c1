import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, posix } from "node:path";
import pLimit from "p-limit";
import { AgentikasError } from "#core/errors.ts";
import type { Access } from "#core/runner/job.ts";
import type { Mount } from "../confinement/bubblewrap.ts";
import { confinement } from "../confinement/canary.ts";
import { confine, type Engine } from "../confinement/confine.ts";
import { type Command, type CommandResult, HOME_DIR, WORK_DIR, type Workspace } from "../context.ts";
import type { GitMirror } from "../git/mirror.ts";
import { allFolders, MODE } from "../git/paths.ts";
import { emptyGitDir } from "../git/repository.ts";
import { makeScratch } from "../jobs/store.ts";
import { checkoutOf, historyOf, stackOf } from "./checkouts.ts";
import { fairSlots } from "./fair-slots.ts";
import { clearWay, handOverAll, lstatWithin, makeFolder, placeFile, removeAll, removeIfEmpty, run } from "./files.ts";
import { listingScript, trackedIn, treeFrom } from "./snapshot.ts";

const AREAS = { work: WORK_DIR, home: HOME_DIR };
type Area = keyof typeof AREAS;

const MAX_READ_BYTES = 256 << 20;
const OWN_DEADLINE_MS = 120_000;

// Much of a command's time is spent waiting, so there are more slots than cores. Its deadline starts with its slot.
const slots = fairSlots(Number(process.env.RUNNER_COMMANDS) || Math.max(4, availableParallelism() + 2));

/** `layers` are folders that each hold a `work` and a `home`, lowest first. */
export async function openWorkspace(
  mirror: GitMirror,
  access: Access,
  tree: string,
  layers: string[],
): Promise<ConfinedWorkspace> {
  const engine = await confinement(mirror.repository.store.home);
  const overlays = engine === "overlays";
  const files = overlays
    ? await stackOf(mirror, tree)
    : await Promise.all([checkoutOf(mirror, tree), historyOf(mirror, tree)]);
  const workspace = new ConfinedWorkspace({ mirror, access, tree, layers, files, engine });
  try {
    if (!overlays) await workspace.fill();
    return workspace;
  } catch (error) {
    await workspace[Symbol.asyncDispose]();
    throw error;
  }
}

interface Plan {
  mirror: GitMirror;
  access: Access;
  tree: string;
  layers: string[];
  /** The folders that make up the tree. The last one has its index. */
  files: string[];
  engine: Engine;
}

export class ConfinedWorkspace implements Workspace {
  readonly #plan: Plan;
  readonly #scratch: string;
  readonly #inTurn = pLimit(1);
  readonly #disposed = new AbortController();

  constructor(plan: Plan) {
    this.#plan = plan;
    this.#scratch = makeScratch(plan.mirror.repository.store.home).path;
    for (const name of ["", "/work", "/home", "/tmp", "/work.overlay", "/home.overlay"]) {
      makeFolder(join(this.#scratch, `top${name}`));
    }
  }

  run(command: Command): Promise<CommandResult> {
    return this.#inTurn(() => {
      const signal = this.#signalFor(command);
      // A cancelled command does not wait for other tasks to free a slot.
      const left = Promise.withResolvers<never>();
      const queued = addAbortListener(signal, () => left.reject(signal.reason));
      const result = slots(this.#plan.mirror.repository.tenantDir, () => {
        queued[Symbol.dispose]();
        return this.#run(command);
      });
      return Promise.race([result, left.promise]);
    });
  }

  read(path: string): Promise<Buffer | undefined> {
    return this.#inTurn(async () => {
      const [area, relative] = locate(path);
      if (lstatWithin(this.#top(area), relative)?.isFile()) return this.#readTop(area, relative);
      // Only the kernel can say what links and deletions in the layers add up to.
      const copy = randomUUID();
      const script = `f=$(realpath -e -- "$FILE") && test -f "$f" && case $f in ${WORK_DIR}/*|${HOME_DIR}/*) cat "$f" > /tmp/${copy};; esac`;
      await this.#run({ script, env: { FILE: `${AREAS[area]}/${relative}` }, deadlineMs: OWN_DEADLINE_MS });
      return this.#readTop("tmp", copy);
    });
  }

  write(path: string, content: Buffer | string): Promise<void> {
    return this.#inTurn(async () => {
      const [area, relative] = locate(path);
      const old = area === "work" ? (await this.#plan.mirror.entries(this.#plan.tree)).get(relative) : undefined;
      placeFile(this.#top(area), relative, content, old?.mode === MODE.executable ? old.mode : MODE.file);
    });
  }

  snapshot(): Promise<string> {
    return this.#inTurn(async () => {
      const { mirror, tree, layers, files } = this.#plan;
      // Commands may have done anything to the workspace's own `.git`.
      const name = randomUUID();
      const gitDir = join(this.#top("tmp"), name);
      emptyGitDir(gitDir, tree.length, false);
      copyFileSync(join(files.at(-1) ?? "", ".git/index"), join(gitDir, "index"));
      await handOverAll(gitDir);
      const { exitCode, output } = await this.#run({
        script: listingScript(`/tmp/${name}`),
        deadlineMs: OWN_DEADLINE_MS,
      });
      if (exitCode !== 0) throw new AgentikasError("snapshot-failed", `The changed files cannot be listed: ${output}`);
      const listing = String(this.#readTop("tmp", `${name}/listing`) ?? "");
      return treeFrom(mirror, { tree, listing, top: this.#top("work"), layers: layers.map((at) => join(at, "work")) });
    });
  }

  /** Stands in for the overlays. */
  async fill(): Promise<void> {
    for (const area of ["work", "home"] as const) {
      for (const folder of this.#below(area)) {
        await run("cp", ["-a", "--reflink=auto", "--remove-destination", `${folder}/.`, this.#top(area)]);
      }
    }
  }

  /** Moves what was written to `layer`, without the tree's own files: the next tree may not have them. */
  seal(layer: string): Promise<void> {
    return this.#inTurn(async () => {
      const entries = await this.#plan.mirror.entries(this.#plan.tree);
      for (const path of [".git", ...trackedIn(this.#top("work"), entries)]) clearWay(this.#top("work"), path);
      for (const folder of [...allFolders(entries)].reverse()) removeIfEmpty(this.#top("work"), folder);
      mkdirSync(layer);
      for (const area of ["work", "home"] as const) renameSync(this.#top(area), join(layer, area));
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposed.abort(new Error("The workspace is gone."));
    await this.#inTurn(() => removeAll(this.#scratch));
  }

  async #run(command: Command): Promise<CommandResult> {
    const { mirror, access, engine } = this.#plan;
    const signal = this.#signalFor(command);
    signal.throwIfAborted();
    const mounts = (["work", "home"] as const).map((area): Mount => {
      const folders = engine === "overlays" ? this.#below(area) : [];
      const below = folders.length > 0 ? { folders, workDir: `${this.#top(area)}.overlay` } : undefined;
      return { at: AREAS[area], source: this.#top(area), writable: true, below };
    });
    mounts.push({ at: "/tmp", source: this.#top("tmp"), writable: true });
    const confined = { ...command, signal, cwd: posix.resolve(WORK_DIR, command.cwd ?? ".") };
    const place = { engine, mounts, home: mirror.repository.store.home, scratch: this.#scratch };
    if (!command.network) return confine(confined, place);
    const { confineInstall } = await import("../confinement/network/install.ts");
    return confineInstall(confined, place, access);
  }

  #signalFor({ signal }: Command): AbortSignal {
    return AbortSignal.any([this.#plan.mirror.signal, this.#disposed.signal, signal ?? []].flat());
  }

  #top(area: Area | "tmp"): string {
    return join(this.#scratch, "top", area);
  }

  #below(area: Area): string[] {
    const { layers, files } = this.#plan;
    return [...layers.map((layer) => join(layer, area)), ...(area === "work" ? files : [])];
  }

  #readTop(area: Area | "tmp", path: string): Buffer | undefined {
    const stat = lstatWithin(this.#top(area), path);
    if (!stat?.isFile()) return undefined;
    if (stat.size > MAX_READ_BYTES) throw new AgentikasError("over-limit", `${path} is too large to read.`);
    return readFileSync(join(this.#top(area), path));
  }
}

function locate(path: string): [Area, string] {
  const absolute = posix.resolve(WORK_DIR, path);
  for (const area of ["work", "home"] as const) {
    if (absolute.startsWith(`${AREAS[area]}/`)) return [area, absolute.slice(AREAS[area].length + 1)];
  }
  throw new AgentikasError("path-invalid", `${path} is not under ${WORK_DIR} or ${HOME_DIR}.`);
}
