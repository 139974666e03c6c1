import type { Route } from "../route.ts";

export const FORGE_ROUTES: Route[] = [];
