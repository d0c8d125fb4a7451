import { Rejection } from '../../../shared/derive/rejection.ts';
import type { Outcome } from '../../../shared/formats/result.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { checkedToMarkdown } from '../../../shared/present/export/markdown.ts';
import { listTests } from '../../../shared/present/suite.ts';
import { readPatch, readSource } from '../checking/candidate.ts';
import { checkCandidate } from '../checking/check.ts';
import { type CheckReport, toUnchecked, unlessSandboxFails } from '../checking/report.ts';
import type { GateOptions } from '../gate/options.ts';
import { withSandbox } from '../sandbox/open.ts';
import { workspaceAt } from '../system/workspace.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { resolveTask } from '../tasks/resolve.ts';
import { warnIfStale } from '../tasks/stale.ts';
import type { SuiteCheckOptions } from './check-suite.ts';
import { note, print, printJson, toPrintable, writeSummary } from './output.ts';
import { toCheckJson, toCheckText } from './print/check.ts';
import { toJunit, toSuiteJunit } from './print/junit.ts';

export interface CheckOptions extends SuiteCheckOptions, Partial<Omit<GateOptions, 'author'>> {
  save?: boolean;
  author: string;
  junit?: string;
  markdown?: string;
  json?: boolean;
}

interface Checked {
  task: Task;
  report: CheckReport;
}

/** `check TASK`: checks a candidate, and writes what was asked for. */
export async function checkTask(name: string, options: CheckOptions): Promise<Outcome> {
  return write(await tryTask(name, options), options);
}

async function write(checked: Checked, options: CheckOptions): Promise<Outcome> {
  const suite = checked.task.terms.suite && (await import('./print/suite.ts'));
  const toXml = ({ task, report }: Checked): string =>
    suite
      ? toSuiteJunit(task.id, listTests(task, report.start, report.execution), report, report.exchange?.detail)
      : toJunit(task, report);
  const toMarkdown = ({ task, report }: Checked): string => checkedToMarkdown(task, report.start, report);
  if (options.junit) writeSummary(options.junit, checked, toXml);
  if (options.markdown) writeSummary(options.markdown, checked, toMarkdown);
  const { task, report } = toPrintable(checked);
  if (options.json) printJson((suite?.toSuiteJson ?? toCheckJson)(task, report));
  else print((suite?.toSuiteText ?? toCheckText)(task, report));
  return checked.report.outcome;
}

async function tryTask(name: string, options: CheckOptions): Promise<Checked> {
  const loaded = await resolveTask(name);
  const { task } = loaded;
  const startedAt = new Date().toISOString();
  if (task.terms.suite) {
    const report = await (await import('./check-suite.ts')).checkSuiteTask(loaded, options);
    return { task, report: await keep(loaded, report, startedAt, options) };
  }
  const source = options.source === undefined ? {} : readSource(task.terms, options.source);
  const files = options.patch === undefined ? source : await readPatch(task.terms, options.patch);
  await warnIfStale(loaded, files instanceof Rejection ? {} : files);
  if (files instanceof Rejection) return { task, report: refuse(files, options) };
  const report = await unlessSandboxFails(withSandbox(options, (sandbox) => checkCandidate(loaded, files, sandbox)));
  return { task, report: await keep(loaded, report, startedAt, options) };
}

function refuse({ reason, message }: Rejection, { save }: CheckOptions): CheckReport {
  if (save) note('Nothing is saved: this diff cannot be read as a proposal.');
  return toUnchecked('rejected', reason, message);
}

/** Files that are rejected count against their author. A suite's patch that does not apply is no answer to the task. */
async function keep(
  loaded: LoadedTask,
  report: CheckReport,
  startedAt: string,
  options: CheckOptions,
): Promise<CheckReport> {
  if (!options.save) return report;
  if (!report.execution && (report.outcome !== 'rejected' || loaded.task.terms.suite)) {
    note('Nothing is saved, as no check ran.');
    return report;
  }
  const { saveCheck } = await import('../campaign/save-check.ts');
  return { ...report, run: await saveCheck(workspaceAt(), loaded, report, options.author, startedAt) };
}
