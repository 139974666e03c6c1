import { FORGE_ROUTES } from "../forge/routes.ts";
import { FRONT_ROUTES } from "../fronts/routes.ts";
import { LIBRARY_ROUTES } from "../library/routes.ts";
import { OPERATIONS_ROUTES } from "../operations/routes.ts";
import type { Route } from "../route.ts";
import { SESSION_ROUTES } from "../session/routes.ts";
import { ARTIFACT_ROUTES } from "./artifacts.ts";
import { CHAT_ROUTES } from "./chat.ts";
import { INSTALL_ROUTES } from "./install.ts";
import { REPO_ROUTES } from "./repos.ts";
import { TASK_ROUTES } from "./tasks.ts";
import { TENANT_ROUTES } from "./tenants.ts";

export const ROUTES: Route[] = [
  ...INSTALL_ROUTES,
  ...TENANT_ROUTES,
  ...REPO_ROUTES,
  ...CHAT_ROUTES,
  ...TASK_ROUTES,
  ...ARTIFACT_ROUTES,
  ...FRONT_ROUTES,
  ...SESSION_ROUTES,
  ...OPERATIONS_ROUTES,
  ...LIBRARY_ROUTES,
  ...FORGE_ROUTES,
];
