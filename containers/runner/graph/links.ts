/** For each path, those that it leads to. */
export type Links = ReadonlyMap<string, ReadonlySet<string>>;

export function link(links: Map<string, Set<string>>, from: string, to: string): void {
  if (from !== to && !links.get(from)?.add(to)) links.set(from, new Set([to]));
}

/** `starts` and all that they lead to, nearest first, with the number of steps. */
export function reachable(links: Links, starts: Iterable<string>): Map<string, number> {
  const steps = new Map([...starts].map((path) => [path, 0]));
  for (const [path, distance] of steps) {
    for (const next of links.get(path) ?? []) if (!steps.has(next)) steps.set(next, distance + 1);
  }
  return steps;
}
