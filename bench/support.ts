// The tests' helpers have no types, and the type checker leaves them out; this is what benchmarks use of them.
import type { TaskView } from "#core/schemas/task.ts";

export interface BenchTenant {
  url: string;
  id: string;
  key: string;
  model: { url: string; calls: unknown[] };
  must<Result = unknown>(method: string, path: string, body?: unknown): Promise<Result>;
  asAdmin<Result = unknown>(method: string, path: string, body?: unknown): Promise<Result>;
  script(script: object): void;
  addRepo(files: Record<string, string>, settings?: object, name?: string): Promise<string>;
  start(message: string, repo?: string): Promise<string>;
  settle(id: string): Promise<TaskView>;
  run(message: string, repo?: string): Promise<TaskView>;
}

export interface BenchInstance {
  url: string;
  home: string;
  output: string;
  child: { pid: number };
  stop(): Promise<void>;
}

interface Support {
  ADMIN_TOKEN: string;
  BIN: string;
  cleanEnv(settings?: Record<string, string>): NodeJS.ProcessEnv;
  startInstance(settings?: Record<string, string>): Promise<BenchInstance>;
  tenantAt(url: string, script?: object): Promise<BenchTenant>;
  scratch(): string;
  git(cwd: string, ...args: string[]): string;
  makeBare(files: Record<string, string>): string;
  FILES: Record<string, string>;
  REQUEST: string;
  SCRIPT: object;
}

const modules = await Promise.all(
  ["instance", "tenant", "git", "shop"].map((name) => import(`../tests/support/${name}.ts`)),
);

export const support: Support = Object.assign({}, ...modules);
