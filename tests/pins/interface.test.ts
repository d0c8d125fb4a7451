import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  completion,
  expectKept,
  FROZEN,
  fieldsOf,
  importApi,
  modelServer,
  RIGHT,
  TASKS,
  WASM,
  WRONG,
  workspace,
} from './support.ts';

const TOTAL = join(TASKS, 'total');
const COMMANDS = [
  ...'demo doctor tasks show init import image validate check run resume budget status export report'.split(' '),
  ...'compare worker publish disclose retract verify replay site serve'.split(' '),
  ...['import humanevalfix', 'import har', ''],
];

/** Each flag with what it takes: nothing, a value or several, and each of its choices. */
function flagsIn(help: string): string[] {
  return help.split(/\n(?= {2}-|\S)/).flatMap((entry) => {
    const [, short, long, value] = /^ {2}(?:(-\w), )?(--[\w-]+)(?: ([<[]\S+))?/.exec(entry) ?? [];
    if (!long) return [];
    const takes = value ? (value.includes('...') ? ' VALUES' : ' VALUE') : '';
    const choices = /choices:((?:\s+"[^"]+",?)+)/.exec(entry)?.[1]?.match(/"[^"]+"/g) ?? [];
    return [long + takes, ...(short ? [short] : []), ...choices.map((choice) => `${long} ${choice}`)];
  });
}

function pinning() {
  const place = workspace();
  async function pin(name: string, args: string[], status = 0) {
    const value = await place.runJson(args, status);
    expectKept(`fields/${name}`, fieldsOf(value));
    return value;
  }
  return { ...place, pin };
}

test('each command keeps its flags', async () => {
  const { run } = workspace();
  const flags = COMMANDS.map(async (command) => {
    const help = await run([...command.split(' ').filter(Boolean), '--help']);
    return flagsIn(help).map((flag) => `${command} ${flag}`.trim());
  });
  expectKept('flags', (await Promise.all(flags)).flat());
});

test('the commands for tasks keep their JSON fields', async () => {
  const { pin, write } = pinning();
  write('app.py', 'def total(items):\n    """\n    >>> total([1, 2])\n    3\n    """\n    return sum(items[1:])\n');
  const request = { method: 'GET', url: 'https://shop.example/orders', headers: [] };
  const response = { status: 200, headers: [], content: { mimeType: 'application/json', text: '{"id": 1}' } };
  write('orders.har', JSON.stringify({ log: { entries: [{ request, response }] } }));
  const problem = {
    task_id: 'Python/0',
    prompt: 'def one():\n',
    canonical_solution: '    return 1\n',
    buggy_solution: '    return 2\n',
    entry_point: 'one',
    test: 'def check(one):\n    assert one() == 1\n\ncheck(one)\n',
  };
  write('problems.jsonl', JSON.stringify(problem));
  await Promise.all([
    pin('tasks', ['tasks', TOTAL]),
    pin('show', ['show', TOTAL]),
    pin('error', ['show', 'no-such-task'], 2),
    pin('import-har', ['import', 'har', 'orders.har']),
    pin('init', ['init', 'made', '--from', 'app.py', '--function', 'total', ...WASM]),
  ]);
  await pin('import-humanevalfix', ['import', 'humanevalfix', 'problems.jsonl', '--out', 'imported', ...WASM]);
  await pin('validate', ['validate', TOTAL, ...WASM]);
  await pin('check', ['check', TOTAL, '--source', 'app.py', '--save', ...WASM], 1);
});

test('the commands for campaigns and evidence keep their JSON fields', async () => {
  const { pin, runJson, start } = pinning();
  const server = await modelServer(({ turn }) => completion(turn === 0 ? WRONG : RIGHT));
  const priced = ['--price', '1,2', '--max-usd', '1', '--allow-paid'];
  const { campaign, runs } = await pin('run', ['run', TOTAL, ...server.flags, ...priced]);
  const other = await runJson(['run', TOTAL, ...server.flags, ...priced]);
  await pin('resume', ['resume', campaign]);
  await pin('budget', ['budget', '--ceiling', '5', '--campaign', campaign, '--billed', '0.01']);
  await Promise.all([
    pin('status', ['status']),
    pin('status-campaign', ['status', campaign]),
    pin('report', ['report', '--all', '--tasks']),
    pin('compare', ['compare', campaign, other.campaign]),
    pin('export', ['export', runs[0].id, '--out', 'repair.patch']),
  ]);
  await pin('publish', ['publish', '--seal']);
  await pin('disclose', ['disclose', '--all']);
  await pin('replay', ['replay', 'evidence', '--yes', ...WASM]);
  await pin('retract', ['retract', other.runs[0].id]);
  await Promise.all([pin('verify', ['verify']), pin('site', ['site', 'site'])]);

  const serving = start('serve', '--port', '0', '--json');
  onTestFinished(() => void serving.kill());
  const [address] = await once(serving.stdout, 'data');
  expectKept('fields/serve', fieldsOf(JSON.parse(String(address))));
});

test('verify keeps the fields of a problem', async () => {
  const { folder, pin, runJson, write } = pinning();
  cpSync(join(FROZEN, 'evidence-v1'), join(folder, 'evidence'), { recursive: true });
  await runJson(['verify']);
  write('evidence/4d308fc7c53b171d5904b1f8ac56e202ce70845f325a5da1f44cb8b149a36944/run.json', '{}');
  await pin('verify-problem', ['verify'], 1);
});

test('doctor keeps its JSON fields', async () => {
  await pinning().pin('doctor', ['doctor', ...WASM]);
});

test('the API keeps its exports, and the fields that they give', async () => {
  const api = await importApi();
  expectKept(
    'exports',
    Object.entries(api).map(([name, value]) => `${name}: ${typeof value}`),
  );
  await expect(api.loadTask('no-such-task')).rejects.toBeInstanceOf(api.InputError);
  const loaded = await api.loadTask(TOTAL);
  expectKept('fields/api-loadTask', fieldsOf(loaded));
  const sandbox = await api.openSandbox({ sandbox: 'wasm' });
  const report = await api.checkCandidate(loaded, loaded.reference, sandbox).finally(() => sandbox.close());
  expect(report.outcome).toBe('passed');
  expectKept('fields/api-checkCandidate', fieldsOf(report));
  expectKept('fields/api-verifyEvidence', fieldsOf(await api.verifyEvidence(join(FROZEN, 'evidence-v1'))));
});
