// A vitest reporter. From vitest 3 on, results are written as they come; older ones give them all at the end.
import events from "./events.cjs";

const { describe, emit } = events;

/**
 * @typedef {{type: string, name: string, mode: string, filepath?: string, suite?: Task, file?: Task, tasks?: Task[],
 *   result?: {state: string, errors?: unknown[]}}} Task
 */

/** @param {Task} task @returns {string} */
const nameOf = (task) =>
  task.suite?.name && !task.suite.filepath ? `${nameOf(task.suite)} > ${task.name}` : task.name;

/** @param {Task} task @returns {Task[]} */
const below = (task) => task.tasks?.flatMap((child) => [child, ...below(child)]) ?? [];

/** @param {Task} task */
const errorsOf = (task) => task.result?.errors?.map(describe).join("\n");

export default class {
  /** @type {Set<unknown>} */
  written = new Set();

  /** @param {Task} task */
  result(task) {
    if (this.written.has(task)) return;
    this.written.add(task);
    const state = task.result?.state;
    const status = state === "pass" ? "passed" : state === "fail" ? "failed" : "skipped";
    emit({ event: "result", file: task.file?.filepath, name: nameOf(task), status, message: errorsOf(task) });
  }

  /** @param {Task} module */
  end(module) {
    const file = module.filepath;
    if (this.written.has(file)) return;
    const tasks = below(module);
    // A suite has errors of its own when one of its hooks failed.
    for (const task of tasks) if (task.type !== "suite" || errorsOf(task)) this.result(task);
    if (errorsOf(module)) emit({ event: "load-error", file, message: errorsOf(module) });
    emit({ event: "end", file });
  }

  onTestModuleQueued = (/** @type {{moduleId: string}} */ { moduleId }) => emit({ event: "start", file: moduleId });
  onTestCaseResult = (/** @type {{task: Task}} */ { task }) => this.result(task);
  onTaskUpdate = () => emit({ event: "beat" });

  /** @param {{task: Task}} module */
  onTestModuleCollected({ task: module }) {
    for (const task of below(module)) {
      if (task.type !== "suite") emit({ event: "queued", file: module.filepath, name: nameOf(task) });
    }
  }

  /** @param {{task: Task}} module */
  onTestModuleEnd({ task }) {
    this.end(task);
    this.written.add(task.filepath);
  }

  onTestRunEnd = () => emit({ event: "done" });

  /** @param {Task[]} [modules] */
  onFinished(modules = []) {
    for (const module of modules) this.end(module);
    emit({ event: "done" });
  }
}
