import * as z from "zod";
import type { Access, Route } from "../route.ts";

const PARAMETER = /:(\w+)(?:\{[^}]*\})?/g;

const WHO: Record<Access, string> = {
  public: "Needs no key.",
  read: "Needs any key of the tenant.",
  write: "Needs a write key of the tenant.",
  admin: "Needs the admin token.",
};

const ErrorBody = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

function jsonSchema(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    // Answers gain fields over time, which a generated client must let pass.
    override({ jsonSchema }) {
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}

const asJson = (schema: object): object => ({ "application/json": { schema } });

function parametersOf({ path, query }: Route): object[] {
  const { properties = {}, required = [] } = query ? jsonSchema(query, "input") : {};
  return [
    ...[...path.matchAll(PARAMETER)].map(([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function operationOf(route: Route): object {
  const { method, access, summary, body, response } = route;
  const words =
    route.path
      .replace("/t/:tenant", "")
      .replace(PARAMETER, "by-$1")
      .match(/[a-z0-9]+/gi) ?? [];
  return {
    operationId: [method.toLowerCase(), ...words].join("_"),
    summary,
    description: WHO[access],
    security: access === "public" ? [] : [{ key: [] }],
    parameters: parametersOf(route),
    requestBody: body && { required: !body.safeParse({}).success, content: asJson(jsonSchema(body, "input")) },
    responses: {
      "2XX": { description: "Success", content: response && asJson(jsonSchema(response, "output")) },
      default: { $ref: "#/components/responses/Error" },
    },
  };
}

/** The OpenAPI document of these routes, from the schemas that check their requests. */
export function openApiOf(routes: Route[]): object {
  const byPath = Map.groupBy(routes, ({ path }) => path.replace(PARAMETER, "{$1}"));
  const paths = [...byPath].map(([path, group]) => [
    path,
    Object.fromEntries(group.map((route) => [route.method.toLowerCase(), operationOf(route)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Agentikas", version: "1" },
    servers: [{ url: "/" }],
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer", description: "A tenant's key or the admin token." } },
      responses: { Error: { description: "Failure", content: asJson(jsonSchema(ErrorBody, "output")) } },
    },
  };
}
