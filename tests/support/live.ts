import { randomUUID } from 'node:crypto';
import { request } from 'undici';
import { expect, onTestFinished } from 'vitest';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import type { Source } from '../../shared/evidence/sources/source.ts';
import { LIVE_PATH, LiveRun, LiveState } from '../../shared/live.ts';
import { type Invocation, scratch } from './cli.ts';
import { expectHonest } from './honest.ts';
import { type ModelServer, type Response, startModelServer } from './model-server.ts';
import { startServing } from './serving.ts';
import { sumTasks } from './sum-tasks.ts';

type Headers = Record<string, string | undefined>;

export const PATIENCE = { timeout: 120_000, interval: 100 };

/** Talks to a live workspace as its own page does, given the link that it printed. */
export function clientOf(link: string) {
  const url = new URL(link);
  const token = /token=(\w+)/.exec(url.hash)?.[1];
  /** Every header and body that came back. */
  const received: string[] = [];

  async function send(path: string, headers: Headers = {}, body?: string) {
    const response = await request(new URL(path, url), {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: token && `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      body,
    });
    const text = await response.body.text();
    received.push(JSON.stringify(response.headers), text);
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode, text, json: isJson ? JSON.parse(text) : null };
  }
  const run = async (id: string) => LiveRun.parse((await send(`${LIVE_PATH}/runs/${id}`)).json);
  const source: Source = {
    async read(path) {
      const { status, text } = await send(`evidence/${path}`);
      return status === 200 ? { kind: 'found', bytes: Buffer.from(text) } : { kind: 'missing' };
    },
  };
  return {
    source,
    url,
    token,
    received,
    send,
    run,
    state: async (headers?: Headers) => LiveState.parse((await send(LIVE_PATH, headers)).json),
    start: (task = 'sum-0', { key = randomUUID() as string, headers = {} as Headers } = {}) =>
      send(`${LIVE_PATH}/runs`, headers, JSON.stringify({ task, key })),
    async finished(id: string) {
      await expect.poll(async () => (await run(id)).state, PATIENCE).toBe('finished');
      return run(id);
    },
  };
}

/** A folder of tasks and a model server, with the way to run `patchdesk serve` on them. All end with the test. */
export async function setUpLive(respond: ModelServer['respond'], files = sumTasks(3)) {
  const cwd = scratch(files);
  // These hooks run last to first, so every server has stopped by then.
  onTestFinished(() => expectHonest(workspaceAt({}, cwd)));
  const model = await startModelServer(respond);
  onTestFinished(() => model.close());
  const command = ['serve', '--task', 'tasks', '--model', 'test-model', '--base-url', model.url, '--jobs', '1'];
  async function serve(flags: string[], env: Invocation['env'] = {}) {
    const { url, stop, error } = await startServing([...command, ...flags], { cwd, env });
    if (error) throw new Error(error);
    onTestFinished(async () => void (await stop()));
    return { ...clientOf(url), stop };
  }
  return { cwd, model, command, serve };
}

/** A reply that is held back until the test lets it go. */
export function held(response: Response) {
  let release = (): void => {};
  const released = new Promise<Response>((resolve) => {
    release = () => resolve(response);
  });
  return { respond: () => released, release };
}

/** How many requests met each answer: `started`, or the reason for refusing. */
export function tally(answers: { status: number; json: { reason?: string } }[]) {
  const counts: Record<string, number> = {};
  for (const { status, json } of answers) {
    const name = status === 200 ? 'started' : `${status} ${json.reason}`;
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}
