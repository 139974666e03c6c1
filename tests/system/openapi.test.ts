import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { REQUEST } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";

test("the OpenAPI document is valid, needs a key, and agrees with real requests and answers", async () => {
  const shop = await shopTenant();
  const document = await shop.must("GET", "/openapi.json");
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  expect((await shop.call("GET", "/openapi.json", undefined, { key: "" })).status).toBe(401);
  const ids = Object.values(document.paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  );
  expect(ids).toEqual([...new Set(ids)]);

  const ajv = new Ajv2020({ validateFormats: false });
  const objections = ({ content }, value) =>
    ajv.validate(content["application/json"].schema, value) ? "" : ajv.errorsText();
  const { requestBody } = document.paths["/t/{tenant}/chat"].post;
  expect([objections(requestBody, { message: REQUEST }), objections(requestBody, { repo: "shop" })]).toEqual([
    "",
    expect.stringContaining("message"),
  ]);

  const { id } = await shop.run(REQUEST);
  const described = Object.entries(document.paths).flatMap(([template, { get }]) => {
    const path = template.replace("/t/{tenant}", "").replace("/tasks/{id}", `/tasks/${id}`);
    const callable = template.startsWith("/t/") && !path.includes("{") && get?.responses["2XX"].content;
    return callable && !get.parameters.some((parameter) => parameter.in === "query" && parameter.required)
      ? [[path, get.responses["2XX"]]]
      : [];
  });
  expect(described.map(([path]) => path)).toContain(`/tasks/${id}`);
  for (const [path, response] of described)
    expect([path, objections(response, await shop.must("GET", path))]).toEqual([path, ""]);
});
