/** Which kind of store an address means. */

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath } from "node:url";

import { BundleError, DataError } from "../../errors.js";
import type { ChannelOptions } from "../../source.js";
import { bucketEndpoint, inBucket } from "./bucket.js";
import { Folder, isExposed, type Store } from "./store.js";
import { below, WebStore } from "./web.js";

const OTHER_CLOUDS = new Map([
  ["gs:", "read it as s3://, with an HMAC key and AWS_ENDPOINT_URL=https://storage.googleapis.com"],
  ["az:", "read it by its https:// address, with a SAS token as the query"],
]);

// As a path, an error would show the token in its query.
const MISTYPED_URL = /^(?:https?|s3|gs|az):|\?[\w-]+=/i;

export interface Address {
  /** Without the query, which can be a token. It names the cache, so it is written as Python writes it. */
  readonly name: string;
  readonly lastPart: string;
  readonly isFolder: boolean;
  /** Whether someone on the network could change what comes from there. */
  readonly isExposed: boolean;
  open(headers: ChannelOptions["headers"]): Store;
}

export function parseAddress(text: string): Address {
  if (!/^\s*[A-Za-z][\w+.-]+:\/\//.test(text)) return folder(text);
  const name = text
    .trim()
    .replace(/\/*(?:[?#].*)?$/s, "")
    .replace(/^[^:]+/, (scheme) => scheme.toLowerCase());
  const url = parseUrl(text);
  if (url.protocol === "file:" && !url.host) return folder(fileURLToPath(url));
  checkScheme(url);
  const common = { name, lastPart: unescape(basename(url.pathname)), isFolder: false };
  if (url.protocol !== "s3:") {
    return {
      ...common,
      isExposed: isExposed(url),
      open: (headers) => new WebStore(below(url), headers ?? {}),
    };
  }
  const endpoint = bucketEndpoint();
  const open = withoutHeaders(() => new WebStore(inBucket(new URL(name))));
  return { ...common, isExposed: endpoint !== undefined && isExposed(parseUrl(endpoint, "endpoint")), open };
}

function folder(path: string): Address {
  if (MISTYPED_URL.test(path) && !existsSync(path)) {
    throw new BundleError("there is no such path; an address starts with its scheme, as in https://");
  }
  const name = resolve(path);
  const open = withoutHeaders(() => new Folder(name));
  return { name, lastPart: basename(name), isFolder: true, isExposed: false, open };
}

function parseUrl(text: string, what = "address"): URL {
  if (!URL.canParse(text)) throw new DataError(`the channel's ${what} is not a valid URL`);
  const url = new URL(text);
  if (!url.username && !url.password) return url;
  throw new DataError(`the channel's ${what} holds a login; give it in headers or in the environment`);
}

function checkScheme({ protocol, hostname, port }: URL): void {
  const remedy = OTHER_CLOUDS.get(protocol);
  if (remedy) throw new DataError(`the TypeScript loader does not support ${protocol}//; ${remedy}`);
  if (!["http:", "https:", "s3:"].includes(protocol) || !hostname || port === "0") {
    throw new DataError("a channel is a folder, or starts with https:// or s3:// and a name");
  }
}

function withoutHeaders(open: () => Store): Address["open"] {
  return (headers) => {
    if (Object.keys(headers ?? {}).length)
      throw new DataError("headers are only for a channel at an HTTP address");
    return open();
  };
}
