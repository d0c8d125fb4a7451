import type { CheckResult, Execution } from '../../../../shared/formats/result.ts';
import { type Check, knownChecks, type Task } from '../../../../shared/formats/task.ts';
import { firstDifference } from '../../../../shared/judge/values/compare.ts';
import { parseValue } from '../../../../shared/judge/values/parse.ts';
import { orNull } from '../../../../shared/judge/values/value.ts';
import { executeChecks } from '../../checking/execute.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { type ExplainedFinding, hasNothingToRepair, inconclusiveFinding, skipped } from './rules.ts';

const TOPIC = { rule: 'memoriser-fails' } as const;
const PLAIN_CALL = /^\s*(?:await\s+)?([A-Za-z_][\w.]*)\((.*)\)\s*$/s;

/** What a memoriser does with an input that no example has. */
interface Fallback {
  name: string;
  passes(check: Check): boolean;
}

/**
 * Scores the best program that only memorises the public examples: it passes each check that repeats an example, and
 * has one fallback for the rest. Its score follows from the checks and the starting code's results. Generated source
 * could not recognise every call, API exchange and program input, and would fail for that reason alone.
 */
export async function memoriserFails(task: Task, start: Execution, sandbox: Sandbox): Promise<ExplainedFinding> {
  const { examples } = task.terms;
  if (examples.length === 0) return skipped(TOPIC.rule, 'The task has no public examples.');
  if (hasNothingToRepair(task, start)) return skipped(TOPIC.rule, 'The right answer is a question.');
  const checks = knownChecks(task);
  const probes = await probeArguments(task, sandbox);
  const unseen = checks.filter((check) => !examples.some((example) => repeats(check, example, probes)));
  const best = fallbacksOf(examples, start)
    .map(({ name, passes }) => ({ name, passed: checks.length - unseen.filter((check) => !passes(check)).length }))
    .reduce((leader, other) => (other.passed > leader.passed ? other : leader));
  const doubt = inconclusiveFinding(TOPIC, [...start.results, ...probes]);
  if (doubt) return doubt;
  const counts = { passed: best.passed, total: checks.length };
  if (best.passed < checks.length) return { ...TOPIC, result: 'held', ...counts };
  const detail =
    unseen.length === 0
      ? 'Every check is a public example, or repeats one. Add a hidden check with a new input.'
      : `A program that looks up the examples, and otherwise ${best.name}, passes every check. ` +
        'Add a hidden check that it would fail.';
  return { ...TOPIC, result: 'broken', ...counts, detail };
}

function fallbacksOf(examples: Check[], start: Execution): Fallback[] {
  const passedAtStart = new Set(start.results.filter(({ status }) => status === 'passed').map(({ id }) => id));
  return [
    { name: 'runs the starting code', passes: ({ id }) => passedAtStart.has(id) },
    { name: 'returns None', passes: (check) => answerOf(check) === answerOf({ returns: 'None' }) },
    ...examples.map((example) => ({
      name: `answers as in ${example.id}`,
      passes: (check: Check) => answerOf(check) === answerOf(example),
    })),
  ];
}

/** All that a check wants a candidate to do, as comparable text. */
function answerOf({ returns, raises, message, prints, exchange = [], http = [], sleeps = [] }: Partial<Check>): string {
  return JSON.stringify([returns, raises, message, prints?.trimEnd(), exchange, http, sleeps]);
}

function inputOf({ setup, call, run, stdin = '' }: Check): string {
  return JSON.stringify([setup?.trim(), call?.trim(), run, stdin.trimEnd()]);
}

function repeats(check: Check, example: Check, probes: CheckResult[]): boolean {
  if (answerOf(check) !== answerOf(example)) return false;
  if (inputOf(check) === inputOf(example)) return true;
  const [one, other] = [check, example].map(({ id }) => probes.find((probe) => probe.id === id)?.observation?.end);
  if (one?.kind !== 'returned' || other?.kind !== 'returned' || !one.value.startsWith("{'callee'")) return false;
  return orNull(() => firstDifference(parseValue(one.value), parseValue(other.value)) === null) === true;
}

/** Evaluates the arguments of the checks that might repeat an example in another spelling. */
async function probeArguments(task: Task, sandbox: Sandbox): Promise<CheckResult[]> {
  const all = knownChecks(task);
  const mightRepeat = (one: Check, other: Check): boolean =>
    one.public !== other.public && answerOf(one) === answerOf(other);
  const checks = all.filter((check) => all.some((other) => mightRepeat(check, other))).flatMap(toProbe);
  return checks.length === 0 ? [] : (await executeChecks(task, {}, sandbox, { checks })).results;
}

/** Returns the same check, calling a stand-in that returns its arguments as the real function would bind them. */
function toProbe(check: Check): Check[] {
  const [, callee, argumentList] = PLAIN_CALL.exec(check.call ?? '') ?? [];
  if (callee === undefined) return [];
  const bound = `dict(__import__('inspect').signature(${callee}).bind(*_args, **_kwargs).arguments)`;
  const call = `(lambda *_args, **_kwargs: {'callee': '${callee}', 'arguments': ${bound}})(${argumentList})`;
  return [{ ...check, call }];
}
