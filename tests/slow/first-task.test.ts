import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { hasDocker } from '../support/docker.ts';
import { fenced, startModelServer } from '../support/model-server.ts';

const tutorial = readFileSync(join(REPOSITORY, 'docs/first-task.md'), 'utf8');
const [mainPart = '', withoutModel = ''] = tutorial.split('## Without a model');

function blocks(text: string, language: string) {
  return [...text.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map(([, block = '']) => block);
}

function commands(text: string) {
  return blocks(text, 'sh').flatMap((block) => block.trim().split('\n'));
}

function copyOfExample() {
  const folder = scratch();
  cpSync(join(REPOSITORY, 'examples/shop-client'), folder, { recursive: true });
  return folder;
}

function applied(folder: string, patch: string) {
  execFileSync('git', ['-c', 'core.autocrlf=false', 'apply', patch], { cwd: folder });
  return readFileSync(join(folder, 'shop.py'), 'utf8');
}

function editAsTold(file: string) {
  const [head = '', tail = ''] = blocks(mainPart, 'toml');
  const text = readFileSync(file, 'utf8').replace(/^title = .*\nrequest = .*\n/m, () => head);
  writeFileSync(file, text.slice(0, text.indexOf('[requirements]')) + tail);
}

it('takes five commands', () => {
  expect(commands(mainPart).map((line) => line.split(' ')[1])).toEqual(['image', 'init', 'check', 'run', 'export']);
});

it.skipIf(!hasDocker)("leads from the faulty client to a checked patch, by the page's own commands", async () => {
  const cwd = copyOfExample();
  const repaired = applied(copyOfExample(), 'repair.patch');
  const model = await startModelServer(() => fenced(repaired));
  onTestFinished(() => model.close());
  // Only the server's address and the image's name differ from the page: the reader's own image must stay.
  const tag = `patchdesk-test-tutorial:${randomUUID()}`;
  const run = (line = '') => {
    const own = line.replace('shop-client:1', tag).replace('http://127.0.0.1:8080/v1', model.url);
    return patchdesk(own.split(' ').slice(1), { cwd });
  };
  const [image, init, check, ask, take] = commands(mainPart);

  expect(await run(image)).toMatchObject({ code: 0 });
  onTestFinished(async () => void (await (await connect()).getImage(tag).remove()));
  expect(await run(init)).toMatchObject({ code: 0 });
  editAsTold(join(cwd, 'orders/task.toml'));

  const before = await run(check);
  expect(before).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/two-pages.*page=2.*waits-as-asked.*sleeps \[1\]/s),
  });
  expect(await run(ask)).toMatchObject({ code: 0 });
  expect(model.heard.map(({ text }) => [text.includes('1999'), text.includes('[30]')])).toEqual([[true, false]]);
  expect(await run(take)).toMatchObject({ code: 0, stderr: expect.stringContaining('All listed checks passed') });

  const byHand = await run(commands(withoutModel)[0]);
  expect(byHand).toMatchObject({ code: 0, stdout: expect.stringMatching(/Fixed.*two-pages.*waits-as-asked/is) });
  expect(applied(cwd, 'fix.patch')).toBe(repaired);
});
