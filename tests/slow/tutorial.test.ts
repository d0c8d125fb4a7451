import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { shippedTasks } from '../../runner/src/tasks/resolve.ts';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { fenced, startModelServer } from '../support/model-server.ts';

const tutorial = readFileSync(join(REPOSITORY, 'docs/tutorial.md'), 'utf8');
const commands = [...tutorial.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block = '']) => block.split('\n'));

it("leads from an empty folder to a verified comparison, by the tutorial's own commands", async () => {
  const easy = (await shippedTasks()).filter(({ task }) => task.tags.includes('easy'));
  // The first model knows the first six repairs, and the second one more.
  const model = await startModelServer(({ body, text }) => {
    const known = easy.slice(0, body.model === 'my-model' ? 6 : 7);
    const files = known.find(({ task }) => text.includes(JSON.stringify(task.terms.title).slice(1, -1)))?.reference;
    const blocks = Object.entries(files ?? {}).map(([path, code]) => `FILE: ${path}\n${fenced(code)}`);
    return blocks.join('\n') || 'I cannot say.';
  });
  onTestFinished(() => model.close());
  const cwd = scratch();
  let printed = '';
  for (const line of commands.filter((each) => !each.includes(' serve '))) {
    const args = line.replace('http://127.0.0.1:8080/v1', model.url).split(' ').slice(1);
    const { code, stdout, stderr } = await patchdesk(args, { cwd });
    expect(code, `${line}\n${stderr}`).toBe(0);
    printed += stdout;
  }
  const figures = ['6 of 10 (60.0%)  31.3% to 83.2%', '10     6            0        1        3', 'not distinguishable'];
  for (const text of figures) expect([tutorial.includes(text), printed.includes(text)], text).toEqual([true, true]);
  expect(printed).toContain('20 runs (20 published)');
});
