import { expect, onTestFinished, test } from 'vitest';
import { disclose } from '../../runner/src/publish/amend.ts';
import { publish } from '../../runner/src/publish/publish.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { startProxy } from '../runner/docker/proxy.ts';
import { crawl } from '../support/crawl.ts';
import { operator } from '../support/evidence.ts';
import { held, PATIENCE, setUpLive } from '../support/live.ts';
import { fenced } from '../support/model-server.ts';
import { FIXED, FLOOR_TEST, PYTEST, SUITE_ENV, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

test.runIf(hasSuites)('visitors find no hidden test of a suite, and its runs outlast an outage', async () => {
  const project = shop();
  const hidden = FLOOR_TEST.replace('== 0', '== 0, "marker-hidden-test"');
  const patchTo = (path: string, text: string) => {
    project.write({ [path]: text });
    return project.git('diff', '--', path);
  };
  const { cwd, model, serve } = await setUpLive(() => fenced(WRONG), {
    'tasks/floor/task.toml': `format = 2\ntitle = "Floor"\nrequest = "Floor at zero."\neditable = ["src/shop/net.py"]
[project]\nrepository = ${JSON.stringify(project.folder)}\ncommit = "${project.first}"
[suite]\ncommand = "${PYTEST}"\n[environment]\nimage = "${SUITE_IMAGE}"\n`,
    'tasks/floor/tests.patch': patchTo('tests/test_net.py', TESTS + hidden),
    'tasks/floor/reference.patch': patchTo('src/shop/net.py', FIXED),
  });
  const workspace = workspaceAt({}, cwd);
  const engine = await startProxy();
  onTestFinished(() => engine.stop());
  const flags = ['--public', '--allowance', '9', '--approach', 'single', '--sandbox', 'docker'];
  const live = await serve(flags, { ...SUITE_ENV, DOCKER_HOST: engine.host });
  const found = async () => {
    const { find, report } = await crawl(live.url.origin, workspace);
    expect(report.problems).toEqual([]);
    return find(['marker-hidden-test']);
  };
  expect((await live.finished((await live.start('floor')).json.id)).outcome).toBe('failed');
  expect(await found()).toEqual([]);
  await publish(workspace, { signer: operator, seal: true });

  const reply = held(fenced(FIXED));
  model.respond = reply.respond;
  const { id } = (await live.start('floor')).json;
  engine.stop();
  reply.release();
  await expect.poll(async () => (await live.state()).refusal?.reason, PATIENCE).toBe('sandbox');
  await engine.resume();
  expect([(await live.finished(id)).outcome, model.heard.length, await found()]).toEqual(['passed', 2, []]);
  // The positive control.
  await disclose(workspace, 'all', operator);
  expect(await found()).toEqual(['marker-hidden-test']);
});
