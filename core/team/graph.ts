import { type Edge, isForward } from "./schema.ts";

/** The members that `edges` order, each after all that hand it work. `cycle` holds those that cannot be ordered. */
export function order(edges: Edge[]): { sorted: string[]; cycle: string[] } {
  const forward = edges.filter(isForward);
  const left = new Set(forward.flatMap(({ from, to }) => [from, to]));
  const sorted: string[] = [];
  for (;;) {
    const next = [...left].find((name) => !forward.some(({ from, to }) => to === name && left.has(from)));
    if (!next) return { sorted, cycle: [...left] };
    sorted.push(next);
    left.delete(next);
  }
}

/** Every member from which `name` is reached along `edges`. */
export function upstreamOf(edges: Edge[], name: string): Set<string> {
  const found = new Set(edges.filter(({ to }) => to === name).map(({ from }) => from));
  for (const member of found) for (const { from, to } of edges) if (to === member) found.add(from);
  return found;
}
