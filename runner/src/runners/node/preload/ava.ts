import { pathToFileURL } from 'node:url';
import { offerAvaControl } from './ava-control.ts';
import { afterRequire } from './hooks.ts';
import { type Result, Run } from './run.ts';
import { chosenNames, HOOK, OUTSIDE, selectsFile, withRoot } from './selection.ts';
import { pathOf } from './settings.ts';

interface AvaError {
  name?: string;
  message?: string;
  stack?: string;
  /** What an assertion compared. */
  formattedDetails?: { label: string; formatted: string }[];
  values?: AvaError['formattedDetails'];
  formattedError?: string;
}

interface Change {
  type: string;
  testFile?: string;
  title?: string;
  duration?: number;
  knownFailing?: boolean;
  skip?: boolean;
  todo?: boolean;
  err?: AvaError;
}

interface Api {
  options: { match: string[]; failFast?: boolean };
  on(event: 'run', listener: (plan: Plan | { data: Plan }) => void): void;
  run(...values: unknown[]): Promise<unknown>;
}

interface Plan {
  files: string[];
  status: { emitStateChange(change: Change): void };
}

/** What goes wrong outside a test, with words for those that carry no error. */
const FAULTS: Record<string, string> = {
  'uncaught-exception': '',
  'unhandled-rejection': '',
  'internal-error': '',
  'shared-worker-error': '',
  'worker-failed': 'The worker of this file ended with an error.',
  'process-exit': 'process.exit() was called.',
  'missing-ava-import': 'The file does not import AVA.',
};

/** AVA takes no reporter, so ours listens to the changes of state that its own reporters get. */
export function joinAva(program: string): void {
  if (program.endsWith('/ava/cli.js')) {
    // Before version 4, its modules load only in their own order.
    afterRequire((exports, request, parent) => {
      if (request === './api' && parent.endsWith('/ava/lib/cli.js')) joinApi(exports as { prototype: Api });
      return exports;
    });
  }
  const home = /^(.*\/ava)\/entrypoints\/cli\.m?js$/.exec(program)?.[1];
  if (!home) return;
  offerAvaControl(home);
  process.nextTick(async () => joinApi((await import(pathToFileURL(`${home}/lib/api.js`).href)).default));
}

function joinApi({ prototype }: { prototype: Api }): void {
  const runTests = prototype.run;
  prototype.run = async function (...values) {
    const run = Run.claim('ava');
    const end = run && listen(run, this);
    const status = await runTests.apply(this, values);
    end?.();
    return status;
  };
}

function listen(run: Run, api: Api): () => void {
  const files = new Map<string, FileState>();
  let isInterrupted = false;
  api.options.failFast = false;
  api.options.match = chosenNames()?.map((name) => withRoot(name).replace(/^!|\\/g, '*')) ?? api.options.match;
  api.on('run', (event) => {
    const plan = 'data' in event ? event.data : event;
    plan.files.splice(0, plan.files.length, ...plan.files.filter((file) => selectsFile(pathOf(file))));
    const { emitStateChange } = plan.status;
    plan.status.emitStateChange = function (change) {
      const path = change.testFile ? pathOf(change.testFile) : '';
      const file = files.get(path) ?? new FileState(run, path);
      files.set(path, file);
      file.hear(change);
      if (change.type === 'timeout') for (const each of files.values()) each.timeOut();
      isInterrupted ||= change.type === 'interrupt';
      emitStateChange.call(this, change);
    };
  });
  return () => {
    for (const file of files.values()) file.failUnreached();
    run.release(!isInterrupted);
  };
}

class FileState {
  private readonly pending = new Set<string>();
  private hasTests = false;
  private isOver = false;
  private cause: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly path: string,
  ) {}

  hear({ type, title = '', duration, knownFailing, skip, todo, err }: Change): void {
    if (type === 'selected-test') {
      this.hasTests = true;
      if (skip || todo) this.report(title, 'skipped');
      else this.pending.add(title);
    } else if (type === 'test-passed' || type === 'test-failed') {
      this.pending.delete(title);
      this.report(
        title,
        type === 'test-failed' ? 'failed' : knownFailing ? 'xfailed' : 'passed',
        describe(err),
        duration,
      );
    } else if (type === 'hook-failed') {
      this.cause ??= describe(err);
      this.report(HOOK, 'failed', describe(err));
    } else if (type === 'worker-finished') {
      this.isOver = true;
    } else if (type in FAULTS && !(type === 'worker-failed' && this.cause)) {
      this.fault(describe(err) || (FAULTS[type] as string));
      this.isOver = true;
    }
  }

  timeOut(): void {
    if (this.isOver || this.path === '') return;
    if (this.pending.size === 0) this.fault('AVA timed out while it waited for this file.');
    this.cause ??= 'AVA timed out before this test ended.';
  }

  failUnreached(): void {
    for (const title of this.pending) this.report(title, 'failed', this.cause ?? 'The test never ended.');
  }

  private fault(text: string): void {
    this.cause ??= text;
    if (this.hasTests || this.path === '') this.report(OUTSIDE, 'failed', text);
    else this.run.broken(this.path, text);
  }

  private report(title: string, status: Result['status'], error?: string, ms?: number): void {
    this.run.report({ path: this.path, titles: [title], status, error, ms });
  }
}

function describe(error: AvaError | undefined): string {
  if (!error) return '';
  const { name, message, formattedDetails, values, formattedError } = error;
  const details = (formattedDetails ?? values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  // AVA prints what a test threw as an object, with the message on a line of its own.
  const thrown = /(\w*Error) \{.*?message: ['"`](.*?)['"`],?\n/s.exec(details.join('\n'));
  const headline =
    thrown && /thrown in test|returned by test/.test(`${message}${details}`) && `${thrown[1]}: ${thrown[2]}`;
  return [headline || formattedError || `${name}: ${message}`, ...details].join('\n');
}
