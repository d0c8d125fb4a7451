import { execFile } from 'node:child_process';
import { connect as connectTo } from 'node:net';
import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { PRESET_COMMAND, PRESETS, type Preset, TOOLKIT } from '../../runner/src/sandbox/agent/presets.ts';
import { RELAY_VARIABLES, Relay } from '../../runner/src/sandbox/agent/relay.ts';
import { obtainToolkit } from '../../runner/src/sandbox/agent/toolkit.ts';
import { connect, whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { obtainImage } from '../../runner/src/sandbox/docker/images.ts';
import type { ModelServer } from './model-server.ts';
import { hasSuites, SUITE_IMAGE } from './suites.ts';

/** Claude Code and Codex are installed in it, and it has the glibc and bash that Claude Code needs. */
export const NODE_IMAGE = 'node:22-slim';
/** The same with git, which a hook needs. */
export const GIT_IMAGE = 'node:22';
export const hasRealAgents = hasSuites && !(await whyNoDocker(NODE_IMAGE)) && !(await whyNoDocker(GIT_IMAGE));
if (hasSuites && !hasRealAgents)
  console.warn(`The tests of Claude Code and Codex are skipped: they need ${NODE_IMAGE} and ${GIT_IMAGE}.`);

const docker = async (...words: string[]) => (await promisify(execFile)('docker', words)).stdout;

/**
 * A container with a real agent and no network, for the length of a test. It has none of this machine's variables, and
 * its one way out leads to `server`. `mounts` maps folders of this machine to places where it can read them.
 */
export async function startRealAgent(
  name: 'claude-code' | 'codex',
  server: ModelServer,
  mounts: Record<string, string>,
) {
  const engine = await connect();
  const any = await obtainImage(engine, SUITE_IMAGE);
  const order = { name, preset: PRESETS[name] as Preset, first: undefined, any, signal: new AbortController().signal };
  const { volume } = await obtainToolkit(engine, order);
  const variables = {
    ...{ ...RELAY_VARIABLES, HOME: '/var/tmp/home', PATCHDESK_REQUEST: '/var/tmp/request.md' },
    ...{ PATCHDESK_MODEL: 'test-model', PATCHDESK_MAX_OUTPUT_TOKENS: '32000' },
  };
  const settings = [
    ...Object.entries({ ...mounts, [volume]: TOOLKIT }).map(([from, to]) => `--volume=${from}:${to}:ro`),
    ...Object.entries(variables).map(([variable, value]) => `--env=${variable}=${value}`),
    ...['--detach', '--init', '--pull=never', '--network=none', '--user=65534:65534', '--cap-drop=ALL'],
  ];
  const id = (await docker('run', ...settings, GIT_IMAGE, 'sleep', '1800')).trim();
  let relay: Relay | undefined;
  onTestFinished(async () => {
    await relay?.close();
    await docker('rm', '--force', id);
  });
  relay = await Relay.start(engine, any, id, (connection) => carry(connection, server));
  await docker('exec', id, 'mkdir', '/var/tmp/home', '/var/tmp/project');
  /** Runs a script in the project's folder, and gives what it printed. Throws if it fails. */
  const shell = (script: string, ...words: string[]) =>
    docker('exec', '--workdir=/var/tmp/project', id, 'sh', '-ec', `exec 2>&1\n${script}`, 'sh', ...words);
  return {
    shell,
    /** Lets the agent work on a request there, until it ends. */
    ask: (request: string, ...flags: string[]) =>
      shell(`printf %s "$1" >"$PATCHDESK_REQUEST"; shift; ${PRESET_COMMAND} "$@"`, request, ...flags),
  };
}

function carry(connection: Duplex, server: ModelServer) {
  const socket = connectTo(Number(new URL(server.url).port), '127.0.0.1');
  socket.on('error', () => connection.destroy());
  connection.on('close', () => socket.destroy());
  connection.pipe(socket).pipe(connection);
}
