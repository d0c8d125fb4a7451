import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { LATEST_FORMAT } from '../../../shared/formats/version.ts';
import { createOnce } from '../system/atomic.ts';
import { InputError } from '../system/errors.ts';

const ENDING = '.jsonl';
const FIRST_READ_BYTES = 4096;

/** A folder of records that are written once. The first line of a file is its record; a second may hold its bulk. */
export class RecordStore<T> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.core.$ZodType<T>,
    private readonly beforeWriting: () => void,
  ) {}

  pathOf(name: string): string {
    return join(this.folder, name + ENDING);
  }

  has(name: string): boolean {
    return existsSync(this.pathOf(name));
  }

  names(): string[] {
    const files = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return files.flatMap((file) => (file.endsWith(ENDING) ? file.slice(0, -ENDING.length) : [])).sort();
  }

  /** Returns the stored record: this one, or the one that was there first. */
  add(name: string, record: T, bulk?: unknown): T {
    this.beforeWriting();
    const text = `${JSON.stringify({ format: LATEST_FORMAT, ...record })}\n${bulk === undefined ? '' : `${JSON.stringify(bulk)}\n`}`;
    return createOnce(this.pathOf(name), text, 0o600) ? record : this.read(name);
  }

  read(name: string): T {
    const descriptor = openSync(this.pathOf(name), 'r');
    try {
      const start = Buffer.allocUnsafe(FIRST_READ_BYTES);
      const length = readSync(descriptor, start, 0, start.length, 0);
      const bytes = start.subarray(0, length).includes('\n') ? start : readFileSync(descriptor);
      return this.parse(name, this.schema, bytes.toString('utf8', 0, bytes.indexOf('\n')));
    } finally {
      closeSync(descriptor);
    }
  }

  readBulk<Bulk>(name: string, schema: z.core.$ZodType<Bulk>): Bulk {
    const bytes = readFileSync(this.pathOf(name));
    return this.parse(name, schema, bytes.toString('utf8', bytes.indexOf('\n')));
  }

  all(): T[] {
    return this.names().map((name) => this.read(name));
  }

  damaged(name: string, cause: string): InputError {
    return new InputError(`${this.pathOf(name)}: ${cause} Restore the file, or move it away to go on without it.`);
  }

  private parse<Part>(name: string, schema: z.core.$ZodType<Part>, text: string): Part {
    try {
      return z.parse(schema, JSON.parse(text));
    } catch {
      throw this.damaged(name, 'It is damaged, or a newer version of patchdesk wrote it.');
    }
  }
}
