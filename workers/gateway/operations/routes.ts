import type { Route } from "../route.ts";

export const OPERATIONS_ROUTES: Route[] = [];
