import * as fs from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { TestStatus } from '../../../../../shared/formats/suite.ts';
import { idOf, isNarrowed, isOwnerless, selects } from './selection.ts';
import { ownFile, settings } from './settings.ts';

/** Set until a runner takes it, so that no runner inside a test reports. */
export const CHANNEL = 'PATCHDESK_CHANNEL';
/** The file in which a runner's workers leave their messages. Only the runner's own process writes to the channel. */
export const NOTES = 'PATCHDESK_NOTES';

const MOST_OUTPUTS = 200;
const OUTPUT_LENGTH = 3000;
const ERROR_LENGTH = 300;

// Tests replace these with mocks, so they are taken now.
const { openSync, writeSync, appendFileSync, readFileSync, existsSync, rmSync } = fs;
const { stringify, parse } = JSON;

/** One line of the channel, as runner/src/runners/channel.ts reads it. */
export type Message = { kind: string } & Record<string, unknown>;

export interface Result {
  path: string;
  titles: string[];
  status: TestStatus;
  ms?: number;
  /** What was thrown, or the runner's text about it. */
  error?: unknown;
}

let current: Run | undefined;
const notesOfWorker = process.env[NOTES];

/** Sends a message from any process of a run. */
export function note(message: Message): void {
  if (current) current.send(message);
  else if (notesOfWorker) appendFileSync(notesOfWorker, `${stringify(message)}\n`);
}

export function readNotes(path: string): Message[] {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  return lines.slice(0, -1).map((line) => parse(line));
}

export function textOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return stripVTControlCharacters(String(error ?? ''));
  const { name = 'Error', message = '', stack = '', diff = '' } = error as Record<string, unknown>;
  const trace = String(stack).split('\n');
  const frames = trace.filter((line) => /^\s+at /.test(line) && !/node_modules|\bnode:/.test(line));
  return stripVTControlCharacters([`${name}: ${message}`, diff || [], frames].flat().join('\n'));
}

function shortened(text: string): string {
  const half = OUTPUT_LENGTH / 2;
  return text.length > OUTPUT_LENGTH ? `${text.slice(0, half)}\n[...]\n${text.slice(-half)}` : text;
}

/** One invocation of a test runner, as the channel hears of it. */
export class Run {
  readonly name = Math.random().toString(36).slice(2);
  readonly notes = ownFile(`notes-${this.name}`);
  private readonly file: number;
  private unsent = Buffer.alloc(0);
  private outputs = 0;
  private hasFailure = false;
  private isFinished = false;

  private constructor(private readonly channel: string) {
    this.file = openSync(channel, fs.constants.O_WRONLY | fs.constants.O_APPEND);
  }

  static get isFree(): boolean {
    return process.env[CHANNEL] !== undefined;
  }

  /** Takes the channel, unless a run around this one has it. */
  static claim(reporter: string): Run | undefined {
    const channel = process.env[CHANNEL];
    if (channel === undefined) return undefined;
    current = new Run(channel);
    current.begin(reporter);
    if (settings.hasLaterSteps && !isNarrowed()) current.exitWellIfExplained();
    return current;
  }

  /** Begins the run, or a further one after `release`. */
  begin(reporter: string): void {
    delete process.env[CHANNEL];
    process.env[NOTES] = this.notes;
    rmSync(this.notes, { force: true });
    this.outputs = 0;
    this.send({ kind: 'start', reporter });
  }

  /** Writes a line that is no message of the report. */
  say(line: string): void {
    writeSync(this.file, line);
  }

  /** In `jest && node smoke.js`, a failure that is reported, and may be a known one, must not keep the rest from running. */
  private exitWellIfExplained(): void {
    process.emit = new Proxy(process.emit, {
      apply: (emit, self, values) => {
        const result = Reflect.apply(emit, self, values);
        if (values[0] === 'exit' && this.isFinished && this.hasFailure) process.exitCode = 0;
        return result;
      },
    });
  }

  send(message: Message): void {
    this.hasFailure ||= message.kind === 'test' && message.status === 'failed';
    const json = stringify({ ...message, run: this.name }).replace(
      /[\u007f-\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    // The first line break ends whatever else was written to the channel.
    this.unsent = Buffer.concat([this.unsent, Buffer.from(`\n${settings.mark}${json}\n`)]);
    try {
      while (this.unsent.length > 0) this.unsent = this.unsent.subarray(writeSync(this.file, this.unsent));
    } catch {
      // A test has mocked the file system. The line goes with the next one.
    }
  }

  /** What was not chosen is left out, but for a failure that no test owns or that must account for the exit status. */
  report(result: Result): void {
    const id = idOf(result.path, result.titles);
    const isKept = result.status === 'failed' && (isOwnerless(id) || !isNarrowed());
    if (!isKept && !selects(result.path, id)) return;
    this.send({ kind: 'begin', id });
    this.amend(result);
  }

  /** A further result of the latest test of this name. */
  amend({ path, titles, status, ms = 0, error }: Result): void {
    const [id, text] = [idOf(path, titles), status === 'failed' ? textOf(error) : ''];
    const message = text.split(/\n\s+(?:at |>? *\d+ \|)/)[0]?.slice(0, ERROR_LENGTH);
    this.send({ kind: 'test', id, path, status, ms, ...(text && { error: message }) });
    this.explain(id, text);
  }

  broken(path: string, error: unknown): void {
    this.send({ kind: 'broken', path });
    this.explain(path, textOf(error));
  }

  /** Ends the run, and leaves the channel to the next one. */
  release(finished: boolean): void {
    for (const message of readNotes(this.notes)) this.send(message);
    this.send({ kind: 'end', finished });
    this.isFinished = finished;
    process.env[CHANNEL] = this.channel;
    delete process.env[NOTES];
  }

  private explain(id: string, text: string): void {
    if (text && this.outputs++ < MOST_OUTPUTS) this.send({ kind: 'output', id, text: shortened(text) });
  }
}
