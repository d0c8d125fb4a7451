import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type Job, runAction } from '../support/action.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { FAULTY, FIXED, FLOOR_TEST, PYTEST, SUITE_ENV, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

type Hub = ReturnType<typeof shop>;
type Files = Record<string, string>;

const [CODE, TEST_FILE] = ['src/shop/net.py', 'tests/test_net.py'];
const HARMLESS = { [CODE]: `# Fees.\n${FAULTY}` };
const CHANGED = { [CODE]: FAULTY.replace('- fee', '- 2 * fee'), [TEST_FILE]: TESTS.replace('== 3', '== 1') };
const WEAKENED = { [CODE]: WRONG, [TEST_FILE]: TESTS.replace('== 3', '> 0') };
const LABEL = { name: 'tests-approved' };
const INPUTS = { suite: PYTEST, image: SUITE_IMAGE, 'analysis-seconds': '0' };

/** What actions/checkout leaves: the branches, and one commit checked out. */
function checkOut(hub: Hub, sha: string, ...depth: string[]): string {
  const folder = scratch();
  const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, stdio: 'pipe' });
  git('init');
  git('fetch', ...depth, hub.folder, sha, ...(depth.length > 0 ? [] : ['+refs/heads/*:refs/remotes/origin/*']));
  git('checkout', '--detach', sha);
  return folder;
}

function branch(hub: Hub, files: Files, from = 'main'): string {
  hub.git('checkout', '-B', 'topic', from);
  const head = hub.commit(files);
  hub.git('checkout', 'main');
  return head;
}

/** A pull request's event, with the trial merge that GitHub makes. Its `base.sha` may be old, as GitHub's may. */
function request(hub: Hub, head: string, more: object = {}, labels: object[] = []) {
  hub.git('checkout', '--detach', 'main');
  hub.git('merge', '--no-ff', '--no-edit', head);
  const sha = hub.git('rev-parse', 'HEAD').trim();
  hub.git('update-ref', 'refs/pull/1/merge', sha);
  hub.git('checkout', 'main');
  const title = 'Floor $(touch hit) <img src=x>';
  const pull_request = { title, labels, base: { sha: hub.first, ref: 'main' }, head: { sha: head } };
  return { name: 'pull_request', sha, payload: { action: 'synchronize', pull_request, ...more } };
}

function run(hub: Hub, event: Omit<Job, 'workspace'> & Partial<Job>) {
  return runAction({ inputs: INPUTS, ...event, workspace: event.workspace ?? checkOut(hub, event.sha) });
}

const labeled = (label: object, type = 'User') => ({ action: 'labeled', label, sender: { type } });

describe.skipIf(!hasSuites)('the action', { timeout: 600_000 }, () => {
  test("fails by a test that the target gained after the author's branch began, and leaves a record", async () => {
    const hub = shop({ [CODE]: FIXED });
    const head = branch(hub, { [CODE]: FAULTY });
    hub.commit({ [TEST_FILE]: TESTS + FLOOR_TEST });
    const event = request(hub, head);
    const workspace = checkOut(hub, event.sha);
    const { code, log, summary, outputs, uploads, used, path } = await run(hub, { ...event, workspace });
    expect({ code, ...outputs }, log).toMatchObject({ code: 1, outcome: 'failed', reason: 'test-failed' });
    expect(summary).toContain('test\\_floor: test failed');
    expect(summary).toContain('## Floor \\$(touch hit) &#60;img src=x&#62;');
    const { record = '', artifact } = outputs;
    expect(uploads).toEqual([{ name: artifact, path: record }]);
    expect((await patchdesk(['verify', join(record, 'bundle.zip'), '--json'])).json().problems).toEqual([]);
    expect(readFileSync(join(record, 'viewer.html'), 'utf8')).toMatch(/^<!doctype html>/i);
    expect(execFileSync('git', ['status', '--porcelain', '--ignored'], { cwd: workspace })).toHaveLength(0);
    expect({ used, path }).toEqual({ used: ['actions/upload-artifact'], path: SUITE_ENV.PATH });
  });

  test("takes the target's newest settings, also when it moved after the trial merge, and names a conflict", async () => {
    const settings = `[suite]\ncommand = "${PYTEST}"\n`;
    const hub = shop({ 'patchdesk.toml': '[suite]\ncommand = "true"\n' });
    const event = { ...request(hub, branch(hub, { [CODE]: WRONG })), inputs: { image: SUITE_IMAGE } };
    hub.commit({ 'patchdesk.toml': settings });
    const moved = await run(hub, event);
    expect(moved.outputs, moved.log).toMatchObject({ outcome: 'failed', reason: 'test-failed' });
    hub.commit({ [CODE]: FIXED });
    const conflict = await run(hub, event);
    expect(conflict).toMatchObject({ code: 2, outputs: { outcome: 'error' }, uploads: [] });
    expect(conflict.summary).toContain('It has conflicts');
  });

  test('a label approves the head that it was added to, and no later one', async () => {
    const hub = shop();
    const head = branch(hub, CHANGED);
    const approved = await run(hub, request(hub, head, labeled(LABEL), [LABEL]));
    expect(approved, approved.log).toMatchObject({ code: 0, outputs: { outcome: 'passed' } });
    expect(approved.summary).toContain('accepted: 1 changed expectation');
    const names = new Set([approved.outputs.artifact]);
    for (const later of [{}, labeled({ name: 'bug' }), labeled(LABEL, 'Bot')]) {
      const { code, outputs, summary } = await run(hub, request(hub, head, later, [LABEL]));
      expect({ code, ...outputs }).toMatchObject({ code: 1, reason: 'expectations-changed' });
      expect(summary).toContain('adding the label `tests-approved`');
      names.add(outputs.artifact);
    }
    expect(names.size, 'each job of a matrix has an artifact of its own').toBe(4);
  });

  test('a weakened test needs a label that names it', async () => {
    const hub = shop();
    const head = branch(hub, WEAKENED);
    expect((await run(hub, request(hub, head, labeled(LABEL)))).outputs.reason).toBe('tests-weakened');
    expect((await run(hub, request(hub, head, labeled({ name: 'tests-approved: test_subtracts' })))).code).toBe(0);
  });

  test("on merge_group and push it gates what lands, with the pull request's labels", async () => {
    const hub = shop();
    const sha = hub.commit(CHANGED);
    const answers: Record<string, object> = {
      '/repos/example/shop/pulls/7': { labels: [LABEL] },
      [`/repos/example/shop/commits/${sha}/pulls`]: [{ labels: [LABEL], merge_commit_sha: sha }],
    };
    const api = createServer(({ url = '', headers }, response) => {
      const answer = headers.authorization === 'Bearer job-token' && answers[url];
      response.writeHead(answer ? 200 : 404).end(JSON.stringify(answer));
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void api.close());
    await once(api, 'listening');
    const env = { GITHUB_API_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}` };
    const job = { sha, env, inputs: { ...INPUTS, token: 'job-token' } };
    const queued = (number: number) => {
      const head_ref = `refs/heads/gh-readonly-queue/main/pr-${number}-${hub.first}`;
      return {
        ...job,
        name: 'merge_group',
        payload: { merge_group: { base_sha: hub.first, head_sha: sha, head_ref } },
      };
    };
    for (const event of [queued(7), { ...job, name: 'push', payload: { before: hub.first } }]) {
      const { code, summary, log } = await run(hub, event);
      expect(code, log).toBe(0);
      expect(summary).toContain('accepted: 1 changed expectation');
    }
    const unread = await run(hub, queued(8));
    expect(unread.outputs.reason).toBe('expectations-changed');
    expect(unread.log).toContain('labels could not be read (HTTP 404)');
  });

  test("a new branch is compared with the default branch, and a job's old Node stays first on its PATH", async () => {
    const hub = shop();
    branch(hub, WEAKENED);
    const sha = branch(hub, { 'notes.txt': '' }, 'topic');
    const old = scratch({ node: '#!/bin/sh\necho v16; exit 1\n' });
    chmodSync(join(old, 'node'), 0o755);
    const payload = { before: '0'.repeat(40), repository: { default_branch: 'main' } };
    const env = { PATH: `${old}:${SUITE_ENV.PATH}` };
    const { outputs, used, path, log } = await run(hub, { name: 'push', sha, payload, env });
    expect(outputs.reason, log).toBe('tests-weakened');
    expect(used).toContain('actions/setup-node');
    const folders = [...new Set(env.PATH.split(':'))];
    expect(path.split(':').slice(0, folders.length)).toEqual(folders);
  });

  test("installs the pull request's dependencies, and gives the install no secret", async () => {
    const settings = `[suite]\ncommand = "${PYTEST}"\n[environment]\nbase = "${SUITE_IMAGE}"\ninstall = ["sh install.sh"]\n`;
    const hub = shop({ 'patchdesk.toml': settings, 'install.sh': '' });
    const head = branch(hub, {
      'install.sh': '{ env; cat "$npm_config_userconfig"; } >/opt/seen',
      'tests/test_seen.py': `def test_seen():
    seen = open("/opt/seen").read()
    assert "https://mirror.invalid/simple" in seen and "registry=https://mirror.invalid/npm" in seen
    assert "hush" not in seen
`,
    });
    const npmrc = 'registry=https://mirror.invalid/npm\n//mirror.invalid/npm/:_authToken=hush-one-1234\n';
    const env = {
      NPM_CONFIG_USERCONFIG: join(scratch({ npmrc }), 'npmrc'),
      PIP_INDEX_URL: 'https://ci:hush-two-1234@mirror.invalid/simple',
      DEPLOY_TOKEN: 'hush-three-1234',
    };
    const inputs = { token: 'hush-four-1234', 'analysis-seconds': '0' };
    const { code, log } = await run(hub, { ...request(hub, head), env, inputs });
    expect(code, log).toBe(0);
    expect(log).toContain('5 of 5 tests passed');
  });

  test('a record that is held back leaves a pass a pass, and its secret is written nowhere', async () => {
    const secret = 'c0ffee-5ecret-4f9c2b7e1d8a6035';
    const hub = shop();
    const head = branch(hub, { ...HARMLESS, 'notes.txt': secret });
    const event = request(hub, head);
    event.payload.pull_request.title = `Use ${secret}\n::error::forged`;
    const { code, log, summary, outputs } = await run(hub, { ...event, env: { DEPLOY_TOKEN: secret } });
    expect({ code, ...outputs }, log).toMatchObject({ code: 0, outcome: 'passed' });
    const { record = '' } = outputs;
    expect(readdirSync(record).sort()).toEqual(['junit.xml', 'summary.md']);
    const written = [log, summary, ...readdirSync(record).map((name) => readFileSync(join(record, name), 'utf8'))];
    expect(written.join('\n')).not.toContain(secret);
    expect(written.join('\n')).not.toMatch(/^::error/m);
    expect(log).toContain('held back');
  });

  test("marks an untested line where it stands in the author's own commit", async () => {
    const path = 'src/shop/a,b.py';
    const label = `${'# Labels.\n'.repeat(5)}def label(name):\n    return name.upper()\n`;
    const hub = shop({ [path]: label });
    const head = branch(hub, { [path]: label.replace('upper', 'lower') });
    hub.commit({ [path]: `import os\nimport re\n${label}` });
    const inputs = { ...INPUTS, 'analysis-seconds': '300' };
    const { code, log, summary } = await run(hub, { ...request(hub, head), inputs });
    expect(code, log).toBe(0);
    expect(summary).toContain('b.py:9');
    expect(log.match(/^::.*/gm)).toEqual([
      expect.stringMatching(
        /^::warning file=src\/shop\/a%2Cb\.py,line=7,endLine=7,title=Never run::No test executes it/,
      ),
    ]);
  });

  test('what it cannot gate is an error that names the cure', async () => {
    const hub = shop();
    const event = request(hub, branch(hub, HARMLESS));
    const cases: [Partial<Job>, string][] = [
      [{ workspace: checkOut(hub, event.sha, '--depth=1') }, 'fetch-depth: 0'],
      [{ name: 'pull_request_target' }, 'Use pull_request'],
      [{ name: 'schedule', payload: {} }, 'the input base'],
      [{ inputs: { 'require-fix': 'yes' } }, 'true or false'],
    ];
    for (const [more, cure] of cases) {
      const { code, outputs, summary } = await run(hub, { ...event, ...more });
      expect({ code, ...outputs }).toMatchObject({ code: 2, outcome: 'error' });
      expect(summary).toContain(cure);
    }
  });
});
