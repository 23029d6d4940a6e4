/** From a profile to MemberJunction's `ExecuteAgentParams`. Copy this file into your server. */

import type { AIAPIKey } from "@memberjunction/ai";
import type { ExecuteAgentParams } from "@memberjunction/ai-core-plus";
import type { Profiles, Run } from "profile-loader";

/** By driver class, such as OpenAILLM: the name of the secret that holds its key. */
export type KeyNames = Record<string, string>;

export type ProfileParams = Pick<ExecuteAgentParams, "data" | "userId" | "companyId" | "apiKeys">;

export interface ProfileRequest extends Pick<ExecuteAgentParams, "data" | "userId" | "companyId"> {
  contextUser?: Pick<NonNullable<ExecuteAgentParams["contextUser"]>, "ID">;
  /** A profile's id or name. Without it: the user's default, the company's, or the agent's. */
  profile?: string;
  /** With false, the profile's values beat those of `data`. */
  mergeProfileData?: boolean;
}

/** Spread `params` into what `AgentRunner.RunAgent` gets. `run` has the record and the other secrets. */
export async function resolveParams<T extends object>(
  profiles: Profiles<T>,
  request: ProfileRequest,
  keyNames: KeyNames,
): Promise<{ run: Run<T>; params: ProfileParams }> {
  const { userId = request.contextUser?.ID, companyId, data, profile } = request;
  const prefer = request.mergeProfileData === false ? "profile" : "data";
  const run = await profiles.resolve(profile, { user: userId, company: companyId, data, prefer });
  // MemberJunction stores `data` with each run, so it gets `run.data`, which holds no secret.
  return { run, params: { data: run.data, userId, companyId, apiKeys: await apiKeysOf(run, keyNames) } };
}

/** For a key that the profile lacks, MemberJunction uses its own. One that fails to decrypt is an error. */
async function apiKeysOf(run: Run<object>, keyNames: KeyNames): Promise<AIAPIKey[]> {
  const values = await run.withSecrets();
  return Object.entries(keyNames).flatMap(([driverClass, name]) => {
    const apiKey: unknown = values[name];
    return typeof apiKey === "string" ? [{ driverClass, apiKey }] : [];
  });
}
