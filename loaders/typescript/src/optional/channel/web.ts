/**
 * A channel behind any web server or CDN.
 *
 * It does not use `fetch`, whose socket would keep the process alive for as long as a server hangs.
 */

import { once } from "node:events";
import http, { type IncomingMessage, STATUS_CODES } from "node:http";
import https from "node:https";

import { BundleError, DataError } from "../../errors.js";
import { codeOf, deadlineFor, type Found, gather, isLoopback, missing, type Store } from "./store.js";
import { unreadable } from "./store.js";

type Headers = Readonly<Record<string, string>>;
/** A file's address, with whatever gives access to it. */
export type Locate = (name: string) => URL | Promise<URL>;

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;
// A connection that is kept may be closed by the server just as the next look begins.
const COMMON_HEADERS = { "user-agent": "profile-loader", "accept-encoding": "identity", connection: "close" };

export class WebStore implements Store {
  readonly #locate: Locate;
  readonly #headers: Headers;

  constructor(locate: Locate, headers: Headers = {}) {
    this.#locate = locate;
    this.#headers = Object.fromEntries(Object.entries(headers).map(checked));
  }

  async read(name: string, limit: number, etag?: string): Promise<Found | null> {
    const deadline = deadlineFor(limit);
    let response: IncomingMessage | undefined;
    try {
      response = await this.#open(name, etag, deadline);
      return etag && response.statusCode === 304 ? null : await body(response, name, limit);
    } catch (error) {
      if (deadline.aborted) throw unreadable(name, "it timed out");
      if (!response || codeOf(error) !== "ECONNRESET") throw unreadable(name, error);
      throw new BundleError(`${name} is cut: the connection ended before its last byte`);
    } finally {
      response?.destroy();
    }
  }

  async #open(name: string, etag: string | undefined, deadline: AbortSignal): Promise<IncomingMessage> {
    let url = await within(deadline, this.#locate(name));
    let own = this.#headers;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await get(
        url,
        { ...COMMON_HEADERS, ...(etag && { "if-none-match": etag }), ...own },
        deadline,
      );
      if (!REDIRECTS.includes(response.statusCode ?? 0)) return response;
      response.destroy();
      const target = new URL(response.headers.location ?? "", url);
      if (!isAsSafe(target, url)) throw unreadable(name, "it redirects to an address that is less safe");
      [url, own] = [target, target.origin === url.origin ? own : {}];
    }
    throw unreadable(name, "it redirects too often");
  }
}

/** The query stays, so that a signed URL that covers the folder works. */
export function below(folder: URL): Locate {
  return (name) =>
    Object.assign(new URL(folder), { pathname: `${folder.pathname.replace(/\/+$/, "")}/${name}` });
}

function checked([name, value]: [string, unknown]): [string, string] {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
    throw new DataError("a name in headers is not the name of a header");
  if (typeof value !== "string" || /[^\t -~]/.test(value.trim())) {
    throw new DataError(`the header ${name} must be one line of ASCII text`);
  }
  return [name.toLowerCase(), value.trim()];
}

function within<T>(deadline: AbortSignal, work: T | Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    deadline.onabort = reject;
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => (deadline.onabort = null));
  });
}

function isAsSafe(target: URL, from: URL): boolean {
  const staysPlain = target.protocol === from.protocol && isLoopback(target) === isLoopback(from);
  return target.protocol === "https:" || staysPlain;
}

async function get(url: URL, headers: Headers, signal: AbortSignal): Promise<IncomingMessage> {
  const request = (url.protocol === "https:" ? https : http).get(url, { headers, signal });
  request.on("socket", (socket) => socket.unref());
  request.on("error", () => undefined); // Once there is a response, that reports it.
  const [response] = (await once(request, "response", { signal })) as [IncomingMessage];
  return response;
}

async function body(response: IncomingMessage, name: string, limit: number): Promise<Found> {
  const status = response.statusCode ?? 0;
  if (status === 404) throw missing(name);
  if (status !== 200) throw unreadable(name, `the server answered ${status} ${STATUS_CODES[status] ?? ""}`);
  return { content: await gather(response, name, limit), etag: response.headers.etag };
}
