import { knownChecks, type Task } from '../../../../shared/formats/task.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import type { ListedTest } from '../../../../shared/present/suite.ts';
import { showUnseen } from '../../../../shared/text.ts';
import type { CheckReport } from '../../checking/report.ts';
import { formatFailure } from './failure.ts';

interface TestCase {
  name: string;
  seconds: number;
  /** JUnit's `failure` is the patch's fault, and its `error` is the instrument's. */
  problem?: { tag: 'failure' | 'error' | 'skipped'; reason: string; text: string };
}

type Verdict = Pick<CheckReport, 'outcome' | 'reason'>;

export function toJunit(task: Task, report: CheckReport): string {
  return toXml(task.id, toCases(task, report));
}

export function toSuiteJunit(name: string, tests: ListedTest[], verdict: Verdict, detail = ''): string {
  return toXml(name, toSuiteCases(tests, verdict, detail));
}

function toXml(suite: string, cases: TestCase[]): string {
  const count = (tag: string): number => cases.filter(({ problem }) => problem?.tag === tag).length;
  const totals = `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}"`;
  const lines = cases.map(({ name, seconds, problem }) => {
    const opening = `    <testcase classname="${xml(suite)}" name="${xml(name)}" time="${seconds.toFixed(3)}"`;
    if (!problem) return `${opening}/>`;
    const { tag, reason, text } = problem;
    return `${opening}><${tag} type="${xml(reason)}" message="${xml(reasonLabel(reason))}">${xml(text)}</${tag}></testcase>`;
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="${xml(suite)}" ${totals}>`,
    ...lines,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** A verdict that no single test explains stands as a case of its own, so that no reader of the file sees a pass. */
function toSuiteCases(tests: ListedTest[], { outcome, reason }: Verdict, detail: string): TestCase[] {
  const cases = tests.map(({ id, status, reason, counts, output = '' }): TestCase => {
    const tag = !counts ? 'skipped' : status === 'failed' ? 'failure' : 'error';
    return { name: id, seconds: 0, ...(status !== 'passed' && { problem: { tag, reason, text: output } }) };
  });
  if (outcome === 'passed' || tests.some(({ status, counts }) => counts && status !== 'passed')) return cases;
  const tag = outcome === 'failed' || outcome === 'rejected' ? 'failure' : 'error';
  return [...cases, { name: '(the suite)', seconds: 0, problem: { tag, reason, text: detail } }];
}

function toCases(task: Task, { execution, outcome, reason, exchange }: CheckReport): TestCase[] {
  return knownChecks(task).map((check, index): TestCase => {
    const result = execution?.results[index];
    if (!result) {
      const tag = outcome === 'rejected' ? 'failure' : 'error';
      return { name: check.id, seconds: 0, problem: { tag, reason, text: `Not run: ${exchange?.detail}` } };
    }
    const testCase = { name: check.id, seconds: (result.observation?.ms ?? 0) / 1000 };
    if (result.status === 'passed') return testCase;
    const tag = result.status === 'failed' ? 'failure' : 'error';
    return { ...testCase, problem: { tag, reason: result.reason, text: formatFailure(task.terms, check, result) } };
  });
}

/** XML 1.0 cannot hold control characters, lone surrogates or the two non-characters, even escaped. */
function xml(text: string): string {
  return showUnseen(text)
    .replace(/[\ud800-\udfff\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
