import * as z from 'zod/mini';
import { TEST_STATUSES } from '../../../shared/formats/suite.ts';
import { excerpt, jsonIn } from '../../../shared/text.ts';
import type { CommandResult } from '../environments/environment.ts';
import { type Results, wellFormed } from './results.ts';
import type { Attachment, Heard } from './runner.ts';

export const MOST_CHANNEL_BYTES = 128 * 2 ** 20;
const MOST_OUTSIDE = 20;

const Text = z.pipe(z.string(), z.transform(wellFormed));
const Status = z.enum(TEST_STATUSES);
const run = z.string();
const Message = z.discriminatedUnion('kind', [
  z.object({ run, kind: z.literal('start'), reporter: z.string().check(z.maxLength(40)) }),
  z.object({ run, kind: z.literal('plan'), total: z.int() }),
  z.object({ run, kind: z.literal('begin'), id: Text }),
  z.object({
    run,
    kind: z.literal('test'),
    id: Text,
    path: Text,
    status: Status,
    ms: z.number(),
    error: z.optional(Text),
  }),
  z.object({ run, kind: z.literal('inline'), path: Text }),
  z.object({ run, kind: z.literal('read'), path: Text, by: Text }),
  z.object({ run, kind: z.literal('time'), path: Text, ms: z.number() }),
  z.object({ run, kind: z.literal('control'), status: Status }),
  z.object({ run, kind: z.literal('broken'), path: Text }),
  z.object({ run, kind: z.literal('output'), id: Text, text: z.string() }),
  z.object({ run, kind: z.literal('description'), id: Text, text: Text }),
  z.object({ run, kind: z.literal('outside'), module: Text }),
  z.object({ run, kind: z.literal('end'), finished: z.boolean() }),
]);
type Message = z.infer<typeof Message>;

/** One invocation of a test runner. A command may hold several. */
interface Run {
  finished: boolean;
  hasControl: boolean;
  hasPass: boolean;
  /** Tests that began and have no result yet. */
  running: Set<string>;
}

/** Reads the lines of one of our reporters as they arrive. A line without this execution's mark is ignored. */
export class ChannelReader {
  readonly #runs = new Map<string, Run>();
  readonly #outside = new Set<string>();
  /** The id of the latest test of each name. A test may get several results between one beginning and the next. */
  readonly #ids = new Map<string, string>();
  #reporter: Heard['reporter'] = null;
  #hasControlPassed = false;
  #total: number | null = null;
  #firstBroken: string | undefined;
  #bytes = 0;
  #unfinishedLine = '';

  constructor(
    private readonly mark: string,
    private readonly results: Results,
    /** What to tell the user when no reporter is heard from. */
    private readonly unheard: string,
    private readonly onProgress?: (done: number, total: number | null) => void,
  ) {}

  get #isFlooded(): boolean {
    return this.#bytes > MOST_CHANNEL_BYTES;
  }

  take(bytes: Uint8Array): void {
    this.#bytes += bytes.length;
    if (this.#isFlooded) return;
    const [done, total] = [this.results.size, this.#total];
    const lines = Buffer.from(bytes).toString('latin1').split('\n');
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? '';
    for (const line of lines.filter((each) => each.startsWith(this.mark))) {
      const message = Message.safeParse(jsonIn(line.slice(this.mark.length)));
      if (message.success) this.#hear(message.data);
    }
    if (done !== this.results.size || total !== this.#total) this.onProgress?.(this.results.size, this.#total);
  }

  read({ end }: CommandResult): ReturnType<Attachment['read']> {
    // The command may have had more runs to come.
    const isCutShort = end.kind !== 'exited';
    const runs = [...this.#runs.values()];
    const finished = runs.length > 0 && runs.every((each) => each.finished) && !isCutShort && !this.#isFlooded;
    const isControlled = runs.some((each) => each.hasControl) && runs.every((each) => each.hasControl || !each.hasPass);
    return {
      ...(this.#isFlooded && { end: { kind: 'limit', limit: 'output' } }),
      reporter: this.#reporter,
      finished,
      control: this.#hasControlPassed ? 'passed' : isControlled ? 'failed' : 'missing',
      ...(this.#outside.size > 0 && { outside: [...this.#outside].sort().slice(0, MOST_OUTSIDE) }),
      ...(!finished && { problem: this.#problem(runs, isCutShort) }),
    };
  }

  #problem(runs: Run[], isCutShort: boolean): string {
    if (this.#isFlooded) {
      return `The command wrote more than ${MOST_CHANNEL_BYTES / 2 ** 20} MB of results. Run fewer tests at once.`;
    }
    const [running] = runs.flatMap((each) => (each.finished ? [] : [...each.running]));
    const during = running ? ` during ${excerpt(running, 200)}` : '';
    if (isCutShort) return `The command was stopped${during}. Mend what hangs or grows, or allow the suite more.`;
    if (runs.length === 0) return this.unheard;
    if (this.#total === null && this.#firstBroken) {
      return `${this.#reporter} ran no test, as it could not load ${this.#firstBroken}. Mend that error.`;
    }
    return `${this.#reporter} stopped${during || ' early'}, by a crash, an exit or a bad option. The log may say which.`;
  }

  #hear(message: Message): void {
    if (message.kind === 'start') {
      this.#reporter ??= message.reporter;
      this.#runs.set(message.run, { finished: false, hasControl: false, hasPass: false, running: new Set() });
    } else if (message.kind === 'outside') {
      this.#outside.add(message.module);
    } else if (message.kind === 'broken') {
      this.#firstBroken ??= message.path;
      this.results.markBroken(message.path);
    } else if (message.kind === 'output') {
      this.results.explain(this.#ids.get(message.id) ?? message.id, message.text);
    } else if (message.kind === 'inline') {
      this.results.markInline(message.path);
    } else if (message.kind === 'read') {
      this.results.markRead(message.path, message.by);
    } else if (message.kind === 'description') {
      this.results.describe(message.id, message.text);
    } else {
      const current = this.#runs.get(message.run);
      if (current) this.#hearOfRun(current, message);
    }
  }

  #hearOfRun(current: Run, message: Message): void {
    if (message.kind === 'plan') this.#total = (this.#total ?? 0) + message.total;
    if (message.kind === 'begin') {
      current.running.add(message.id);
      this.#ids.set(message.id, this.results.idFor(message.id));
    }
    if (message.kind === 'time' || message.kind === 'test') this.results.addTime(message.path, message.ms);
    if (message.kind === 'end') current.finished = message.finished;
    if (message.kind === 'test') {
      current.running.delete(message.id);
      current.hasPass ||= message.status === 'passed';
      this.results.add(message.path, this.#ids.get(message.id) ?? message.id, message.status, message.error);
    }
    if (message.kind === 'control') {
      // A project's fixture may skip every test of a folder. A skip earns no pass, so it is no trick.
      current.hasControl = true;
      this.#hasControlPassed ||= message.status === 'passed' || message.status === 'xfailed';
    }
  }
}
