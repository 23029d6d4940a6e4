/** DSSE, the envelope that carries a manifest and its Ed25519 signatures. */

import { createPublicKey, type KeyObject, verify } from "node:crypto";

import { BundleError, DataError } from "../../errors.js";
import type { ChannelOptions } from "../../source.js";

const PAYLOAD_TYPE = "application/vnd.profile-compiler.release+json";
const MAX_SIGNATURES = 16;

export interface Envelope {
  readonly payload: Buffer;
  /** The key's id is only a hint. */
  readonly signatures: readonly { keyid: string; sig: Buffer }[];
}

interface Stored {
  payloadType: string;
  payload: string;
  signatures: { keyid?: string; sig: string }[];
}

/** What it throws is no BundleError, and may quote the content. */
export function parseEnvelope(content: Buffer): Envelope {
  const { payloadType, payload, signatures } = JSON.parse(new TextDecoder().decode(content)) as Stored;
  if (payloadType !== PAYLOAD_TYPE || signatures.length > MAX_SIGNATURES) throw new TypeError();
  return {
    payload: decode(payload),
    signatures: signatures.map(({ keyid, sig }) => ({ keyid: String(keyid ?? ""), sig: decode(sig) })),
  };
}

/** DSSE allows both alphabets of base64. */
function decode(text: string): Buffer {
  if (text.length % 4 !== 0 || !/^[\w+/-]*={0,2}$/.test(text)) throw new TypeError();
  return Buffer.from(text, "base64");
}

export function toLine({ payload, signatures }: Envelope): Buffer {
  const stored: Stored = {
    payload: payload.toString("base64"),
    payloadType: PAYLOAD_TYPE,
    signatures: signatures.map(({ keyid, sig }) => ({ keyid, sig: sig.toString("base64") })),
  };
  return Buffer.from(`${JSON.stringify(stored)}\n`);
}

export function checkSignatures({ payload, signatures }: Envelope, keys: readonly KeyObject[]): void {
  if (!signatures.length) throw new BundleError("the manifest is not signed");
  const head = Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `);
  const message = Buffer.concat([head, payload]);
  if (!keys.some((key) => signatures.some(({ sig }) => verify(null, message, key, sig)))) {
    throw new BundleError("the manifest has no signature of a trusted key: it was altered, or is foreign");
  }
}

export function trustedKeys(trust: NonNullable<ChannelOptions["trust"]>): KeyObject[] {
  const given = [trust].flat();
  if (!given.length) throw new DataError("trust is empty; give at least one public key, or leave it out");
  try {
    return given.flatMap((pem) => pemBlocks(Buffer.from(pem).toString()).map(publicKey));
  } catch {
    throw new DataError(
      "a trusted key must be a public Ed25519 key in PEM, as `openssl pkey -pubout` writes",
    );
  }
}

/** Node would read only the first of several. */
function pemBlocks(text: string): string[] {
  return text.slice(Math.max(text.indexOf("-----BEGIN"), 0)).split(/(?=-----BEGIN)/);
}

/** Node's own reader would take a private key, and refuse a key whose line ends a variable has lost. */
function publicKey(block: string): KeyObject {
  const [, body = ""] = /^-----BEGIN PUBLIC KEY-----([\w+/=\s]+)-----END PUBLIC KEY-----/.exec(block) ?? [];
  const key = createPublicKey({ key: Buffer.from(body, "base64"), format: "der", type: "spki" });
  if (key.asymmetricKeyType !== "ed25519") throw new TypeError();
  return key;
}
