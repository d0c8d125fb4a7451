import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diffFiles } from '../../shared/present/export/patch.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { TOY_FIXED, TOY_START, TOY_TOML, toyFolder } from '../support/toy-task.ts';

const toy = toyFolder({}, 'ma tâche');
const check = (args, invocation = {}, task = toy) =>
  patchdesk(['check', task, '--sandbox', 'wasm', ...args], invocation);
const diffTo = (text) => diffFiles({ 'src/money.py': TOY_START }, { 'src/money.py': text });

describe.concurrent('check', () => {
  test('the starting code fails, with input, expected and observed', async () => {
    const { code, stdout } = await check([]);
    expect(stdout).toMatch(
      /FAILED {2}three: wrong value \[\w{12}\]\n +input +total\(\[1, 2, 3\]\)\n +expected +6\n +observed +5/,
    );
    expect(code).toBe(1);
  });

  test('a definition that the patch removed is named, though every check passes', async () => {
    const cwd = scratch({ 'fix.py': 'def total(amounts):\n    return sum(amounts)\n' });
    const { stdout } = await check(['--source', 'fix.py', '--markdown', 'summary.md'], { cwd });
    expect(stdout).toMatch(/Removed: ZERO \(money\.py\)\n.*2 of 2 passed/);
    expect(readFileSync(join(cwd, 'summary.md'), 'utf8')).toContain('removes definitions:** ZERO (money.py)');
  });

  test('a UTF-16 file under any name passes', async () => {
    const cwd = scratch({ 'fix.py': Buffer.from(`\ufeff${TOY_FIXED.replaceAll('\n', '\r\n')}`, 'utf16le') });
    const result = await check(['--source', 'fix.py', '--json'], { cwd });
    expect(result.json()).toMatchObject({
      outcome: 'passed',
      passed: 2,
      total: 2,
      fixed: ['three'],
      removed: [],
      checks: [
        { id: 'empty', status: 'passed' },
        { id: 'three', status: 'passed' },
      ],
    });
    expect(result.code).toBe(0);
  });

  test('a diff from a larger tree reports its regression as text, in every format', async () => {
    const cwd = scratch();
    const input = diffTo(TOY_FIXED.replace('    return', "    assert amounts, '</failure>\\x1b[2J'\n    return"));
    const { code, stdout } = await check(['--patch', '-', '--junit', 'out/j.xml', '--markdown', 'm.md'], {
      cwd,
      input,
    });
    expect(stdout).toContain('Fixed: three\nRegressed: empty');
    expect(stdout).toContain('AssertionError: </failure>\\x1b[2J (money.py, line 7)');
    const junit = readFileSync(join(cwd, 'out/j.xml'), 'utf8');
    expect(junit).toContain('tests="2" failures="1" errors="0"');
    expect(junit.match(/<\/failure>/g)).toHaveLength(1);
    expect(readFileSync(join(cwd, 'm.md'), 'utf8')).toContain('**This patch breaks 1 check that passed:** empty');
    expect(code).toBe(1);
  });

  test('a patch that does not apply names its hunk', async () => {
    const { code, stderr } = await check(['--patch', '-'], {
      input: diffTo(TOY_FIXED).replace('-    return ZERO', '-    return ONE'),
    });
    expect(stderr).toMatch(
      /Hunk 1 of money\.py \(@@ -4,4 \+4,4 @@\) does not apply: the file has no line " {4}return ONE/,
    );
    expect(code).toBe(2);
  });

  test('a folder that adds a module is rejected', async () => {
    const source = scratch({ 'money.py': TOY_FIXED, 'json.py': '', 'README.md': '' });
    const result = await check(['--source', source, '--json']);
    expect([result.code, result.json().outcome, result.json().reason]).toEqual([1, 'rejected', 'not-editable']);
  });

  test.each([
    ['a missing package', { 'start/money.py': `import leftpad\n${TOY_START}` }, /imports "leftpad".*patchdesk image/],
    [
      'bad Python in a check',
      { 'task.toml': TOY_TOML.replace('total([])', 'total([)') },
      /check "empty", call: bad Python syntax/,
    ],
  ])("%s is the task's fault, not the patch's", async (_, files, message) => {
    const { code, stderr } = await check([], {}, toyFolder(files));
    expect(stderr).toMatch(message);
    expect(code).toBe(2);
  });

  test('an unknown task suggests the nearest, with no stack trace', async () => {
    const { code, stderr } = await check([], {}, 'cursor-paginaton');
    expect(stderr).toBe(
      'patchdesk: cursor-paginaton: there is no such task or folder. Did you mean "cursor-pagination"?\n',
    );
    expect(code).toBe(2);
  });
});
