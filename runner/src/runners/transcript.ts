import { randomBytes } from 'node:crypto';

/** What was written to the channel between one marked line and the next. */
export interface Section {
  kind: string;
  detail: string;
  text: string;
}

/** Gathers what a shell script sends through the channel. A line `MARK KIND DETAIL` begins each section. */
export class Transcript {
  readonly mark = `m${randomBytes(8).toString('hex')}`;
  readonly #chunks: Uint8Array[] = [];

  take = (bytes: Uint8Array): void => void this.#chunks.push(bytes);

  sections(): Section[] {
    const [, ...parts] = Buffer.concat(this.#chunks).toString().split(`\n${this.mark} `);
    return parts.map((part) => {
      const [head = '', kind = '', detail = ''] = /^(\S*) ?(.*)\n?/.exec(part) ?? [];
      return { kind, detail, text: part.slice(head.length) };
    });
  }
}
