// Holds the stand-in for GitHub to GitHub's own OpenAPI description.
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { installed } from "./tools.ts";

export const DESCRIPTION = installed("api.github.com.json", "install-github-description");

const description = DESCRIPTION.present && JSON.parse(readFileSync(DESCRIPTION.file, "utf8"));
const deref = (node) =>
  node?.$ref
    ? deref(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      )
    : node;

const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } });

/** OpenAPI 3.0 as JSON Schema, for the parts that `value` has. An object may hold only the fields that are described. */
function schemaFor(node, value) {
  const { nullable, properties, items, anyOf, oneOf, allOf, discriminator: _, ...rest } = deref(node);
  if (value === null && nullable) return {};
  if (allOf) return { allOf: allOf.map((part) => schemaFor(part, value)) };
  if (anyOf ?? oneOf) return { anyOf: (anyOf ?? oneOf).map((part) => schemaFor(part, value)) };
  if (items && Array.isArray(value)) return { ...rest, items: value.map((item) => schemaFor(items, item)) };
  if (!properties) return rest;
  const present = Object.keys(properties).filter((key) => value?.[key] !== undefined);
  const described = present.map((key) => [key, schemaFor(properties[key], value[key])]);
  return { additionalProperties: false, ...rest, properties: Object.fromEntries(described) };
}

const faultsOf = (node, value) => (ajv.validate(schemaFor(node, value), value) ? [] : [ajv.errorsText()]);

/** `value`, with a blank for each required field that the stand-in has no use for. */
function complete(node, value) {
  const schema = deref(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  const [variant] = schema.allOf ?? schema.anyOf ?? schema.oneOf ?? [];
  if (variant) return complete(variant, value);
  if (schema.type === "array") return (value ?? []).map((item) => complete(schema.items, item));
  if (schema.type !== "object") return value ?? schema.enum?.[0] ?? { string: "", boolean: false }[schema.type] ?? 0;
  const keys = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
  const field = (key) => (schema.properties?.[key] ? complete(schema.properties[key], value?.[key]) : value?.[key]);
  return Object.fromEntries([...keys].map((key) => [key, field(key)]));
}

/** Gives the reply as GitHub would send it, and every way in which it or the request departs from the description. */
export function conform(route, { query, body }, status, reply) {
  if (!description) return { reply, faults: [] };
  const [method, path] = route.split(" ");
  const operation = description.paths[path]?.[method.toLowerCase()];
  if (!operation) return { reply, faults: [`${route} is not described`] };
  const faults = [];
  for (const [name, text] of query) {
    const parameter = operation.parameters?.map(deref).find((known) => known.in === "query" && known.name === name);
    faults.push(
      ...(parameter ? faultsOf(parameter.schema, /^\d+$/.test(text) ? Number(text) : text) : [`no query ${name}`]),
    );
  }
  const takes = operation.requestBody?.content["application/json"].schema;
  if (body || operation.requestBody?.required) faults.push(...(takes ? faultsOf(takes, body) : ["takes no body"]));
  const response = deref(operation.responses[status]);
  if (!response) faults.push(`never answers ${status}`);
  const gives = response?.content?.["application/json"]?.schema;
  const whole = gives ? complete(gives, reply) : reply;
  if (gives) faults.push(...faultsOf(gives, whole));
  return { reply: whole, faults: faults.map((fault) => `${route}: ${fault}`) };
}
