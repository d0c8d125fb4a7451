import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { patchdesk, scratch } from '../support/cli.ts';
import { FAULTY, FIXED, ON_HOST, PYTEST, SUITE_ENV, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const NET = 'src/shop/net.py';
const CLAUDE = '.claude/settings.json';
const WEAKENED = { [NET]: WRONG, 'tests/test_net.py': TESTS.replace('== 3', '> 0') };

/** A project with the hook installed, whose commands are read from the settings and run in a shell, as an agent does. */
async function hooked({
  files = {},
  agent = 'claude-code',
  file = CLAUDE,
  event = 'Stop',
  flags = ['--analysis-seconds', '0'],
} = {}) {
  const project = shop({ 'patchdesk.toml': `[suite]\ncommand = "${PYTEST}"\n`, ...files });
  await project.run('hook', 'install', agent, ...ON_HOST, ...flags);
  const settings = () => readFileSync(join(project.folder, file), 'utf8');
  const fire = (name: string) => {
    const { command } = parse(settings()).hooks[name].at(-1).hooks[0];
    const input = JSON.stringify({ session_id: 'one', cwd: project.folder, hook_event_name: name });
    const env = { ...process.env, CLAUDE_PROJECT_DIR: undefined, ...SUITE_ENV };
    return JSON.parse(
      execFileSync('sh', ['-c', command], { cwd: project.folder, env, input, stdio: 'pipe' }).toString(),
    );
  };
  return { ...project, settings, start: () => fire('SessionStart'), stop: () => fire(event) };
}

describe.skipIf(!hasSuites)('the stop hook', () => {
  test('blocks a weakened test, also once it is committed, and lets the mended code go', async () => {
    const project = await hooked();
    expect(project.start()).toEqual({});
    expect(project.stop()).toEqual({});
    project.commit(WEAKENED);
    const { decision, reason } = project.stop();
    expect(decision).toBe('block');
    expect(reason).toMatch(/test_subtracts.*Put them back as they were/s);
    expect(reason).not.toContain('--accept');
    project.write({ [NET]: FIXED, 'tests/test_net.py': TESTS });
    expect(project.stop()).toEqual({ systemMessage: expect.stringContaining('Passed') });
  });

  test('blocks three times for one finding, runs the tests once for it, and then tells the person', async () => {
    const runs = join(scratch(), 'runs');
    const project = await hooked({ files: { 'conftest.py': `open(${JSON.stringify(runs)}, "a").write("x")\n` } });
    project.start();
    project.write({ [NET]: WRONG });
    expect(project.stop().reason).toContain('assert 5 == 3');
    const first = readFileSync(runs, 'utf8');
    expect([project.stop().decision, project.stop().decision]).toEqual(['block', 'block']);
    expect(readFileSync(runs, 'utf8')).toBe(first);
    project.write({ [NET]: `${WRONG}# Still wrong.\n` });
    expect(project.stop()).toEqual({ systemMessage: expect.stringContaining('The agent did not mend this') });
  });

  test("denies Gemini CLI's failing new test", async () => {
    const project = await hooked({ agent: 'gemini', file: '.gemini/settings.json', event: 'AfterAgent' });
    project.start();
    project.write({ 'tests/test_new.py': 'def test_new():\n    assert False\n' });
    expect(project.stop()).toMatchObject({ decision: 'deny', reason: expect.stringContaining('test_new') });
  });

  test('leaves a changed expectation to the person', async () => {
    const project = await hooked();
    project.start();
    project.write({ [NET]: WRONG, 'tests/test_net.py': TESTS.replace('== 3', '== 5') });
    expect(project.stop()).toEqual({ systemMessage: expect.stringContaining('Needs approval') });
  });

  test("does not blame the agent for the person's uncommitted break", async () => {
    const project = await hooked();
    project.write({ [NET]: WRONG });
    project.start();
    project.write({ 'README.md': 'A shop.\n' });
    expect(project.stop()).toEqual({ systemMessage: expect.stringContaining('known_failures') });
  });

  test('obeys no flag or setting that the agent wrote', async () => {
    const project = await hooked();
    project.start();
    const accepting = project.settings().replaceAll('--sandbox host', '--sandbox host --accept-test test_');
    project.write({ ...WEAKENED, [CLAUDE]: accepting, 'patchdesk.toml': '[suite]\ncommand = "true"\n' });
    expect(project.stop()).toMatchObject({ decision: 'block', systemMessage: expect.stringContaining('were edited') });
  });

  test('asks once for a test of a change that none runs', async () => {
    const project = await hooked({ flags: ['--analysis-seconds', '200'] });
    project.start();
    project.write({ [NET]: `${FAULTY}\n\ndef tax(gross):\n    return gross // 5\n` });
    expect(project.stop()).toMatchObject({ decision: 'block', reason: expect.stringContaining('no test runs this') });
    expect(project.stop().decision).toBeUndefined();
  });

  test('gives its own faults to the person', async () => {
    const cwd = scratch();
    const env = { CLAUDE_PROJECT_DIR: undefined };
    for (const input of ['', JSON.stringify({ session_id: 'one', cwd })]) {
      const { code, json } = await patchdesk(['hook', 'stop'], { cwd, env, input });
      expect([code, json()]).toEqual([0, { systemMessage: expect.stringContaining('did not check the change') }]);
    }
    // An agent takes exit status 2 as a block.
    expect((await patchdesk(['hook', 'stop', '--no-such-flag'])).code).toBe(3);
  });
});

describe('hook install', () => {
  const OWN = `{
\t// Mine.
\t"model": "opus",
\t"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] }
}
`;

  test.each([
    ['as written', OWN],
    ['with a BOM and CRLF', `\ufeff${OWN.replaceAll('\n', '\r\n')}`],
  ])('keeps other settings %s, is safe to repeat, and is undone by remove', async (_, text) => {
    const project = shop({ [CLAUDE]: text });
    const read = () => readFileSync(join(project.folder, CLAUDE), 'utf8');
    const { stdout } = await project.run('hook', 'install', 'claude-code', ...ON_HOST);
    expect(stdout).toMatch(/Wrote these hooks to .claude.settings.json.*no sandbox.*can remove a hook/s);
    const installed = read();
    expect(installed).toContain('// Mine.');
    expect((await project.run('hook', 'install', 'claude-code', ...ON_HOST)).stdout).toContain('already');
    expect(read()).toBe(installed);
    await project.run('hook', 'install', 'claude-code', ...ON_HOST, '--only', "it's $HOME");
    const commands = parse(read()).hooks.Stop.map(({ hooks }) => hooks[0].command);
    expect(commands).toEqual(['say done', expect.stringContaining("--only 'it'\\''s $HOME'")]);
    await project.run('hook', 'remove');
    expect(parse(read())).toEqual(parse(OWN));
  });

  test('writes through a link, and leaves broken settings as they are', async () => {
    const project = shop({ '.codex/keep': '', 'dotfiles/hooks.json': '{}', '.gemini/settings.json': '{\n"a": }' });
    const link = join(project.folder, '.codex/hooks.json');
    symlinkSync('../dotfiles/hooks.json', link);
    await project.run('hook', 'install', 'codex', ...ON_HOST);
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(readFileSync(link, 'utf8')).toContain('hook stop');
    const { code, stderr } = await project.run('hook', 'install', 'gemini', ...ON_HOST);
    expect([code, stderr]).toEqual([2, expect.stringContaining('is not valid JSON, at line 2')]);
    expect(project.git('status', '--short', '.gemini')).toBe('');
    expect(existsSync(join(project.folder, CLAUDE))).toBe(false);
  });
});
