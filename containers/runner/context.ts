import type { Access, At, Scope } from "#core/runner/job.ts";
import type { InputOf, Operation, OutputOf } from "#core/runner/operations.ts";
import type { Patch } from "#core/schemas/patch.ts";

export type Handler<Name extends Operation> = (input: InputOf<Name>, job: JobContext) => Promise<OutputOf<Name>>;

/** All that a job may touch. Everything in it is already scoped to one tenant's repository. */
export interface JobContext {
  scope: Scope;
  access: Access;
  signal: AbortSignal;
  mirror: Mirror;
  /** A folder that confined code never sees. It may vanish between jobs. */
  cacheDir: string;
  /** Computes a JSON value once per key, on disk; concurrent jobs share one computation, and a failure is not kept. */
  cached<Value>(key: string, compute: (job: JobContext) => Promise<Value>): Promise<Value>;
  /** A throw-away copy of `tree` over `layers`, lowest first. Cheap enough to make one per command. */
  workspace(tree: string, layers?: Layer[]): Promise<Workspace>;
  /** Runs `build` once per key, and keeps what it wrote, in the tree and in the home folder, as a read-only layer. */
  layer(
    key: string,
    from: { tree: string; layers?: Layer[] },
    build: (workspace: Workspace) => Promise<void>,
  ): Promise<Layer>;
}

export interface TreeEntry {
  path: string;
  /** Git's: 100644, 100755, 120000 (a link) or 160000 (a submodule). */
  mode: string;
  blob: string;
  size: number;
}

/** A bare copy of the repository. No hook, filter or other repository code ever runs in it. */
export interface Mirror {
  git(args: string[], options?: { input?: Buffer | string }): Promise<Buffer>;
  /** Fetches the commit if it is missing, and applies the patch. */
  treeOf(at: At): Promise<string>;
  entries(tree: string): Promise<ReadonlyMap<string, TreeEntry>>;
  read(tree: string, path: string): Promise<Buffer | undefined>;
  readBlobs(blobs: string[]): Promise<Buffer[]>;
  /** `tree` with these files written, keeping their modes, or deleted where the value is null. */
  withFiles(tree: string, files: ReadonlyMap<string, Buffer | null>): Promise<string>;
  patchOf(commit: string, tree: string): Promise<Patch>;
  /** A folder with the tree's files, for trusted readers such as ripgrep. It is shared, so never write to it. */
  checkout(tree: string): Promise<string>;
}

export interface Layer {
  key: string;
}

/** Where confined code finds the tree and its home folder, the same in every workspace. */
export const WORK_DIR = "/work";
export const HOME_DIR = "/home/agent";

export interface Command {
  /** Run by `sh -c`. */
  script: string;
  /** Relative to the tree's root. */
  cwd?: string;
  env?: Record<string, string>;
  deadlineMs: number;
  /** Also stop after this long without output. */
  idleMs?: number;
  /** Whether package hosts can be reached. Only installs ask for it. */
  network?: boolean;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** Null when it was stopped. */
  exitCode: number | null;
  timedOut: boolean;
  /** Standard output and error, interleaved; the middle is dropped past the log limit. */
  output: string;
  durationMs: number;
}

/** Commands in one workspace run one after another and see each other's files. */
export interface Workspace extends AsyncDisposable {
  run(command: Command): Promise<CommandResult>;
  /** `path` is under `WORK_DIR` or `HOME_DIR`. Links that confined code made are never followed out of them. */
  read(path: string): Promise<Buffer | undefined>;
  write(path: string, content: Buffer | string): Promise<void>;
  /** The tree as commands have left it, without ignored files and installed dependencies. */
  snapshot(): Promise<string>;
}
