/** Decrypted secrets files, kept in memory by their ciphertext. */

import { remembered } from "../contents.js";
import { SecretError } from "../errors.js";
import { byCodePoint } from "../names.js";
import type { SecretFile } from "../stored.js";
import { decrypt, type Entries } from "./sops.js";

const NAMED = 20;

export class Vault {
  #opened = new Map<string, Promise<Entries>>();

  /** Callers that arrive together share one sops process, and its failure. Later ones try again. */
  open(file: SecretFile): Promise<Entries> {
    const key = keyOf(file);
    return remembered(this.#opened, key, () => this.#decrypt(file, key));
  }

  async #decrypt(file: SecretFile, key: string): Promise<Entries> {
    try {
      return await decrypt(file);
    } catch (error) {
      this.#opened.delete(key);
      throw error;
    }
  }

  keepOnly(files: readonly SecretFile[]): void {
    const kept = new Set(files.map(keyOf));
    this.#opened = new Map([...this.#opened].filter(([key]) => kept.has(key)));
  }

  async check(files: readonly SecretFile[]): Promise<void> {
    const faults = (await Promise.all(files.map((file) => this.#faultOf(file)))).flat().sort(byCodePoint);
    if (faults.length === 0) return;
    const more = faults.length > NAMED ? [`and ${faults.length - NAMED} more`] : [];
    const head = `${faults.length} of ${files.length} secrets files cannot be decrypted:`;
    throw new SecretError([head, ...faults.slice(0, NAMED), ...more].join("\n  "));
  }

  #faultOf(file: SecretFile): Promise<string[]> {
    const worded = ({ message }: Error) => [
      message.includes(file.path) ? message : `${file.path}: ${message}`,
    ];
    return this.open(file).then(() => [], worded);
  }
}

/** The owner is a part of it: a file that was opened for one company is not open for another. */
function keyOf({ company = "", text }: SecretFile): string {
  return `${company}\0${text}`;
}
