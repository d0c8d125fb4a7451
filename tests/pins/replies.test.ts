import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { completion, modelServer, ROOT, readJson, released, workspace } from './support.ts';

interface Attempt {
  number: number;
  kind: string;
  outcome: string;
  reason: string;
  exchange?: { reply: string | null; replyFormat: string };
  proposal: { files: Record<string, string> } | null;
}

/** Each recorded answer with its correction, if any, and a task that reads replies as the recorded one did. */
function conversationsOf(bundle: string) {
  const folder = join(ROOT, 'evidence', bundle);
  const { terms } = readJson(folder, 'task.json');
  const hidden = readJson(folder, 'hidden.json');
  const words = [...terms.examples, ...hidden.task.checks].flatMap(({ setup, call, exchange = [] }) => [
    setup,
    call,
    ...exchange.map((step: { raises?: string }) => step.raises),
  ]);
  // Reading looks at the words of the checks. As comments they still count, and cost no time.
  const setup = [terms.setup, ...words].join('\n').replace(/^/gm, '# ');
  const task = { editable: terms.editable, function: terms.function, setup };
  const attempts = (readJson(folder, 'run.json').attempts as Attempt[]).flatMap((attempt) => {
    const withheld = hidden.exchanges.find((each: { attempt: number }) => each.attempt === attempt.number);
    const { reply, replyFormat } = attempt.exchange ?? withheld.exchange;
    if (reply === null) return [];
    const changed = Object.entries(attempt.proposal?.files ?? {});
    const files = Object.fromEntries(changed.map(([path, name]) => [path, readFileSync(join(folder, name), 'utf8')]));
    const shown = (terms.editable as string[]).filter((path) => path in files || changed.length === 0);
    const reading = attempt.proposal
      ? shown.map((path) => [path, (files[path] ?? terms.files[path]).replace(/\n$/, '')])
      : `${attempt.outcome}: ${attempt.reason}`;
    return { ...attempt, body: replyFormat === 'text' ? completion(reply) : reply, reading };
  });
  return attempts
    .filter(({ kind }) => kind === 'answer')
    .map((answer) => ({
      id: `${bundle.slice(0, 12)}-${answer.number}`,
      task,
      files: terms.files as Record<string, string>,
      turns: [answer, ...attempts.filter(({ kind }) => kind === 'correction')],
    }));
}

/** A correction's request quotes the files that were read out of the reply before it. */
function quotedFiles(content: string, soleFile: string) {
  const blocks = content.matchAll(/^(?:FILE: (.+)\n)?(`{3,})\w*\n([\s\S]*?)\n\2$/gm);
  return [...blocks].map(([, path = soleFile, , text]) => [path, text]);
}

test('every released reply gives its recorded proposal or rejection', async () => {
  const conversations = (released('bundles') as string[]).flatMap(conversationsOf);
  const { runJson, write } = workspace();
  for (const { id, task, files } of conversations) {
    const checks = [{ id: 'never', call: '0', returns: '1' }];
    write(`tasks/${id}/task.toml`, stringify({ title: `Case ${id}`, request: 'Repair it.', ...task, checks }));
    for (const [path, text] of Object.entries(files)) write(`tasks/${id}/start/${path}`, text);
  }
  const server = await modelServer(
    ({ title, turn }) =>
      conversations.find(({ id }) => id === title)?.turns[turn]?.body ?? completion('CLARIFY: More?'),
  );
  const { runs } = await runJson(['run', 'tasks', ...server.flags, '--corrections', '2']);

  for (const { id, task, turns } of conversations) {
    const { attempts } = runs.find((run: { task: string }) => run.task === id);
    const readings = turns.map((_, turn) => {
      const quoted = server.bodiesOf(id)[turn + 1]?.messages.findLast(({ role }) => role === 'assistant');
      if (quoted) return quotedFiles(quoted.content, task.editable[0]);
      return `${attempts[turn]?.outcome}: ${attempts[turn]?.reason}`;
    });
    expect.soft(readings, id).toEqual(turns.map(({ reading }) => reading));
  }
  expect(conversations.flatMap(({ turns }) => turns)).toHaveLength(167);
});
