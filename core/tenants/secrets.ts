import { sha256 } from "../hash.ts";

const IV_BYTES = 12;

/** A key per tenant, so that a row copied to another tenant does not open. */
const keyOf = (master: string, tenant: string): Promise<CryptoKey> =>
  crypto.subtle.importKey("raw", Buffer.from(sha256(`${master}\n${tenant}`), "hex"), "AES-GCM", false, [
    "encrypt",
    "decrypt",
  ]);

export async function seal(master: string, tenant: string, value: unknown): Promise<string> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  const key = await keyOf(master, tenant);
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, Buffer.from(JSON.stringify(value)));
  return Buffer.concat([iv, new Uint8Array(sealed)]).toString("base64");
}

export async function unseal(master: string, tenant: string, sealed: string): Promise<unknown> {
  const bytes = Buffer.from(sealed, "base64");
  const algorithm = { name: "AES-GCM", iv: bytes.subarray(0, IV_BYTES) };
  const plain = await crypto.subtle.decrypt(algorithm, await keyOf(master, tenant), bytes.subarray(IV_BYTES));
  return JSON.parse(Buffer.from(plain).toString());
}
