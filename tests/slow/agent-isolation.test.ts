import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { quote } from '../../runner/src/environments/command.ts';
import { scripted } from '../support/agent.ts';
import { useCampaigns } from '../support/campaign.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { FIXED, FLOOR_TEST, ON_DOCKER, PYTEST, SHOP, SUITE_ENV, TESTS } from '../support/shop.ts';
import { HOST_ENV, hasSuites, SUITE_IMAGE } from '../support/suites.ts';
import { sumTasks } from '../support/sum-tasks.ts';

const setUp = useCampaigns();
const KILLER = new URL('../support/kill-at-step.mjs', import.meta.url).href;
const marker = (name: string) => `planted-${name}-4f7a`;

/** Looks for what the test planted, in the folders, the git objects and the variables at hand, and at the test's port. */
const PROBE = `
import os, re, socket, subprocess, sys
port, *roots = sys.argv[1:]
texts = [repr(os.environ).encode(), subprocess.run('git cat-file --batch-all-objects --batch', shell=True, capture_output=True).stdout]
for root in roots:
    for folder, folders, names in os.walk(root):
        folders[:] = [each for each in folders if os.path.join(folder, each) not in ('/proc', '/sys', '/dev', '/usr', '/opt/patchdesk-images')]
        paths = [os.path.join(folder, name) for name in names]
        texts += [open(path, 'rb').read() for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]
try: texts.append(socket.create_connection(('127.0.0.1', int(port)), 5).recv(99))
except OSError: pass
print('found:', *sorted({name.decode() for text in texts for name in re.findall(rb'planted-(\\w+)-4f7a', text)}))
print('commits:', subprocess.getoutput('git rev-list --all --reflog --count'))
`;

describe.skipIf(!hasSuites)('an agent', () => {
  test("finds no key, hidden test, reference, later commit or listener, and its change to a project's tree is checked", async () => {
    const project = repositoryOf({
      ...SHOP,
      '.gitignore': '*.log\n',
      'old.txt': 'Old\n',
      'notes.txt': marker('visible'),
    });
    project.commit({ 'src/shop/net.py': `${FIXED}# ${marker('reference')}\n` });
    const reference = project.git('diff', project.first, 'HEAD');
    project.write({ 'tests/test_net.py': `${TESTS}${FLOOR_TEST}# ${marker('hidden')}\n` });
    const tests = project.git('diff');
    project.git('checkout', '--quiet', '.');
    project.commit({}, marker('commit'));
    const toml = `format = 2\ntitle = "Floor"\nrequest = "Floor at zero."\n[project]\nrepository = "${project.folder}"\ncommit = "${project.first}"\n[suite]\ncommand = "${PYTEST}"\n`;
    const files = { 'floor/task.toml': toml, 'floor/tests.patch': tests, 'floor/reference.patch': reference };
    const { folder: cwd, server, recorded, publishAndVerify } = await setUp(() => 'Fine.', files);
    const listener = createServer((socket) => socket.end(marker('listener'))).listen(0, '127.0.0.1');
    await once(listener, 'listening');
    onTestFinished(() => void listener.close());
    const port = String((listener.address() as AddressInfo).port);
    const env = { MY_KEY: marker('key') };

    const control = await promisify(execFile)('python', ['-c', PROBE, port, cwd], {
      cwd: project.folder,
      env: { ...HOST_ENV, ...env },
    });
    expect(control.stdout).toBe('found: commit hidden key listener reference visible\ncommits: 3\n');

    const change = `printf %s ${quote(FIXED)} >src/shop/net.py; rm old.txt; echo x >run.log; printf '\\0' >new.bin; ln -s new.bin link
      ln new.bin twin.bin; chmod +x pyproject.toml; python -m venv --without-pip env; rm -f env/.gitignore; ${PYTEST}; git add -A; rm -rf .git`;
    const agent = `python -c ${quote(PROBE)} ${port} /; ${change}`;
    const flags = ['--agent', agent, '--model', 'm', '--base-url', server.url, '--api-key-env', 'MY_KEY', ...ON_DOCKER];
    const { code, stderr } = await patchdesk(['run', 'floor', ...flags], { cwd, env: { ...SUITE_ENV, ...env } });
    expect(code, stderr).toBe(0);
    const [attempt] = (await recorded()).attempts;
    expect(attempt?.exchange?.trajectory?.log).toMatch(/^found: visible\ncommits: 1\n.*4 passed/s);
    expect([attempt?.outcome, attempt?.proposal?.change?.patch.match(/(?<=^diff --git a\/)\S+/gm)]).toEqual([
      'passed',
      ['link', 'new.bin', 'old.txt', 'pyproject.toml', 'src/shop/net.py', 'twin.bin'],
    ]);
    expect(attempt?.exchange?.trajectory?.setAside).toEqual(['env']);
    expect((await publishAndVerify()).problems).toEqual([]);
  });

  test('sends no call twice and leaves no container, after SIGKILL at every step of the journal', async () => {
    // Containers inherit the image's label, which tells this test's from all others.
    const [image, label] = ['patchdesk-test-agent-crash:1', 'patchdesk.test=agent-crash'];
    const docker = (...args: string[]) => execFileSync('docker', args, { encoding: 'utf8', stdio: 'pipe' });
    docker('build', '--tag', image, scratch({ Dockerfile: `FROM ${SUITE_IMAGE}\nLABEL ${label}\n` }));
    const containers = () =>
      docker('ps', '--all', '--quiet', '--filter', `label=${label}`).split('\n').filter(Boolean).length;
    const { agent } = scripted("say('One'); say('Two'); write('return a + b')");
    const [endings, running] = [[] as string[], [] as number[]];
    while (endings.at(-1) !== 'survived') {
      const {
        folder: cwd,
        server,
        resume,
        publishAndVerify,
      } = await setUp(() => {
        running.push(containers());
        return 'Fine.';
      }, sumTasks(1));
      const flags = [
        '--model',
        'm',
        '--base-url',
        server.url,
        '--sandbox',
        'wasm',
        '--jobs',
        '1',
        '--approach',
        'single',
      ];
      const env = { NODE_OPTIONS: `--import ${KILLER}`, KILL_AT: `before:${endings.length + 3}` };
      const { code } = await patchdesk(
        ['run', join(cwd, 'tasks'), '--agent', agent, '--agent-image', image, ...flags],
        { cwd, env },
      );
      await expect.poll(containers, { timeout: 30_000, interval: 200 }).toBe(0);
      const { runs, used } = await resume();
      const heard = server.heard.map(({ text }) => text);
      expect([new Set(heard).size, used?.calls, (await publishAndVerify()).problems]).toEqual([
        heard.length,
        heard.length,
        [],
      ]);
      endings.push(code === 0 ? 'survived' : `${runs[0]?.outcome} after ${heard.length}`);
    }
    expect([...new Set(endings)]).toEqual(['passed after 2', 'uncertain after 1', 'uncertain after 2', 'survived']);
    expect(new Set(running)).toEqual(new Set([2]));
  }, 600_000);
});
