import type { JobContext, Layer, Workspace } from "../context.ts";
import type { TestRun } from "./project.ts";
import type { Session } from "./session.ts";
import type { Source } from "./source.ts";

export interface Ecosystem {
  /** Reads manifests; runs nothing. */
  detect(source: Source): Promise<Root[]>;
  settings: Settings[];
  /** The manifests that declare dependencies, and each one's as name to version. */
  dependencies: { files: string[]; of(text: string, path: string): Record<string, string> };
}

/** Files that decide what the checks run or accept. */
export interface Settings {
  files: string[];
  /** The parts that matter, by name, for a file that also holds other things. A missing file has the text "". */
  parts?(text: string, path: string): Record<string, unknown>;
  /** For changes that only a comparison can judge: what is wrong with this one. */
  judge?(change: Change): string[];
}

export interface Change {
  path: string;
  before: string;
  after: string;
  base: Source;
  patched: Source;
  /** Every command that the checks run. */
  commands: string[];
}

/** A folder whose packages are installed together. */
export interface Root {
  dir: string;
  /** Such as ["TypeScript", "pnpm"]. */
  stack: string[];
  /** Its main dependencies. */
  uses: string[];
  /** Programs that the machine must have. */
  tools: string[];
  packages: Package[];
  /** Shell lines that make the installed dependencies usable from `dir`. */
  activate(dir: string): string;
  install(site: InstallSite): Promise<Installed>;
  /** Brings the base's installation up to the manifests of `patched`. */
  update(site: InstallSite, base: Installed, patched: Source): Promise<Installed>;
  /** Reads a test command from `agentikas.toml`, if it is one of this ecosystem's runners. */
  understand?(command: string, dir: string): Suite[] | undefined;
}

export interface InstallSite {
  job: JobContext;
  base: Source;
  /** Throws `install-failed` unless the script succeeds. */
  must(workspace: Workspace, script: string, options?: { network?: boolean }): Promise<string>;
  attempt(workspace: Workspace, script: string, options?: { network?: boolean }): Promise<boolean>;
}

export interface Installed {
  layers: Layer[];
  /** Tracked files as the package manager left them. */
  files?: Map<string, Buffer>;
  /** Readies a fresh workspace that holds `source`. */
  enter?(workspace: Workspace, source: Source): Promise<void>;
  /** Packages that take minutes to compile. They are built once a failure names one of them. */
  deferred?: { names: string[]; key: string; build(): Promise<Layer> };
}

export interface Package {
  dir: string;
  /** Folders of packages in the same repository. */
  dependsOn: string[];
  suites: Suite[];
  checks: Check[];
}

export interface Step {
  command: string;
  dir: string;
}

export interface Check extends Step {
  name: string;
  /** What is run in place of `command`, to get output that can be parsed. */
  script?: string;
  builds?: Step[];
  /** Whether it prints paths from its root's folder, wherever it runs. */
  pathsFromRoot?: boolean;
  /** A file in which the tool notes, by content, what it need not check again. The base's is given to later runs. */
  memory?: string;
  notRun?: string;
}

export interface Suite extends Step {
  runner: string;
  /** Run first, in the same workspace. */
  builds?: Step[];
  /** Files that its settings have it load before any test. */
  preloads?: string[];
  /** Set only where it is certain, without running it, that it would find no test. */
  empty?: boolean;
  /** Whether a full run also enforces a coverage threshold. */
  gated?: boolean;
  /** Whether a file could hold some of its tests. */
  owns(file: string): boolean;
  run(session: Session, request: SuiteRequest): Promise<SuiteResult>;
}

export interface SuiteRequest {
  /** Only these files. */
  only?: string[];
  /** Files that need not run. */
  except: string[];
  /** Whether to enforce the coverage threshold. */
  gate: boolean;
  /** Files that hang on the base: how many of their tests finish first, and which never do. */
  hangs: { file: string; finished: number; stuck: string[] }[];
}

export interface SuiteResult extends Partial<Pick<TestRun, "tests" | "broken" | "opaque">> {
  log: string;
  /** Of a full run of a gated suite. */
  gate?: { passed: boolean; output: string };
}
