/**
 * What MemberJunction is handed for a few callers. It needs no network and no database.
 * docs/memberjunction.md says how to make its bundle from tables.json, and how to start it.
 */

import assert from "node:assert/strict";

import { GetAIAPIKey } from "@memberjunction/ai";
import { load } from "profile-loader";

import { type ProfileRequest, resolveParams } from "./agent-params.js";
import type { CampaignsData } from "./campaigns-data.js";

const ACME = "6F9619FF-8B86-D011-B42D-00C04FC964FF";
const GLOBEX = "2C1B7A40-5E3D-4F6A-9B21-7D8E0A4C5F13";
const USER = "5D2A9C7E-1B34-4E8F-A6D0-3C9B8E7F1A25";
process.env["AI_VENDOR_API_KEY__OPENAILLM"] = "made-up-key-of-the-platform";

const profiles = await load<CampaignsData>("dist/prod/campaigns.json", { env: "prod" });

async function show(request: ProfileRequest) {
  const { run, params } = await resolveParams(profiles, request, { OpenAILLM: "openAiKey" });
  const key = GetAIAPIKey("OpenAILLM", params.apiKeys);
  assert(!JSON.stringify(params.data).includes(key), "what MemberJunction stores holds no key");
  const payer = key === process.env["AI_VENDOR_API_KEY__OPENAILLM"] ? "the platform's key" : "its own key";
  console.log(`${run.profile?.name} (${run.reason}): ${run.data.currency}, ${payer}`);
  return { run, params, key };
}

const acme = await show({ companyId: ACME, userId: "u-7", data: { topic: "launch" } });
assert(acme.key === (await acme.run.secret("openAiKey")), "MemberJunction picks the profile's key");
assert.deepEqual([acme.params.userId, acme.params.companyId], ["u-7", ACME]);
assert.equal(acme.params.data?.["topic"], "launch");
assert.equal(acme.run.data.sfInstanceUrl, "https://acme.example.com");

await show({ companyId: GLOBEX });
await show({ contextUser: { ID: USER } });
await show({ profile: "Europe Division", data: { currency: "CHF" } });
await show({ profile: "Europe Division", data: { currency: "CHF" }, mergeProfileData: false });
await assert.rejects(show({ profile: "Acme", companyId: GLOBEX }), { name: "ProfileNotFound" });
