// The faults of real servers are in tests/loader/channel, which runs both loaders.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { load } from "#src/index";
import { parseAddress } from "#src/optional/channel/address";
import { pauseAfter } from "#src/optional/channel/polling";
import { WebStore } from "#src/optional/channel/web";

interface Vectors {
  keys: { a: string };
  cache: { file: string; content: string; address: string; agent: string; expect: object };
}

test("pauses are spread, and back off within a minute", () => {
  const cases = [
    [0, 30, 30],
    [1, 5, 10],
    [9, 5, 40],
    [9, 30, 60],
    [9, 600, 600],
    [0, Infinity, 1e6],
  ] as const;
  for (const [failures, interval, longest] of cases) {
    const pauses = new Set(Array.from({ length: 20 }, () => pauseAfter(failures, interval)));
    assert.ok(pauses.size > 1 && [...pauses].every((pause) => 0.8 * longest <= pause && pause <= longest));
  }
});

test("plain HTTP needs trust, except on loopback", async (context) => {
  const read = context.mock.method(WebStore.prototype, "read", () => Promise.resolve(null));
  for (const [host, isExposed] of [
    ["localhost", false],
    ["[::1]:80", false],
    ["127.0.0.1.example", true],
  ] as const) {
    process.env.AWS_ENDPOINT_URL = `http://${host}`;
    assert.equal(parseAddress(`HTTP://${host}/prod`).isExposed, isExposed);
    assert.equal(parseAddress("s3://bucket/prod").isExposed, isExposed);
  }
  await assert.rejects(load("http://cdn.example/prod?sig=1"), /cdn.example\/prod is read over plain HTTP/);
  assert.equal(read.mock.callCount(), 0);
});

test("the vectors' cache file serves", async (context) => {
  const vectors = readFileSync(join(__dirname, "../../../channel-vectors.json"), "utf8");
  const { keys, cache } = JSON.parse(vectors) as Vectors;
  const folder = mkdtempSync(join(tmpdir(), "cache-"));
  context.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, cache.file), Buffer.from(cache.content, "base64"));
  // The address is never contacted.
  context.mock.method(WebStore.prototype, "read", () => Promise.resolve(null));
  const profiles = await load(cache.address, { agent: cache.agent, trust: keys.a, cache: folder });
  const { record, data } = await profiles.resolve();
  assert.deepEqual({ serial: record.serial, commit: record.commit, data }, cache.expect);
});
