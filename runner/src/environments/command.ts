import type { CommandOptions, CommandResult } from './environment.ts';
import { LOG_BYTES, MOST_REPORT_BYTES } from './limits.ts';

export type End = CommandResult['end'];

export const INTERRUPTED: End = { kind: 'fault', fault: 'interrupted', detail: 'The command was stopped.' };
export const TOO_MUCH_OUTPUT: End = { kind: 'limit', limit: 'output' };

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Keeps the end of what a command prints. */
export class LogTail {
  #bytes = Buffer.alloc(0);

  add = (bytes: Buffer): void => {
    this.#bytes = Buffer.concat([this.#bytes, bytes]).subarray(-LOG_BYTES);
  };

  toString(): string {
    return this.#bytes.toString();
  }
}

/** Watches one command: its time, its signal, its channel and its log. The first cause of its end is the one kept. */
export class CommandWatch {
  readonly log = new LogTail();
  readonly ended: Promise<End>;
  end: (end: End) => void = () => {};
  #channelBytes = 0;
  #ms = 0;

  constructor(private readonly options: CommandOptions) {
    const { seconds, signal } = options;
    const startedAt = performance.now();
    const timer = setTimeout(
      () => this.end({ kind: 'limit', limit: 'time' }),
      Math.min(seconds * 1000, LONGEST_TIMER_MS),
    );
    const interrupt = (): void => this.end(INTERRUPTED);
    this.ended = new Promise<End>((resolve) => {
      this.end = resolve;
    }).finally(() => {
      this.#ms = Math.round(performance.now() - startedAt);
      clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
    });
    signal?.addEventListener('abort', interrupt);
    if (signal?.aborted) interrupt();
    options.dialogue?.onStart(this.end);
  }

  onLog = (bytes: Buffer): void => {
    this.log.add(bytes);
    this.options.dialogue?.onLog(bytes);
  };

  onChannel = (bytes: Buffer): void => {
    this.#channelBytes += bytes.length;
    if (this.#channelBytes > MOST_REPORT_BYTES) this.end(TOO_MUCH_OUTPUT);
    else this.options.onChannel?.(bytes);
  };

  /** `files` holds null for one that was too large to collect. */
  toResult(end: End, files: Map<string, Uint8Array | null>): CommandResult {
    const kept = new Map([...files].filter((file): file is [string, Uint8Array] => file[1] !== null));
    const isCut = kept.size < files.size || this.#channelBytes > MOST_REPORT_BYTES;
    return {
      end: isCut && end.kind === 'exited' ? TOO_MUCH_OUTPUT : end,
      log: `${this.log}`,
      files: kept,
      ms: this.#ms,
    };
  }
}

/** Makes text one word of a shell command. */
export function quote(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
