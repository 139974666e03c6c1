import type { Route } from "../route.ts";
import { CHANNEL_ROUTES } from "./channels.ts";

export const FORGE_ROUTES: Route[] = [...CHANNEL_ROUTES];
