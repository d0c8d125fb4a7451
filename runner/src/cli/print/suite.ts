import { join } from 'node:path';
import type { Execution } from '../../../../shared/formats/result.ts';
import { knownChecks, type Task } from '../../../../shared/formats/task.ts';
import { countPassed } from '../../../../shared/judge/outcome.ts';
import { analysisToText, toAnalysisJson } from '../../../../shared/present/analysis.ts';
import { OUTCOME_LABELS, SUITE_WITNESS } from '../../../../shared/present/labels.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import {
  describeSuiteVerdict,
  explainSuite,
  listTests,
  suiteChanges,
  suiteFacts,
  suiteFailures,
  suiteLists,
} from '../../../../shared/present/suite.ts';
import { plural } from '../../../../shared/text.ts';
import type { FromCommit } from '../../authoring/from-commit.ts';
import type { CheckReport } from '../../checking/report.ts';
import { formatFailure } from './failure.ts';
import { formatList, indent } from './lists.ts';

const SHOWN = { failures: 20, outputs: 5, outputLines: 25 };

/** The verdict comes first, then what changed, then the failures. Passing tests are one count. */
export function toSuiteText(task: Task, report: CheckReport): string {
  const { start, execution, outcome, reason, exchange, proposal } = report;
  if (!execution) return `${OUTCOME_LABELS[outcome]} (${reasonLabel(reason)}): ${exchange?.detail}\nNo test ran.`;
  const { fixed, regressed } = suiteChanges(task, start, execution);
  const { dependencies } = execution.suite ?? {};
  const hasResults = execution.results.length > 0 && reason !== 'tampered' && proposal?.change?.patch;
  const lists = [
    ...(hasResults ? [formatList(['Fixed', fixed]), formatList(['Regressed', regressed])] : []),
    ...suiteLists(task, start, execution)
      .filter(([label]) => label !== 'Fixed' && label !== 'Regressed')
      .map(formatList),
    ...(dependencies?.installed === false && execution.runtime.sandbox !== 'host'
      ? ['  --install-from-patch installs them.']
      : []),
  ];
  const isCached = start?.suite?.tries?.some(({ cached }) => cached);
  const facts = [
    ...suiteFacts(task, execution, proposal).filter(([label]) => label !== 'Witness' || task.terms.outline.length > 0),
    ...(isCached ? [['Starting results', 'cached; --no-cache runs them again']] : []),
  ];
  const sections = [
    [describeSuiteVerdict(execution, report), explainSuite(task, start, execution)].filter(Boolean).join('\n'),
    execution.suite?.analysis && analysisToText(execution.suite.analysis),
    lists.join('\n'),
    formatFailures(task, start, execution),
    facts.map(([label, text]) => `${label}: ${text}`).join('\n'),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function formatFailures(task: Task, start: Execution | null, execution: Execution): string {
  const calls = knownChecks(task).flatMap((check, index) => {
    const result = execution.results[index];
    if (!result || result.status === 'passed') return [];
    return `${result.status.toUpperCase()}  ${result.id}: ${reasonLabel(result.reason)}\n${formatFailure(task.terms, check, result)}`;
  });
  const failures = suiteFailures(task, start, execution);
  const said = new Set<string>();
  const tests = failures.slice(0, SHOWN.failures).map(({ id, status, reason, output }) => {
    const isNew = output && said.size < SHOWN.outputs && !said.has(output) && said.add(output);
    const lines = isNew ? `\n${indent(output.trimEnd().split('\n').slice(-SHOWN.outputLines).join('\n'))}` : '';
    return `${status.toUpperCase()}  ${id}: ${reasonLabel(reason)}${lines}`;
  });
  const more =
    failures.length > SHOWN.failures ? [`And ${failures.length - SHOWN.failures} more; --json lists all.`] : [];
  return [...calls, ...tests, ...more].join('\n');
}

export function toSuiteJson(task: Task, report: CheckReport): object {
  const { start, execution, outcome, reason, exchange, proposal, run } = report;
  const { findings, setAside = [], dependencies, trees } = execution?.suite ?? {};
  const { weakened = [], flaky = [], alreadyFailing = [], removed = [] } = findings ?? {};
  const { project, suite } = task.terms;
  return {
    ...{ task: task.id, run, contract: task.contract, outcome, reason },
    detail: execution ? explainSuite(task, start, execution) : exchange?.detail,
    ...{ passed: countPassed(execution), total: execution?.results.length ?? 0 },
    ...suiteChanges(task, start, execution),
    ...toAnalysisJson(execution?.suite?.analysis),
    ...{ weakened, flaky, alreadyFailing, removed, setAside, dependencies },
    ...{ repository: task.repository, base: project?.commit, command: suite?.command },
    ...{
      fuzz: proposal?.change?.fuzz,
      witness: SUITE_WITNESS,
      trees,
    },
    cached: start?.suite?.tries?.some(({ cached }) => cached) ?? false,
    runtime: execution?.runtime ?? null,
    checks: listTests(task, start, execution),
  };
}

/** What `init --commit` made, and how its starting code fares. */
export function describeFromCommit(
  folder: string,
  { start, tests, code }: FromCommit,
  task: Task,
  report: CheckReport,
): string {
  const failing = report.execution?.results.filter(({ status }) => status !== 'passed').map(({ id }) => id) ?? [];
  const trial =
    report.outcome === 'failed'
      ? [
          `${plural(report.execution?.results.length ?? 0, 'test')} must pass.`,
          formatList(['The starting code fails', failing]),
        ]
      : [
          report.outcome === 'passed'
            ? 'The starting code passes every test, so the task cannot tell a repair from none. Add a test to tests.patch.'
            : toSuiteText(task, report),
        ];
  return [
    `Wrote ${join(folder, 'task.toml')}, which starts from ${start.slice(0, 12)}.`,
    formatList(['Hidden in tests.patch', tests]),
    formatList(['In reference.patch', code]),
    ...trial,
    'It is private, so its runs are counted and never published. To publish them, remove `private` from task.toml.',
    `Next: describe the fault in task.toml, then run \`patchdesk validate ${folder}\`.`,
  ].join('\n');
}
