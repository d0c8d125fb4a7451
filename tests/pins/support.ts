// Where they can, the pins see only the built command and API, so that the source may be laid out in any way.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const FROZEN = join(ROOT, 'tests/frozen');
export const TASKS = join(FROZEN, 'tasks-v1');
export const WASM = ['--sandbox', 'wasm'];
const DIST = join(ROOT, 'runner/dist');

export const importApi = () => import(pathToFileURL(join(DIST, 'index.js')).href);
export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));
/** What release 03ce3c4 gave. */
export const released = (name: string) => readJson(FROZEN, 'pins-v1', `${name}.json`);

export function expectSame(name: string, actual: unknown) {
  expect(actual).toEqual(released(name));
}

/** What the defaults give: prompt 2 and reader 2. Stored runs are verified by them, so these files never change. */
export function expectAsPinned(name: string, lines: string[]) {
  return expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(join(ROOT, 'tests/pins/defaults', `${name}.txt`));
}

/** A request as a person can read it in a diff. */
export function linesOf({ messages, ...settings }: Heard['body']): string[] {
  return [`=== ${JSON.stringify(settings)}`, ...messages.flatMap(({ role, content }) => [`--- ${role}`, content])];
}

/** What has been deleted on purpose. CHANGELOG.md gives the upgrade step for each. */
const DELETED = ['init --tests VALUE'];

/** Later releases may add to the list, and may lose nothing else from it. */
export function expectKept(name: string, actual: string[]) {
  const lost = released(name).filter((item: string) => !actual.includes(item) && !DELETED.includes(item));
  expect.soft(lost, `lost from ${name}`).toEqual([]);
}

/** Every field's path, alone and with its type. A null has no type to keep. */
export function fieldsOf(value: unknown, path = '$'): string[] {
  if (value === null || value === undefined) return [path];
  const isList = Array.isArray(value);
  const entries = typeof value === 'object' ? Object.entries(value) : [];
  const inner = entries.flatMap(([key, each]) => fieldsOf(each, isList ? `${path}[]` : `${path}.${key}`));
  return [...new Set([path, `${path}: ${isList ? 'array' : typeof value}`, ...inner])].sort();
}

/** An empty folder to run commands in, with its own settings. It lasts until the test ends. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), 'patchdesk-pin-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PATCHDESK|NEBIUS)_|_API_KEY$/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    XDG_CONFIG_HOME: join(folder, 'settings'),
    DOCKER_HOST: `unix://${join(folder, 'no-engine.sock')}`,
  };
  const start = (...args: string[]) => spawn(process.execPath, [join(DIST, 'cli.js'), ...args], { cwd: folder, env });
  async function run(args: string[], status = 0) {
    const child = start(...args);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    expect(code, `patchdesk ${args.join(' ')}\n${stderr}\n${stdout.slice(0, 2000)}`).toBe(status);
    return stdout;
  }
  function write(path: string, content: string) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const runJson = async (args: string[], status = 0) => JSON.parse(await run([...args, '--json'], status));
  return { folder, start, run, runJson, write };
}

export function completion(content: string) {
  const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }];
  return JSON.stringify({ choices, usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } });
}

export interface Heard {
  /** The title of the task, and how many requests for it came before this one. */
  title: string;
  turn: number;
  body: { messages: { role: string; content: string }[] };
}

/** A chat server on loopback. `reply` gives the whole response body. */
export async function modelServer(reply: (request: Heard) => string) {
  const heard: Heard[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const body = (await json(request)) as Heard['body'];
    const title = /^Case (.+)$/m.exec(body.messages.map(({ content }) => content).join('\n'))?.[1] ?? '';
    const entry = { title, turn: heard.filter((each) => each.title === title).length, body };
    heard.push(entry);
    response.writeHead(200, { 'content-type': 'application/json' }).end(reply(entry));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const bodiesOf = (title: string) => heard.filter((each) => each.title === title).map(({ body }) => body);
  return { url, heard, bodiesOf, flags: ['--base-url', url, '--model', 'pinned', ...WASM] };
}

export const fenced = (code: string) => `\`\`\`python\n${code}\`\`\``;
export const RIGHT = fenced('def total(items):\n    return sum(items)\n');
export const WRONG = fenced('def total(items):\n    return 3\n');
