/**
 * A Vercel AI SDK agent whose model, instructions, tools and answer's shape come from a run. It needs no
 * network. docs/frameworks.md says how to start it.
 */

import assert from "node:assert/strict";

import { generateText, jsonSchema, Output, stepCountIs, tool } from "ai";
import { load, type Run } from "profile-loader";
import { z } from "zod";

import { mockModel } from "./mock-model.js";
import type { SupportData, SupportToolsItem } from "./support-data.js";

const support = await load<SupportData>("dist/prod/support.json", { env: "prod" });
// Stand-ins for a provider's models, and for an MCP client.
const models = { small: mockModel("small"), medium: mockModel("medium"), large: mockModel("large") };
const requests = new Map<string, string>();

function mcpTool(run: Run<SupportData>, { description, server }: SupportToolsItem) {
  const url = run.data.mcpServers[server]?.url ?? assert.fail(`there is no server ${server}`);
  return tool({
    description,
    inputSchema: z.object({ query: z.string() }),
    execute: async () => {
      requests.set(url, await run.secret(`mcpServers.${server}.headers.Authorization`));
      return "Order 1042 ships today.";
    },
  });
}

const question = "Where is order 1042?";
const run = await support.resolve(null, { user: "u-7", company: "acme" });
const model = models[run.data.model];
const result = await generateText({
  model,
  system: run.render("systemPrompt", { question }),
  prompt: question,
  tools: Object.fromEntries(run.data.tools.map((each) => [each.name, mcpTool(run, each)])),
  output: Output.object({ schema: jsonSchema<{ answer: string }>(run.data.answerSchema) }),
  stopWhen: stepCountIs(3),
});

const messages = JSON.stringify([model.doGenerateCalls, result.steps]);
const ordersToken = await run.secret("mcpServers.orders.headers.Authorization");
assert(messages.includes("Acme ships within two days"), "the prompt comes from the profile");
assert(requests.get("https://orders.acme.example.com/mcp") === ordersToken, "the tool gets the secret");
assert(![...requests.values()].some((token) => messages.includes(token)), "no message holds a secret");
console.log("Model:", result.response.modelId);
console.log("Called:", [...requests.keys()].sort().join(", "));
console.log("Answer:", result.output.answer);
