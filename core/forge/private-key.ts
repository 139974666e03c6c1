import { createPrivateKey } from "node:crypto";

const PEM = /-----BEGIN ((?:RSA )?PRIVATE KEY)-----([^-]+)-----END/;

/** GitHub issues PKCS#1 and WebCrypto reads PKCS#8. A pasted key often has its line breaks escaped or lost. */
export function pkcs8Of(text: string): string | undefined {
  const [, label, body = ""] = PEM.exec(text) ?? [];
  const der = Buffer.from(body.replace(/\\[rn]/g, ""), "base64");
  try {
    const key = createPrivateKey({ key: der, format: "der", type: label === "PRIVATE KEY" ? "pkcs8" : "pkcs1" });
    return key.asymmetricKeyType === "rsa" ? String(key.export({ type: "pkcs8", format: "pem" })) : undefined;
  } catch {
    return undefined;
  }
}
