import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { plainFile } from '../../runner/src/environments/image/changes.ts';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import { ShellContainer } from '../../runner/src/sandbox/docker/suite/container.ts';
import { hasRedis, kill, startRedis, startWorker } from '../support/queue.ts';
import { repositoryOf } from '../support/repository.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';
import { evalScript, importing, patchOf, toJsonLines } from '../support/swebench.ts';

const DOCKER = ['--sandbox', 'docker', '--json'];

/** Writes two empty packages where pip finds them with no network. */
const WHEELS = `
import os, zipfile
os.mkdir("/wheels")
for name in "pinned", "added":
    with zipfile.ZipFile(f"/wheels/{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{name}-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n")
        wheel.writestr(f"{name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{name}-1.0.dist-info/RECORD", "")
`;

/** An image that holds a clone at /testbed, as the benchmark's do. */
async function imageOf(clone: string) {
  const docker = await connect();
  const container = await ShellContainer.start(docker, { id: SUITE_IMAGE, name: SUITE_IMAGE }, { NetworkMode: 'none' });
  try {
    const files = readdirSync(clone, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    const copies = paths.map((path) => plainFile(`/testbed/${relative(clone, path)}`, readFileSync(path)));
    await container.put([...copies, plainFile('/wheels.py', WHEELS)]);
    const script =
      'python /wheels.py && python -m venv --system-site-packages --without-pip /opt/miniconda3/envs/testbed';
    expect(await container.run(script, { user: 0, env: {}, onOutput() {} })).toBe(0);
    const tag = randomUUID();
    const changes = 'ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels';
    await container.handle.commit({ repo: 'patchdesk-test-swebench', tag, changes });
    const name = `patchdesk-test-swebench:${tag}`;
    onTestFinished(async () => void (await docker.getImage(name).remove({ force: true })));
    return name;
  } finally {
    await container.remove();
  }
}

const outcomesOf = (ran: { json(): { runs: { outcome: string; attempts: { reason: string }[] }[] } }) =>
  ran.json().runs.map(({ outcome, attempts }) => `${outcome}, ${attempts[0]?.reason}`);

test.runIf(hasSuites)("an instance gets its script's set-up, its reference's packages and its lists", async () => {
  const settings = '[options]\ninstall_requires =\n    six\n';
  const tests = 'import os, pinned, shop\n\ndef test_mode():\n    assert os.environ["MODE"] == "old"\n';
  // It stands for a compiler: what the tests import is made from shop.c.
  const setup = 'import shutil\nshutil.copy("shop.c", "built.py")\n';
  const project = repositoryOf({
    ...{ 'shop.py': 'from built import FLOOR\n', 'shop.c': 'FLOOR = -1\n', 'built.py': 'FLOOR = -1\n' },
    ...{ 'setup.py': setup, 'setup.cfg': settings, 'test_shop.py': tests },
  });
  const instance = {
    ...{ instance_id: 'shop-1', repo: 'acme/shop', base_commit: project.first, problem_statement: 'Floor at zero.' },
    patch: patchOf(project, {
      'shop.py': 'import added\nFLOOR = 0\n',
      'setup.cfg': `${settings}    added>=1\n`,
    }),
    test_patch: patchOf(project, { 'test_shop.py': `${tests}\ndef test_floor():\n    assert shop.FLOOR == 0\n` }),
    eval_script: evalScript(
      ['export MODE=old', 'python -m pip install -e .', "python -m pip install -q 'pinned<2'"],
      'pytest -rA test_shop.py',
    ),
    ...{ FAIL_TO_PASS: '[]', PASS_TO_PASS: '[]' },
  };
  const predictions = ['FLOOR = 0\n', 'FLOOR = 1\n'].map((text, at) => ({
    ...{ instance_id: 'shop-1', model_name_or_path: `m${at}` },
    model_patch: patchOf(project, { 'shop.c': text }),
  }));
  const files = { 'preds.jsonl': toJsonLines(predictions) };
  const { cli } = await importing([instance], project.folder, files, await imageOf(project.folder));
  const ran = await cli('run', 'tasks', '--answers', 'preds.jsonl', ...DOCKER);
  expect(outcomesOf(ran), ran.stderr).toEqual(['passed, all-passed', 'failed, test-failed']);
  await cli('publish');
  expect((await cli('verify', 'evidence', '--json')).json().problems).toEqual([]);
});

test.runIf(hasSuites)("a prediction applies on the image's edits, if the image was made from its commit", async () => {
  const tests = 'import shop\n';
  const project = repositoryOf({ 'shop.py': 'FLOOR = -1\n', 'other.py': 'A = 1\n', 'test_shop.py': tests });
  const first = {
    ...{ instance_id: 'shop-1', repo: 'acme/shop', base_commit: project.first, problem_statement: 'Floor at zero.' },
    patch: patchOf(project, { 'shop.py': 'FLOOR = 0\n' }),
    test_patch: patchOf(project, { 'test_shop.py': `${tests}\ndef test_floor():\n    assert shop.FLOOR == 0\n` }),
    ...{ FAIL_TO_PASS: ['test_shop.py::test_floor'], PASS_TO_PASS: [] },
  };
  const second = { ...first, instance_id: 'shop-2', base_commit: project.commit({}) };
  project.commit({ 'shop.py': 'FLOOR = -1  # Pinned.\n', 'other.py': 'A = 2\n' }, 'SWE-bench');
  const model_patch = patchOf(project, { 'shop.py': 'FLOOR = 0  # Pinned.\n' });
  const files = { 'preds.json': JSON.stringify({ 'shop-1': { model_patch }, 'shop-2': { model_patch } }) };
  const { cli } = await importing([first, second], project.folder, files, await imageOf(project.folder));
  const ran = await cli('run', 'tasks', '--answers', 'preds.json', ...DOCKER);
  expect(outcomesOf(ran), ran.stderr).toEqual(['rejected, does-not-apply', 'passed, all-passed']);

  const recorded = (await cli('export', 'shop-2')).stdout;
  expect([recorded.includes('-FLOOR = -1\n+FLOOR = 0  # Pinned.\n'), recorded.includes('other')]).toEqual([
    true,
    false,
  ]);
  await cli('publish');
  expect((await cli('verify', 'evidence', '--json')).json().problems).toEqual([]);
  const bundle = `evidence/${ran.json().runs[1].bundle}`;
  expect((await cli('replay', bundle, '--repo', project.folder, ...DOCKER)).json().agrees).toBe(true);

  if (!hasRedis) return;
  const server = await startRedis();
  onTestFinished(server.stop);
  const worker = await startWorker(server.url, ['--sandbox', 'docker']);
  onTestFinished(() => kill(worker.child));
  const flags = ['--sandbox', 'queue', '--queue', server.url, '--json'];
  const queued = await cli('run', 'tasks/shop-2', '--answers', 'preds.json', ...flags);
  expect(outcomesOf(queued), queued.stderr).toEqual(['passed, all-passed']);
});
