/** A task's artifacts are at `tasks/<task>/<kind>/<name>`. */
export function partsOf(key: string): { task?: string; kind: string; name: string } {
  const [, task, kind = "", name = key] = /^tasks\/([^/]+)\/([^/]+)\/(.+)$/.exec(key) ?? [];
  return { task, kind, name };
}
