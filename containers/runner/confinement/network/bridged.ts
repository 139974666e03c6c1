import { once } from "node:events";
import { chmodSync, copyFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { type CommandResult, HOME_DIR } from "../../context.ts";
import { makeScratch } from "../../jobs/store.ts";
import { makeFolder, placeFile } from "../../workspace/files.ts";
import { type ConfinedCommand, confine, type Place } from "../confine.ts";
import { PackageProxy, type Policy } from "./proxy.ts";
import { packageSettings } from "./settings.ts";

const INSIDE = "/.agentikas";
const BRIDGE_NODE = "/.agentikas-node";
const PORT = "31280";

// Every spelling in which a package manager looks for its proxy and its certificates.
const PROXY_VARIABLES = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "npm_config_proxy", "npm_config_https_proxy"],
  ...["YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY", "PIP_PROXY"],
];
const CERTIFICATE_VARIABLES = [
  ...["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"],
  ...["CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO", "npm_config_cafile"],
];

/** As `confine`, with the host's package settings and one way out: a proxy under `policy`. */
export async function confineBridged(
  command: ConfinedCommand,
  place: Place,
  policy: Policy,
  certificates: string[] = [],
): Promise<CommandResult> {
  const settings = await packageSettings();
  await using scratch = makeScratch(place.home);
  const shown = makeFolder(join(scratch.path, "shown"));
  await using folder = await open(shown);
  await using proxy = new PackageProxy(policy);
  // A socket's path is limited to about 100 bytes, which a deep home folder would pass.
  await once(proxy.server.listen(`/proc/self/fd/${folder.fd}/proxy`), "listening");
  chmodSync(join(shown, "proxy"), 0o666);
  writeFileSync(join(shown, "certificates.pem"), `${[...certificates, ...settings.certificates].join("\n")}\n`);
  copyFileSync(join(import.meta.dirname, "bridge.mjs"), join(shown, "bridge.mjs"));

  // It stays in the home folder, since Cargo finds its downloads by the name of their source.
  const homeFolder = place.mounts.find(({ at }) => at === HOME_DIR)?.source;
  if (homeFolder && settings.cargoConfig) placeFile(homeFolder, ".cargo/config.toml", settings.cargoConfig);

  const mounts = [...place.mounts, { at: INSIDE, source: shown }, { at: BRIDGE_NODE, source: process.execPath }];
  const wrapper = [BRIDGE_NODE, "--no-warnings", `${INSIDE}/bridge.mjs`, `${INSIDE}/proxy`, PORT];
  const env = {
    ...settings.env,
    ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, `http://127.0.0.1:${PORT}`])),
    ...Object.fromEntries(CERTIFICATE_VARIABLES.map((name) => [name, `${INSIDE}/certificates.pem`])),
    NODE_USE_ENV_PROXY: "1",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    ...command.env,
  };
  const result = await confine({ ...command, env }, { ...place, mounts, wrapper });
  return { ...result, output: result.output + [...proxy.problems].map((line) => `\n[${line}]`).join("") };
}
