import type { Route } from "../route.ts";
import { BACKLOG_ROUTES } from "./backlog.ts";
import { LESSON_ROUTES } from "./lessons.ts";
import { MEMORY_ROUTES } from "./memory.ts";
import { PASS_ROUTES } from "./passes.ts";
import { SKILL_ROUTES } from "./skills.ts";

export const LIBRARY_ROUTES: Route[] = [
  ...PASS_ROUTES,
  ...LESSON_ROUTES,
  ...MEMORY_ROUTES,
  ...BACKLOG_ROUTES,
  ...SKILL_ROUTES,
];
