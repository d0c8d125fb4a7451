import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { toFeedback } from '../../../shared/derive/prompt-2/feedback.ts';
import { firstMessages } from '../../../shared/derive/prompt-2/prompt.ts';
import { formatReplacement } from '../../../shared/derive/reader-2/replace.ts';
import { RIGHT, useCampaigns, WRONG } from '../../support/campaign.ts';
import { readRecords, signAndVerify } from '../../support/records.ts';
import { sampleTask } from '../../support/sample-runs.ts';
import { sumSource, sumTasks } from '../../support/sum-tasks.ts';

const setUp = useCampaigns();
const padding = (count: number) =>
  Array.from({ length: count }, (_, n) => `\n\ndef times_${n}(x):\n    return x * ${n}\n`).join('');
/** Its one file is 47 KB. */
const LARGE = {
  ...sumTasks(1),
  'tasks/sum-0/start/sums.py': sumSource('return a - b') + padding(1200),
  'tasks/sum-0/reference/sums.py': sumSource('return a + b') + padding(1200),
};
const edit = (from: string, to: string) =>
  `FILE: sums.py\n\`\`\`\n${formatReplacement(`    return a ${from} b`, `    return a ${to} b`)}\`\`\``;

describe('prompt 2', () => {
  test('keeps every word, shows what the examples do, and is derived again, sealed or not', async () => {
    const { ask, server, workspace, publishAndVerify } = await setUp(({ index }) => [WRONG, RIGHT][index] ?? '');
    await ask();
    const text = server.heard[1]?.body.messages.map(({ role, content }) => `[${role}]\n${content}\n`).join('\n');
    await expect(text).toMatchFileSnapshot('../../fixtures/prompt-2/whole-file.txt');
    expect(server.heard[0]?.text).toContain('Expected: 4\\nObserved: 0\\n');
    expect(server.heard.map((each) => each.text).join()).not.toMatch(/add\(10|13|add\(-1|large|negative/);
    expect((await publishAndVerify()).derived.request).toMatchObject({ answer: 'yes' });

    const records = await readRecords(workspace.evidence);
    const sealed = await signAndVerify(records, { seal: true });
    expect(sealed.problems).toEqual([]);
    const [run] = records.runs;
    (run.start.results[0].observation.end as { value: string }).value = '1';
    const forged = await signAndVerify(records, { seal: true });
    expect(forged.derived.request).toMatchObject({ answer: 'no' });
  });

  test('asks for edits to a large file, and a correction edits the file as it then stands', async () => {
    const replies = [edit('-', '*'), edit('*', '+')];
    const { ask, server, publishAndVerify } = await setUp(({ index }) => replies[index] ?? '', LARGE);
    const { runs } = await ask();
    expect(runs[0]?.attempts).toMatchObject([{ outcome: 'failed' }, { outcome: 'passed' }]);
    const texts = server.heard.map(({ body }) => body.messages.map(({ content }) => content).join());
    const shortened = texts.map((text) => `${text.replace(padding(1200), '…\n')}\n`).join('\n[correction]\n');
    await expect(shortened).toMatchFileSnapshot('../../fixtures/prompt-2/edits.txt');
    expect((await publishAndVerify()).derived.request).toMatchObject({ answer: 'yes' });
  });

  test('a resumed campaign keeps prompt 1', async () => {
    const { ask, resume, server } = await setUp(() => RIGHT, 2);
    await ask({ prompt: '1', maxCalls: 1 });
    await resume({ maxCalls: 2 });
    expect(server.heard.map(({ text }) => text.includes('Repair this Python code.'))).toEqual([true, true]);
  });

  test('shows the read-only files that the code names, outlines a large one, and lists the rest', async () => {
    const unrelated = Array.from({ length: 50 }, (_, n) => [`tools/tool_${n}.py`, padding(100)]);
    const files = {
      'sums.py': `import rates, tables\n${sumSource('return a - b')}`,
      'rates.py': `RATE = 2\n${padding(110)}`,
      'tables/__init__.py': `SIZE = 1\n${padding(500)}`,
      ...Object.fromEntries(unrelated),
    };
    const [{ content }] = firstMessages((await sampleTask({ files })).terms, null);
    expect(content).toContain('rates.py, which cannot be changed:\n```python\nRATE = 2');
    expect(content).toContain(
      'An outline of tables/__init__.py, which cannot be changed:\n```python\ndef times_0(x):\ndef',
    );
    expect(content).toMatch(/not shown: .*tools\/tool_49\.py/);
    expect(content.length).toBeLessThan(20_000);
  });

  test("names the tests that a repair broke, and nothing of the hidden tests' names or parameters", () => {
    const testsPatch = [
      '--- a/tests/test_a.py\n+++ b/tests/test_a.py\n@@ -1 +1,3 @@\n def test_old(): pass\n+def test_secret(): pass',
      '--- /dev/null\n+++ b/tests/test_new.py\n@@ -0,0 +1 @@\n+from base import *\n',
    ].join('\n');
    const ids = ['test_a.py::test_old[918273645]', 'test_a.py::test_secret', 'test_new.py::test_inherited'];
    const execution = { results: [], suite: { findings: { regressed: ids.map((id) => `tests/${id}`) } } } as never;
    const task = { terms: { examples: [], outline: [] }, hidden: { checks: [], suite: { testsPatch } } } as never;
    expect(toFeedback(task, execution, 'exceptions')).toMatch(/: 3\. Among them:\n- tests\/test_a.py::test_old$/);
    expect(toFeedback(task, execution, 'counts')).toMatch(/fail with it: 3\.$/);
  });
});

describe('a call that would be wasted is not made', () => {
  test.each([
    [{ prompt: '1' }, /whole of sums.py takes at least \d+ tokens, and the allowance is 4096.\n.*--prompt 2.*--agent/],
    [{ maxOutputTokens: 4 }, /one edit takes at least \d+ tokens, and the allowance is 4.\n.*--agent/],
    [{ contextTokens: 8192 }, /context is 8192, as --context-tokens states.\n.*--agent/],
  ])('%o', async (flags, message) => {
    const { ask, server, folder } = await setUp(() => RIGHT, LARGE);
    await expect(ask(flags)).rejects.toThrow(message);
    expect([server.lines, readdirSync(folder)]).toEqual([[], ['tasks']]);
  });

  test.each([{ context_length: 8192 }, { max_model_len: 8192 }, { meta: { n_ctx: 8192, n_ctx_train: 131072 } }])(
    'beyond a context that is listed as %o',
    async (listed) => {
      const { ask, server } = await setUp(() => edit('-', '+'), LARGE);
      server.models = {
        body: {
          data: [
            { id: 'other', context_length: 1e6 },
            { id: 'test-model', ...listed },
          ],
        },
      };
      await expect(ask()).rejects.toThrow(/^sum-0: .* context is 8192, as its server lists.\n.*--agent/);
      expect(server.heard).toEqual([]);
      expect((await ask({ contextTokens: 65536 })).runs).toMatchObject([{ outcome: 'passed' }]);
    },
  );
});
