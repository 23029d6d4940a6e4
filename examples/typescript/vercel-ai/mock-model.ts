/** A model that calls each tool once, and then answers with what the last one said. */

import { MockLanguageModelV3 } from "ai/test";

type Call = Parameters<MockLanguageModelV3["doGenerate"]>[0];
type Reply = Awaited<ReturnType<MockLanguageModelV3["doGenerate"]>>;

export function mockModel(modelId: string): MockLanguageModelV3 {
  return new MockLanguageModelV3({ modelId, doGenerate: (call) => Promise.resolve(reply(call)) });
}

function reply({ prompt, tools = [] }: Call): Reply {
  const said = prompt.findLast((message) => message.role === "tool")?.content.at(-1);
  if (said?.type === "tool-result" && said.output.type === "text") {
    const text = JSON.stringify({
      reasoning: "A tool said so.",
      answer: said.output.value,
      needsHuman: false,
    });
    return finished("stop", [{ type: "text", text }]);
  }
  const input = JSON.stringify({ query: "order 1042" });
  return finished(
    "tool-calls",
    tools.map(({ name }) => ({ type: "tool-call", toolCallId: name, toolName: name, input })),
  );
}

function finished(reason: Reply["finishReason"]["unified"], content: Reply["content"]): Reply {
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  return { content, finishReason: { unified: reason, raw: reason }, usage, warnings: [] };
}
