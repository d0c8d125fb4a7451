import '../../system/native-hash.ts';
import { appendFileSync, mkdirSync, mkdtempSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { markdownBlock } from '../../../../shared/escape.ts';
import { messageOf } from '../../../../shared/text.ts';
import { type GateResult, gate } from '../../gate/gate.ts';
import type { GateOptions } from '../../gate/options.ts';
import { findTop } from '../../system/commits.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { toGateJunit } from '../check-change.ts';
import { note, print, toPrintable, toSummary, writeSummary } from '../output.ts';
import { toChangeMarkdown, toChangeText } from '../print/change.ts';
import { untilStopped } from '../stopping.ts';
import { attachTerminal } from '../terminal.ts';
import { annotate } from './annotations.ts';
import { type Approval, approvalAdvice, approvalOf } from './approval.ts';
import { booleanInput, input, type JobEvent, readEvent, secondsInput } from './event.ts';
import { rangeOf } from './range.ts';
import { keepRecord } from './record.ts';

const EXITS: Record<string, number> = { passed: Exit.good, failed: Exit.finding, rejected: Exit.finding };

/** The gate step of action.yml. */
async function run(): Promise<number> {
  const { GITHUB_WORKSPACE = '.', RUNNER_TEMP = '.', GITHUB_ACTOR } = process.env;
  const repo = resolve(GITHUB_WORKSPACE, input('working-directory') ?? '.');
  // Outside the checkout, no file of the change is taken for our state or our .env.
  const work = mkdtempSync(resolve(RUNNER_TEMP, 'patchdesk-'));
  process.chdir(work);
  // The change chooses what its install runs.
  process.env.PATCHDESK_ANONYMOUS_INSTALL = '1';

  const event = readEvent();
  const top = await findTop(repo);
  const range = await rangeOf(event, top);
  const author = event.pull_request?.user?.login ?? GITHUB_ACTOR;
  const options = { repo, base: range.base, head: range.head, author, ...optionsOf(await approvalOf(event)) };
  const result = await untilStopped((signal) => gate(options, { signal }));
  const terms = result.change ?? result.terms;
  terms.title = event.pull_request?.title ?? terms.title;

  await report(result, event, work);
  if (result.change) await annotate(result.change, range, top);
  return EXITS[result.outcome] ?? Exit.inconclusive;
}

function optionsOf(approval: Approval): Omit<GateOptions, 'base'> {
  const image = input('image');
  return {
    sandbox: 'docker',
    localSettings: false,
    // A ready image has no install step.
    installFromPatch: image === undefined,
    image,
    baseImage: input('base-image'),
    suite: input('suite'),
    junitFrom: input('junit-from'),
    acceptTest: approval.acceptTest,
    acceptTestChanges: booleanInput('accept-test-changes') || approval.acceptTestChanges,
    allowFailing: booleanInput('allow-failing'),
    requireFix: booleanInput('require-fix'),
    requireTested: booleanInput('require-tested'),
    analysisSeconds: secondsInput('analysis-seconds'),
  };
}

async function report(result: GateResult, event: JobEvent, work: string): Promise<void> {
  const record = join(work, 'record');
  mkdirSync(record);
  const advice = approvalAdvice(result, event);
  print([toChangeText(toPrintable(result)), advice].filter(Boolean).join('\n'));
  const isLost = result.change && !(await keepRecord(result.change, work, record));
  const notes = [advice, isLost && "The record is not among this job's files. The log says why."].filter(Boolean);
  const toMarkdown = (shown: GateResult): string => [toChangeMarkdown(shown), ...notes].join('\n\n');
  writeSummary(join(record, 'summary.md'), result, toMarkdown);
  writeSummary(join(record, 'junit.xml'), result, toGateJunit);
  addToSummary(toSummary(result, toMarkdown));
  // A name can be used once in a run, and the jobs of a matrix share theirs.
  const artifact = input('artifact') ?? basename(work);
  setOutputs({ outcome: result.outcome, reason: result.reason, record, artifact });
}

function addToSummary(markdown: string): void {
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (path) appendFileSync(path, `${markdown}\n`);
}

function setOutputs(values: Record<string, string>): void {
  const lines = Object.entries(values).map(([name, value]) => `${name}=${value.replace(/[\r\n]/g, ' ')}\n`);
  if (process.env.GITHUB_OUTPUT) appendFileSync(process.env.GITHUB_OUTPUT, lines.join(''));
}

attachTerminal();
try {
  process.exitCode = await run();
} catch (error) {
  note(`patchdesk: ${messageOf(error)}`);
  addToSummary(toSummary(messageOf(error), (text) => `**Error: no verdict.**\n\n${markdownBlock(text, 'text')}`));
  setOutputs({ outcome: 'error' });
  process.exitCode = error instanceof InputError ? Exit.badInput : Exit.inconclusive;
}
