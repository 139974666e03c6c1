import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { JobContext } from "../context.ts";
import type { Root, Step } from "./ecosystem.ts";
import { activation, type Installation } from "./installation.ts";
import type { Repository } from "./repository.ts";
import { openSession, type Session } from "./session.ts";
import { openSource } from "./source.ts";

export interface Purpose {
  root?: Root;
  builds?: Step[];
  deadlineMs: number;
  signal?: AbortSignal;
}

export interface Preparation {
  log: string;
  /** Why the work cannot start. A failed build is no such reason: a compiler may emit in spite of errors. */
  failure?: string;
}

/** Hands out fresh workspaces with the dependencies in place and the set-up done. */
export class Workbench {
  readonly job: JobContext;
  readonly repository: Repository;
  readonly #installation: Installation;

  constructor(job: JobContext, repository: Repository, installation: Installation) {
    this.job = job;
    this.repository = repository;
    this.#installation = installation;
  }

  /** `complaints` gives the text of what went wrong. If it names a package that is not compiled yet, all is done again. */
  async use<Result>(
    tree: string,
    purpose: Purpose,
    work: (session: Session, preparation: Preparation) => Promise<Result>,
    complaints: (result: Result) => string,
  ): Promise<Result> {
    const deferred = [...this.#installation.installed.values()].flatMap(({ deferred }) => deferred ?? []);
    const marker = (key: string) => join(this.job.cacheDir, `${key}.needed`);
    const waiting = deferred.filter(({ key, names }) => names.length > 0 && !existsSync(marker(key)));
    const needed = deferred.filter((item) => item.names.length > 0 && !waiting.includes(item));
    const result = await this.#once(tree, purpose, await Promise.all(needed.map(({ build }) => build())), work);

    const text = waiting.length > 0 ? complaints(result) : "";
    const named = waiting.filter(({ names }) => names.some((name) => text.includes(name)));
    if (named.length === 0) return result;
    for (const { key } of named) await writeFile(marker(key), "");
    return this.use(tree, purpose, work, complaints);
  }

  async #once<Result>(
    tree: string,
    { root, builds = [], deadlineMs, signal }: Purpose,
    compiled: Installation["extraLayers"],
    work: (session: Session, preparation: Preparation) => Promise<Result>,
  ): Promise<Result> {
    const { installed, failed, extraLayers } = this.#installation;
    const { config, base } = this.repository;
    const source = tree === base.tree ? base : await openSource(this.job.mirror, tree);
    const layers = [...[...installed.values()].flatMap(({ layers }) => layers), ...compiled, ...extraLayers];
    await using workspace = await this.job.workspace(tree, layers);
    for (const { enter } of installed.values()) await enter?.(workspace, source);
    const activate = (dir: string) => activation(this.repository, dir, root);
    const session = openSession({ source, workspace, config, activate, deadlineMs, signal });

    const preparation: Preparation = { log: "", failure: root && failed.get(root) };
    for (const command of config.setup) {
      if (preparation.failure) break;
      const { exitCode, output } = await session.run(command, ".", { services: true });
      const advice = "It has no network; downloads belong in `install`.";
      if (exitCode !== 0) preparation.failure = `The set-up command \`${command}\` failed. ${advice}\n${output}`;
    }
    for (const { command, dir } of preparation.failure ? [] : builds) {
      const { exitCode, output } = await session.run(command, dir);
      if (exitCode !== 0) preparation.log += `$ ${command}\n${output}\n`;
    }
    return await work(session, preparation);
  }
}
