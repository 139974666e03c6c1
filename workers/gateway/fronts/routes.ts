import type { Route } from "../route.ts";

export const FRONT_ROUTES: Route[] = [];
