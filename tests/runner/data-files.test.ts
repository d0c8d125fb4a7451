import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSource } from '../../runner/src/checking/candidate.ts';
import { checkCandidate } from '../../runner/src/checking/check.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { promptOf } from '../../shared/derive/request.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { scratch } from '../support/cli.ts';
import { onEachSandbox } from '../support/sandboxes.ts';
import { TOY_TOML, toyFolder, toyTask } from '../support/toy-task.ts';

const EXPORT = '\ufeffid,name\r\n7,Zoë\r\n';
const FIXTURES = {
  'export.csv': Buffer.from(EXPORT),
  'unicode.txt': Buffer.from(EXPORT, 'utf16le'),
  'old/latin.csv': Buffer.from('Zoë\r', 'latin1'),
  'all.bin': Buffer.from([...Array(256).keys()]),
};
const START = "import csv\ndef first(): return next(csv.DictReader(open('export.csv', encoding='utf-8')))['id']\n";
const TOML = `title = "A"\nrequest = "B"\neditable = ["orders.py"]\nsetup = "from orders import *"
[[checks]]\nid = "first"\ncall = "first()"\nreturns = "'7'"
${Object.entries(FIXTURES)
  .map(
    ([path, bytes]) =>
      `[[checks]]\nid = "${path}"\ncall = "open('${path}', 'rb').read().hex()"\nreturns = "'${bytes.toString('hex')}'"`,
  )
  .join('\n')}`;

function inFolder(folder: string, source: string) {
  return Object.entries({ ...FIXTURES, 'orders.py': source }).map(([path, content]) => [`${folder}/${path}`, content]);
}

onEachSandbox((sandbox) => {
  test('data files keep their bytes, so code that fails on an Excel export fails, and its repair passes', async () => {
    const repair = START.replace('utf-8', 'utf-8-sig');
    const folder = scratch(
      Object.fromEntries([['task.toml', TOML], ...inFolder('start', START), ...inFolder('reference', repair)]),
    );
    const loaded = await loadTask(folder);
    expect(loaded.reference).toEqual({ 'orders.py': repair });
    const report = await checkCandidate(loaded, readSource(loaded.task.terms, join(folder, 'reference')), sandbox());
    expect(report.outcome).toBe('passed');
    expect(report.start?.results.map(({ status }) => status)).toEqual(['failed', ...Array(4).fill('passed')]);
    const [request] = promptOf({ prompt: 1 }).messages(loaded.task.terms, null);
    expect(request?.content).toContain('not shown: all.bin, old/latin.csv, unicode.txt');
  });
});

test('a task of format 1 keeps the bytes of its data too, and only bytes that were lost change its contract', async () => {
  const taskWith = (top: string, data: string) => toyTask({ 'task.toml': top + TOY_TOML, 'start/export.csv': data });
  for (const data of ['id,name\n7,Zoë\n', EXPORT]) {
    const tasks = await Promise.all(['', 'format = 1\n', 'format = 2\n'].map((top) => taskWith(top, data)));
    expect(tasks.map(({ terms }) => terms.files['export.csv'])).toEqual([data, data, data]);
    expect(new Set(tasks.map(({ contract }) => contract)).size).toBe(1);
  }
});

test('a binary file is part of the contract, and a repair may not change it', async () => {
  const [one, other] = [Buffer.from([0, 1]), Buffer.from([0, 2])];
  expect((await toyTask({ 'start/a.bin': one })).contract).not.toBe((await toyTask({ 'start/a.bin': other })).contract);
  await expect(loadTask(toyFolder({ 'start/a.bin': one, 'reference/a.bin': other }))).rejects.toThrow(/a\.bin/);
});

test("a check takes the task's clock unless it names its own", async () => {
  const toml = `clock = "real"\n${TOY_TOML}clock = "simulated"\n`;
  expect(knownChecks(await toyTask({ 'task.toml': toml })).map(({ clock }) => clock)).toEqual(['real', undefined]);
});
