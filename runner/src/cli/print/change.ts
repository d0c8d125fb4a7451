import { countOf } from '../../../../shared/collections.ts';
import { markdownBlock, markdownText } from '../../../../shared/escape.ts';
import type { Change } from '../../../../shared/formats/change.ts';
import { noLists } from '../../../../shared/judge/gate/verdict.ts';
import { analysisToText, toAnalysisJson } from '../../../../shared/present/analysis.ts';
import { explainChange, nextStep } from '../../../../shared/present/change/advice.ts';
import { changeFacts, changeLists, describeFailure, witnessOf } from '../../../../shared/present/change/facts.ts';
import { headlineOf, outcomeLabel } from '../../../../shared/present/change/headline.ts';
import { changeToMarkdown } from '../../../../shared/present/change/markdown.ts';
import { failuresOf, listChangeTests, questionedEdits } from '../../../../shared/present/change/tests.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { excerpt } from '../../../../shared/text.ts';
import type { GateResult } from '../../gate/gate.ts';
import { toSuiteJunit } from './junit.ts';
import { formatList, indent } from './lists.ts';

const SHOWN = { failures: 20, outputs: 5, outputLines: 25, edits: 6000 };

function withoutTests(result: GateResult): string {
  return `${outcomeLabel(result)} (${reasonLabel(result.reason)}): no test ran.`;
}

/** The verdict comes first and the step that settles it last. Passing tests are one count. */
export function toChangeText(result: GateResult, hasHeadline = false): string {
  const { change } = result;
  if (!change) return `${withoutTests(result)}\n${result.detail}`;
  const [edits, step] = [questionedEdits(change), nextStep(change)];
  const sections = [
    [!hasHeadline && headlineOf(change), explainChange(change)].filter(Boolean).join('\n'),
    formatFailures(change),
    change.analysis && analysisToText(change.analysis),
    edits && `The edits to the tests:\n${indent(excerpt(edits, SHOWN.edits))}`,
    changeLists(change).map(formatList).join('\n'),
    changeFacts(change)
      .map(([label, text]) => `${label}: ${text}`)
      .join('\n'),
    step && `Next: ${step}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

export function formatFailures(change: Change): string {
  const failures = failuresOf(change);
  const said = new Set<string>();
  const lines = failures.slice(0, SHOWN.failures).map((failure) => {
    const { output, status, reason } = failure;
    const isNew = output && said.size < SHOWN.outputs && !said.has(output) && said.add(output);
    const text = isNew ? `\n${indent(output.trimEnd().split('\n').slice(-SHOWN.outputLines).join('\n'))}` : '';
    return `${reason === 'expectation-changed' ? 'CHANGED' : status.toUpperCase()}  ${describeFailure(failure)}${text}`;
  });
  if (failures.length > SHOWN.failures) lines.push(`And ${failures.length - SHOWN.failures} more; --json lists all.`);
  return lines.join('\n');
}

export function toChangeMarkdown(result: GateResult): string {
  if (result.change) return changeToMarkdown(result.change);
  const blocks = [`## ${markdownText(result.terms.title)}`, `**${markdownText(withoutTests(result))}**`];
  return `${[...blocks, markdownBlock(result.detail, 'text')].join('\n\n')}\n`;
}

export function toChangeJunit(name: string, result: GateResult): string {
  const { change } = result;
  return toSuiteJunit(
    name,
    change ? listChangeTests(change) : [],
    result,
    change ? explainChange(change) : result.detail,
  );
}

/** `run` is the id under which the change was saved. */
export function toChangeJson(result: GateResult, run?: string): object {
  const { outcome, reason, change } = result;
  const { repository, base, head, suite, choices } = change ?? result.terms;
  return {
    run,
    outcome,
    reason,
    headline: change ? headlineOf(change) : withoutTests(result),
    detail: change ? explainChange(change) : result.detail,
    next: (change && nextStep(change)) ?? undefined,
    passed: countOf(change?.checks ?? [], ({ status }) => status === 'passed'),
    total: change?.checks.length ?? 0,
    ...(change?.findings ?? noLists()),
    ...toAnalysisJson(change?.analysis),
    setAside: change?.testPaths ?? [],
    dependencies: change?.dependencies,
    edit: (change && questionedEdits(change)) || undefined,
    repository,
    base,
    head: head ?? undefined,
    command: suite.command,
    acceptedTestChanges: choices.acceptTestChanges,
    witness: change ? witnessOf(change) : undefined,
    trees: change?.trees,
    cached: change?.tries.some(({ cached }) => cached) ?? false,
    runtime: change?.runtime ?? null,
    checks: change ? listChangeTests(change) : [],
  };
}
