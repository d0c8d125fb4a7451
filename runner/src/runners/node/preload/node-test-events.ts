import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { type Result, textOf } from './run.ts';
import { HOOK, OUTSIDE } from './selection.ts';

/** The data of an event of node:test's TestsStream. */
export interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  column?: number;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  message?: string;
  details?: { duration_ms: number; type?: string; error?: { failureType?: string; cause?: unknown } };
}

export type Listener = (type: string, event: TestEvent) => void;

/** Whether the event is about a whole file, which the runner starts in a process of its own. */
export function isFileEvent({ name, file, line, column }: TestEvent): boolean {
  return line === 1 && column === 1 && resolve(name) === file;
}

/**
 * Listens to the stream that node:test's reporters read. A flag could add a reporter to `node --test`, but not to a
 * file that is run by itself or by a program that calls `run()`. `join` gets the first event.
 */
export function listenToTests(join: (first: TestEvent) => Listener | undefined): void {
  const prototype: { emit?(this: Readable, type: string, ...values: unknown[]): boolean } = Readable.prototype;
  const emit = prototype.emit as NonNullable<typeof prototype.emit>;
  prototype.emit = function (type, ...values) {
    if (typeof type !== 'string' || !type.startsWith('test:') || !isHeard(this, values[0] as TestEvent)) {
      return emit.call(this, type, ...values);
    }
    delete prototype.emit;
    const listener = join(values[0] as TestEvent);
    this.emit = (type: string, ...values: unknown[]) => {
      if (String(type).startsWith('test:')) listener?.(type, values[0] as TestEvent);
      return emit.call(this, type, ...values);
    };
    return this.emit(type, ...values);
  };
}

/** Tests that a filter leaves out report to a stream that nobody listens to. */
function isHeard(stream: Readable, event: TestEvent): boolean {
  if (stream.constructor.name !== 'TestsStream') return false;
  return isFileEvent(event) || stream.eventNames().some((name) => String(name).startsWith('test:'));
}

/** Turns the events of the tests in one process into results. */
export class TestEvents {
  /** Whether node:test has given its summary. */
  hasEnded = false;
  /** Tests that were declared and have no result yet. */
  pending = 0;
  private readonly titles: string[] = [];

  constructor(private readonly report: (result: Omit<Result, 'path'>, event: TestEvent) => void) {}

  hear: Listener = (type, event) => {
    const { name, nesting, message = '' } = event;
    if (type === 'test:enqueue') this.pending++;
    else if (type === 'test:start') this.titles.splice(nesting, this.titles.length, name);
    else if (type === 'test:pass' || type === 'test:fail') this.hearResult(type === 'test:pass', event);
    else if (type === 'test:plan' && nesting === 0) this.hasEnded = true;
    else if (type === 'test:diagnostic' && /^Error: .* generated asynchronous activity after/.test(message)) {
      this.report({ titles: [OUTSIDE], status: 'failed', error: message }, event);
    }
  };

  private hearResult(hasPassed: boolean, event: TestEvent): void {
    const { name, nesting, file, skip, todo, expectFailure, details } = event;
    const { failureType, cause } = details?.error ?? {};
    const error = hasPassed ? undefined : textOf(cause ?? details?.error);
    // A root hook that fails is reported under the name of its file.
    const isRootHook = name === file;
    const titles = isRootHook ? [] : [...this.titles.slice(0, nesting), name];
    if (!isRootHook) this.pending--;
    if (isRootHook || details?.type === 'suite') {
      const hasOwnFailure = !hasPassed && !isSet(todo) && failureType !== 'subtestsFailed';
      if (hasOwnFailure) this.report({ titles: [...titles, HOOK], status: 'failed', error }, event);
      return;
    }
    const good = isSet(skip) ? 'skipped' : isSet(expectFailure) ? 'xfailed' : 'passed';
    // A todo test runs, and nothing depends on how it ends.
    const status = isSet(todo) ? 'skipped' : hasPassed ? good : 'failed';
    this.report({ titles, status, ms: details?.duration_ms, error }, event);
  }
}

/** A flag holds its reason, which may be empty. */
function isSet(flag: unknown): boolean {
  return flag !== undefined && flag !== false;
}
