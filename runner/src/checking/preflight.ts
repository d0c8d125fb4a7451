import { posix } from 'node:path';
import * as z from 'zod';
import type { Files } from '../../../shared/formats/common.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import { knownChecks, type Task } from '../../../shared/formats/task.ts';
import { outcomeOf, wasRun } from '../../../shared/judge/outcome.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { callTool } from '../sandbox/tool.ts';
import { InputError, StoppedError } from '../system/errors.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { executeChecks } from './execute.ts';
import { executeStart } from './start.ts';
import { cachedStart } from './start-cache.ts';

export interface PreflightOptions {
  /** Also refuse a task that could not tell a repair from none. Paid calls need this. */
  strict?: boolean;
  /** A known repair, for a task with no reference. If it needs no missing module, the import is the bug. */
  repair?: Files;
  /** The starting results may be those of an earlier command, and end at the second time-out. Not where they are the verdict. */
  cached?: boolean;
}

/** Runs the starting checks, and refuses a task whose own faults would be blamed on a patch. */
export async function preflight(
  loaded: LoadedTask,
  sandbox: Sandbox,
  { strict, repair, cached }: PreflightOptions = {},
): Promise<Execution> {
  const { task, reference } = loaded;
  if (task.terms.suite) return (await import('./suite/task.ts')).startSuite(loaded, sandbox, strict);
  const beside = cached ? cachedStart : repair && executeStart;
  const start = await (beside ? beside(task, sandbox) : executeChecks(task, {}, sandbox));
  if (exceptionsOf(start).some(({ types }) => types.includes('SyntaxError'))) await assertChecksCompile(task, sandbox);
  const missing = missingModule(start);
  const witness = reference ?? repair;
  const repaired = witness && (missing || (strict && reference)) ? await executeChecks(task, witness, sandbox) : null;
  const lacked = repaired ? missingModule(repaired) : missing;
  if (lacked && (reference || lacked === missing)) throw new InputError(adviceOnImport(task, lacked, start));
  if (strict) assertDiscerning(task, start, reference && repaired);
  return start;
}

function exceptionsOf({ results }: Execution): { types: string[]; message: string }[] {
  return results.flatMap(({ status, observation }) =>
    status === 'failed' && observation?.end.kind === 'raised' ? observation.end : [],
  );
}

function missingModule(execution: Execution): string | undefined {
  const error = exceptionsOf(execution).find(({ types }) => types.includes('ModuleNotFoundError'));
  return error && (/'([^']+)'/.exec(error.message)?.[1] ?? error.message);
}

function adviceOnImport(task: Task, module: string, { runtime }: Execution): string {
  const file = placeInOwnPackage(task.terms.files, module);
  if (file) {
    return (
      `${task.id}: it imports "${module}", which is missing from its own package in start/. ` +
      `If a build writes that module, or git ignores it, copy it to start/${file}. A model is sent all of start/.`
    );
  }
  return (
    `${task.id}: it imports "${module}", which is neither in start/ nor in the ${runtime.sandbox} sandbox. ` +
    'For a package, build an image with `patchdesk image --requirements FILE`, name it as `image` in task.toml, ' +
    'and use --sandbox docker.'
  );
}

/** No image can supply a module of a package in start/, since that package hides an installed one. */
function placeInOwnPackage(files: Files, module: string): string | undefined {
  const parts = module.split('.');
  const name = parts.pop();
  const ending = `/${parts.join('/')}/__init__.py`;
  // An inner package may merely share its name with an installed one.
  const isOutermost = (path: string): boolean =>
    !Object.hasOwn(files, `/${path}`.replace(ending, '/__init__.py').slice(1));
  const home = Object.keys(files).find((path) => `/${path}`.endsWith(ending) && isOutermost(path));
  return home && posix.join(home, '..', `${name}.py`);
}

async function assertChecksCompile(task: Task, sandbox: Sandbox): Promise<void> {
  const snippets = [
    { place: 'setup', mode: 'exec', source: task.terms.setup },
    ...knownChecks(task).flatMap(({ id, setup, call, exchange = [], http = [] }) => [
      { place: `check "${id}", setup`, mode: 'exec', source: setup },
      { place: `check "${id}", call`, mode: 'eval', source: call },
      ...[...exchange, ...http].map(({ raises }) => ({ place: `check "${id}", raises`, mode: 'eval', source: raises })),
    ]),
  ].filter(({ source }) => source);
  const answer = await callTool(sandbox, {
    module: 'outline',
    name: 'misspelt',
    argument: snippets,
    image: task.terms.image,
  });
  const faults = z.array(z.string()).parse(answer);
  if (faults.length > 0) throw new InputError(faults.map((fault) => `${task.id}/task.toml: ${fault}`).join('\n'));
}

function assertDiscerning(task: Task, start: Execution, reference: Execution | null): void {
  if (task.terms.outline.length === 0) return;
  const unseen = [...start.results.filter(wasRun), ...(reference?.results ?? [])]
    .flatMap(({ observation }) => (observation?.end.kind === 'fault' ? observation.end : []))
    .find(({ fault }) => fault !== 'sandbox-lost');
  if (unseen) {
    const advice = unseen.fault === 'harness' ? unseen.detail : 'Try again.';
    throw new StoppedError(`${task.id}: its checks could not be observed (${reasonLabel(unseen.fault)}). ${advice}`);
  }
  if (outcomeOf(start).outcome === 'passed' && task.terms.decision !== 'clarify') {
    throw new InputError(`${task.id}: the starting code already passes every check. Add a check that shows the fault.`);
  }
  const failed = reference?.results.filter(({ status }) => status === 'failed').map(({ id }) => id) ?? [];
  if (failed.length > 0) {
    throw new InputError(`${task.id}: the reference fails ${failed.join(', ')}. \`patchdesk validate\` shows more.`);
  }
}
