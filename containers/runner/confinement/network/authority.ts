import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { run } from "../../workspace/files.ts";

const NEW_CERTIFICATE = ["req", "-config", "/dev/null", "-x509", "-days", "2", "-nodes", "-newkey", "ec"];

/** A certificate authority that one command trusts, so that the proxy can add a token to that command's requests. */
export class Authority {
  readonly #folder: string;
  readonly #contexts = new Map<string, Promise<SecureContext>>();

  /** `folder` holds the keys, so confined code must not see it. */
  constructor(folder: string) {
    this.#folder = folder;
  }

  async create(): Promise<string> {
    const uses = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign", "subjectKeyIdentifier=hash"];
    return (await this.#issue("authority", uses, [])).cert;
  }

  contextFor(host: string): Promise<SecureContext> {
    const known = this.#contexts.get(host);
    if (known) return known;
    const name = `subjectAltName=${isIP(host) ? "IP" : "DNS"}:${host}`;
    const extensions = [
      name,
      "basicConstraints=CA:FALSE",
      "extendedKeyUsage=serverAuth",
      "authorityKeyIdentifier=keyid",
    ];
    const signer = ["-CA", "authority.pem", "-CAkey", "authority.key"];
    const context = this.#issue(randomBytes(8).toString("hex"), extensions, signer).then(createSecureContext);
    this.#contexts.set(host, context);
    return context;
  }

  async #issue(name: string, extensions: string[], signer: string[]): Promise<{ key: string; cert: string }> {
    const args = [...NEW_CERTIFICATE, "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", `/CN=Agentikas ${name}`];
    args.push(...signer, ...extensions.flatMap((extension) => ["-addext", extension]));
    await run("openssl", [...args, "-keyout", `${name}.key`, "-out", `${name}.pem`], { cwd: this.#folder });
    const read = (ending: string): Promise<string> => readFile(join(this.#folder, `${name}.${ending}`), "utf8");
    return { key: await read("key"), cert: await read("pem") };
  }
}
