import type * as z from "zod";
import type { Assignment, Personas } from "../steps/planning.ts";
import type { SkillRef } from "../steps/turn.ts";
import { personaFor } from "../team/personas.ts";
import { paragraphs, tagged } from "../text.ts";
import type { TurnContext } from "./context.ts";

/** Long material first and the request last, where models attend to it best. */
export const promptOf = (
  { request, background }: Pick<z.infer<typeof Assignment>, "request" | "background">,
  ...material: string[]
): string => paragraphs(background, ...material, tagged("request", request));

/** Takes on the persona that owns most of `paths`: its skill and its memory. */
export function adoptPersona(
  { report }: TurnContext<unknown>,
  personas: Personas,
  paths: string[],
): { skills: SkillRef[]; memory: string } {
  report.persona = personas.chosen ?? personaFor(personas.routing, paths);
  const profile = personas.profiles[report.persona];
  return { skills: profile ? [profile.skill] : [], memory: tagged("memory", profile?.memory) };
}
