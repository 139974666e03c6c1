import type { Route } from "../route.ts";

export const SESSION_ROUTES: Route[] = [];
