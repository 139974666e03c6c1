import { SweepReport } from "#core/schemas/operations.ts";
import { type Route, route } from "../route.ts";
import { DELETION_ROUTE } from "./deletion.ts";
import { EXPORT_ROUTE } from "./export.ts";
import { KEY_ROUTES } from "./keys.ts";
import { sweep } from "./scheduled.ts";
import { USAGE_ROUTES } from "./usage.ts";

export const OPERATIONS_ROUTES: Route[] = [
  ...KEY_ROUTES,
  ...USAGE_ROUTES,
  EXPORT_ROUTE,
  DELETION_ROUTE,
  route({
    method: "POST",
    path: "/admin/sweep",
    access: "admin",
    summary: "Run the health sweep now, and give what it found",
    response: SweepReport,
    handle: ({ env }) => sweep(env),
  }),
];
