import * as z from "zod";
import { matcher } from "../policy/paths.ts";
import type { Team } from "./schema.ts";

/** Patterns in the order in which they are tried. */
export const Routing = z.object({
  routes: z.array(z.object({ persona: z.string(), paths: z.array(z.string()) })),
  fallback: z.string(),
});
export type Routing = z.infer<typeof Routing>;

/** A repository's own patterns replace the team's for that persona, and are tried first. */
export function routingOf(team: Team, overrides: Record<string, string[]>): Routing {
  const own = Object.entries(overrides).filter(([persona]) => Object.hasOwn(team.personas, persona));
  const rest = Object.entries(team.personas).filter(([persona]) => !(persona in overrides));
  return {
    routes: [
      ...own.map(([persona, paths]) => ({ persona, paths })),
      ...rest.map(([persona, { paths }]) => ({ persona, paths })),
    ],
    fallback: team.default_persona,
  };
}

export function groupByPersona({ routes, fallback }: Routing, paths: string[]): Map<string, string[]> {
  const matchers = routes.map(({ persona, paths }) => ({ persona, matches: matcher(paths) }));
  return Map.groupBy(paths, (path) => matchers.find(({ matches }) => matches(path))?.persona ?? fallback);
}

/** Whoever has the most of these paths; the default persona on a tie. */
export function personaFor(routing: Routing, paths: string[]): string {
  const [first, second] = [...groupByPersona(routing, paths)].sort(([, a], [, b]) => b.length - a.length);
  return first && first[1].length !== second?.[1].length ? first[0] : routing.fallback;
}
