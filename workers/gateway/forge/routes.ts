import type { Route } from "../route.ts";
import { CHANNEL_ROUTES } from "./channels.ts";
import { CONNECTION_ROUTE } from "./connection.ts";
import { WEBHOOK_ROUTES } from "./webhooks.ts";

export const FORGE_ROUTES: Route[] = [...WEBHOOK_ROUTES, CONNECTION_ROUTE, ...CHANNEL_ROUTES];
