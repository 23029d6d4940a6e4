// Written by `profile-compiler types support --lang typescript`. Do not edit.

/** Answers the questions of a customer's own customers. */
export type SupportData = {
  /** The size of the language model. The application maps it to a provider's model. */
  model: "small" | "medium" | "large";
  /** Whom the agent answers for. */
  brandName: string;
  /** The agent's instructions. */
  systemPrompt: string;
  /** The customer's own paragraph in the instructions. */
  houseRules: string;
  /** What the agent must never do. */
  guardrails: string[];
  /** What the agent may call, and on which MCP server. */
  tools: SupportToolsItem[];
  /** The MCP servers, by name. The help center is everyone's; any other is a customer's own. */
  mcpServers: SupportMcpServers;
  /** The JSON Schema of the agent's answer. The model writes its keys in this order. */
  answerSchema: { [key: string]: unknown };
  /** An input, which the caller may pass. */
  question?: unknown;
};

export type SupportToolsItem = {
  name: string;
  description: string;
  server: string;
};

export type SupportMcpServers = {
  helpCenter: SupportMcpServersHelpCenter;
} & { [key: string]: SupportMcpServersEntry | SupportMcpServersHelpCenter };

export type SupportMcpServersHelpCenter = {
  headers?: SupportMcpServersHelpCenterHeaders;
  url: string;
  /** In seconds. */
  timeout: number;
};

export type SupportMcpServersEntry = {
  headers?: SupportMcpServersEntryHeaders;
  url: string;
  /** In seconds. */
  timeout?: number;
};

export type SupportMcpServersHelpCenterHeaders = Record<never, never>;

export type SupportMcpServersEntryHeaders = Record<never, never>;
