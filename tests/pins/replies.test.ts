// No new run can choose reader 1, so these pins call the readers themselves.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { outlinerOf } from '../../runner/src/checking/outline.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { type ParsedSubmission, readAnswer } from '../../shared/derive/readers.ts';
import type { Files } from '../../shared/formats/common.ts';
import type { Attempt, Policy } from '../../shared/formats/run.ts';
import type { Task } from '../../shared/formats/task.ts';
import { expectAsPinned, ROOT, readJson, released } from './support.ts';

const sandbox = await openSandbox({ sandbox: 'wasm', jobs: 1 });
afterAll(() => sandbox.close());

/** Each recorded reply of a bundle, with the files that it corrects and what was read out of it. */
function repliesOf(bundle: string) {
  const folder = join(ROOT, 'evidence', bundle);
  const hidden = readJson(folder, 'hidden.json');
  const task: Task = { ...readJson(folder, 'task.json'), hidden: hidden.task };
  const { policy, attempts }: { policy: Policy; attempts: Attempt[] } = readJson(folder, 'run.json');
  const filesOf = ({ proposal }: Attempt): Files =>
    Object.fromEntries(
      Object.entries(proposal?.files ?? {}).map(([path, name]) => [path, readFileSync(join(folder, name), 'utf8')]),
    );
  return attempts.flatMap((attempt, place) => {
    const withheld = hidden.exchanges.find((each: { attempt: number }) => each.attempt === attempt.number);
    const { reply, replyFormat } = attempt.exchange ?? withheld.exchange;
    if (reply === null) return [];
    const text: string = replyFormat === 'text' ? reply : JSON.parse(reply).choices[0].message.content;
    const base = attempt.kind === 'correction' ? filesOf(attempts[place - 1] as Attempt) : {};
    return {
      id: `${bundle.slice(0, 12)}-${attempt.number}`,
      policy,
      read: (by: Pick<Policy, 'reader'>) => readAnswer(by, task, { reply: text }, outlinerOf(task, sandbox), base),
      recorded: attempt.proposal ? filesOf(attempt) : `${attempt.outcome}: ${attempt.reason}`,
      isTruncated: attempt.outcome === 'truncated',
    };
  });
}

function toReading(read: ParsedSubmission): Files | string {
  if (read.kind === 'patch') return read.proposal.files;
  return read.kind === 'question' ? 'clarify: asked' : `rejected: ${read.reason}`;
}

const replies = (released('bundles') as string[]).flatMap(repliesOf);
/** A reply that was cut short reaches no reader. */
const whole = replies.filter(({ isTruncated }) => !isTruncated);

test('every released reply gives its recorded proposal or rejection, by the reader of its run', async () => {
  expect(replies).toHaveLength(167);
  for (const { id, policy, read, recorded } of whole) expect.soft(toReading(await read(policy)), id).toEqual(recorded);
});

test('reader 2 keeps its reading of each', async () => {
  const lines: string[] = [];
  for (const { id, read } of whole) {
    const reading = await read({ reader: 2 });
    const digest = createHash('sha256').update(JSON.stringify(reading)).digest('hex').slice(0, 16);
    const kind = reading.kind === 'patch' ? reading.proposal.rule : toReading(reading);
    lines.push(reading.kind === 'rejected' ? `${id} ${kind}` : `${id} ${kind} ${digest}`);
  }
  await expectAsPinned('readings', lines);
});
