/** Valid CEL, respelt where the library's parser takes less than the language allows. */

const RAW_TEXT = String.raw`\b[bB]?[rR](?:'''.*?'''|""".*?"""|'[^']*'|"[^"]*")`;
const TEXT = String.raw`'''(?:\\.|.)*?'''|"""(?:\\.|.)*?"""|'(?:\\.|[^'])*'|"(?:\\.|[^"])*"`;
const GAP = String.raw`(?:\s|//[^\n]*)+`;
const TOKEN = new RegExp(`(${RAW_TEXT}|${TEXT})|\`([^\`]*)\`|\\b0X|([!(.-]?)${GAP}`, "gs");
// A field in backticks passes the parser as this and its name in hexadecimal.
const QUOTED = "_quoted_field_";

export function respelt(source: string): string {
  return source.replace(TOKEN, (_token, text?: string, field?: string, sign?: string) => {
    if (text !== undefined) return text.replace(/\r\n?/g, "\n");
    if (field !== undefined) return QUOTED + Buffer.from(field).toString("hex");
    return sign === undefined ? "0x" : sign || " ";
  });
}

export function fieldAsWritten(field: string): string {
  return field.startsWith(QUOTED) ? Buffer.from(field.slice(QUOTED.length), "hex").toString() : field;
}
