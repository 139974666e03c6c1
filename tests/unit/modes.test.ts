import { expect, test } from "vitest";
import { modeOf } from "#core/models/choose.ts";
import { mock, SAMPLE_REQUEST } from "#core/models/mock.ts";
import { TenantPolicy, TenantSettings } from "#core/tenants/settings.ts";

const tenant = { id: "t", settings: TenantSettings.parse({}), policy: TenantPolicy.parse({}), secrets: {} };
const [KEY, URL] = [{ ANTHROPIC_API_KEY: "key" }, { LOCAL_LLM_URL: "http://localhost" }];

test.for([
  [{ ...KEY, ...URL }, "live", "live"],
  [URL, "local", "local"],
  [{ ...KEY, AGENTIKAS_MODE: "mock" }, "mock", "mock"],
  [{ ...KEY, AGENTIKAS_MODE: "local", INVESTIGATOR_MODE: "live" }, "live", "local"],
])("with %j the investigator is %s and the developer %s", ([env, ...modes]) => {
  expect(["investigator", "feature-developer"].map((agent) => modeOf(env, tenant, agent))).toEqual(modes);
});

test("the recording answers the sample, and refuses any other request with how to configure a model", async () => {
  const ask = (text) =>
    mock({}, { position: { skill: "triage", turn: 0 }, messages: [{ content: [{ type: "text", text }] }] });
  expect((await ask(SAMPLE_REQUEST)).content).toMatchObject([{ name: "submit_triage" }]);
  await expect(ask("Add a cart")).rejects.toThrow(/ANTHROPIC_API_KEY/);
});
