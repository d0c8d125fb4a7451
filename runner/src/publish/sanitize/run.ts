import { mapAnalysis } from '../../../../shared/evidence/change/said.ts';
import type { AgentPolicy } from '../../../../shared/formats/agent.ts';
import type { Observation } from '../../../../shared/formats/observation.ts';
import type { Execution } from '../../../../shared/formats/result.ts';
import type { Run, Transcript } from '../../../../shared/formats/run.ts';
import type { SuiteTry } from '../../../../shared/formats/suite.ts';
import { type Check, knownChecks } from '../../../../shared/formats/task.ts';
import type { Scanner } from './scanner.ts';
import { settingsOf } from './settings.ts';

export interface Sanitized {
  run: Run;
  /** Why the run's files must not be published. It names the place, and not the secret. */
  hold: string | null;
}

type Redact = <T>(value: T) => T;

/**
 * Redacts the words around a run. The task, the proposals and all that a verdict is computed from are never altered,
 * so every verdict still follows; a secret in one of those holds the run back instead.
 */
export function sanitizeRun(run: Run, usual: Scanner): Sanitized {
  const scanner = usual.knowing(settingsOf([run.task.terms, run.policy, run.attempts.map(({ proposal }) => proposal)]));
  const checks = new Map(knownChecks(run.task).map((check) => [check.id, check]));
  const fixed = [...fixedTexts(run, checks)];
  const allFixed = fixed.map(([, text]) => text).join('\n');
  const isFixture = (value: string): boolean => allFixed.includes(value);
  const redact: Redact = (value) => scanner.redactAll(value, isFixture);
  const redactExecution = (execution: Execution | null): Execution | null =>
    execution && {
      ...execution,
      runtime: scanner.redactAll(execution.runtime),
      ...(execution.suite && {
        suite: {
          ...execution.suite,
          tries: execution.suite.tries?.map((each) => redactTry(each, redact)),
          ...(execution.suite.analysis && { analysis: mapAnalysis(execution.suite.analysis, (text) => redact(text)) }),
        },
      }),
      results: execution.results.map((result) =>
        result.observation
          ? { ...result, observation: redactObservation(result.observation, checks.get(result.id), redact) }
          : result,
      ),
    };
  // An agent sees only its container, so there /root is no home of this machine. Codex names its tasks so.
  const isAgentsOwn = (value: string): boolean => isFixture(value) || value === '/root';
  const redactExchange = ({ trajectory, ...words }: Transcript): Transcript => ({
    ...redact(words),
    ...(trajectory && { trajectory: scanner.redactAll(trajectory, isAgentsOwn) }),
  });
  const sanitized: Run = {
    ...run,
    ...scanner.redactAll({ model: run.model, provider: run.provider }),
    ...(run.policy.agent && { policy: { ...run.policy, agent: redactAgent(run.policy.agent, usual) } }),
    start: redactExecution(run.start),
    attempts: run.attempts.map((attempt) => ({
      ...attempt,
      calls: redact(attempt.calls),
      exchange: attempt.exchange && redactExchange(attempt.exchange),
      ...(attempt.agent && { agent: scanner.redactAll(attempt.agent) }),
      execution: redactExecution(attempt.execution),
    })),
  };
  return { run: sanitized, hold: scanner.findCertain(allFixed, '') && findPlace(fixed, scanner) };
}

/** A run and its plan must agree on this, so nothing of the task has a say in it. */
export function redactAgent(agent: AgentPolicy, scanner: Scanner): AgentPolicy {
  return scanner.knowing([agent.command]).redactAll(agent);
}

export function findPlace(fixed: [string, string][], scanner: Scanner): string | null {
  for (const [place, text] of fixed) {
    const found = scanner.findCertain(text, place);
    if (found) return `Redacting ${found} would alter source code or a compared value.`;
  }
  return null;
}

/** No verdict is read from what a test printed. */
function redactTry(each: SuiteTry, redact: Redact): SuiteTry {
  const { end, outside, problem, log, outputs } = each;
  const said = outputs.map(({ id, text }) => ({ id, text: redact(text) }));
  return { ...each, ...redact({ end, outside, problem, log }), outputs: said };
}

function redactObservation(observation: Observation, check: Check | undefined, redact: Redact): Observation {
  const { end, stdout, stderr, worker } = observation;
  const redacted = { ...observation, ...redact({ stderr, worker }) };
  if (check?.prints === undefined) redacted.stdout = redact(stdout);
  if (end.kind === 'fault') redacted.end = redact(end);
  if (end.kind === 'raised' && check?.message === undefined) redacted.end = { ...end, message: redact(end.message) };
  return redacted;
}

/** Each text that cannot be redacted, after the name of its place. */
function* fixedTexts({ task, start, attempts }: Run, checks: Map<string, Check>): Generator<[string, string]> {
  const { files, binary = {}, examples: _examples, ...terms } = task.terms;
  for (const [path, text] of Object.entries(files)) yield [`the task's file ${path}`, text];
  for (const [path, text] of Object.entries(binary)) {
    yield [
      `the task's file ${path}`,
      `${path} ${Buffer.from(text, 'base64').toString('latin1').replaceAll('\0', ' ')}`,
    ];
  }
  for (const check of checks.values()) yield [`check ${check.id}`, stringsOf(check)];
  for (const [field, value] of Object.entries({ id: task.id, tags: task.tags, paths: Object.keys(files), ...terms })) {
    yield [`the task's ${field}`, stringsOf(value)];
  }
  if (task.terms.suite)
    yield ["the task's repository or hidden tests", stringsOf([task.repository, task.hidden?.suite])];
  for (const { number, proposal } of attempts) {
    if (proposal?.change) yield [`the patch of attempt ${number}`, stringsOf(proposal.change)];
    for (const [path, text] of Object.entries(proposal?.files ?? {})) yield [`${path} of attempt ${number}`, text];
  }
  for (const [number, execution] of [start, ...attempts.map((attempt) => attempt.execution)].entries()) {
    for (const { files } of execution?.suite?.tries ?? []) yield ['the names of the tests', stringsOf(files)];
    if (execution?.suite?.analysis) yield ['the edits of the analysis', stringsOf(execution.suite.analysis.tries)];
    for (const { id, observation } of execution?.results ?? []) {
      const place = `what check ${id} observed of ${number ? `attempt ${number}` : 'the starting code'}`;
      if (observation) yield [place, stringsOf(comparedParts(observation, checks.get(id)))];
    }
  }
}

function comparedParts({ end, stdout, calls, requests, watched }: Observation, check: Check | undefined): unknown[] {
  const parts: unknown[] = [calls, requests, watched, check?.prints === undefined ? null : stdout];
  if (end.kind === 'returned') parts.push(end.value);
  if (end.kind === 'raised') parts.push(end.types, end.file, check?.message === undefined ? null : end.message);
  return parts;
}

export function stringsOf(value: unknown): string {
  if (typeof value === 'string') return value;
  return typeof value === 'object' && value !== null ? Object.values(value).map(stringsOf).join(' ') : '';
}
