import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type Docker from 'dockerode';
import * as z from 'zod/mini';
import { jsonIn } from '../../../../shared/text.ts';
import { codeOf } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { readText } from '../../system/text.ts';
import { SandboxError } from '../sandbox.ts';

const HUB = 'https://index.docker.io/v1/';
const HELPER_TIMEOUT_MS = 60_000;

const Text = z.nullish(z.string());
const Config = z.object({
  currentContext: Text,
  auths: z.nullish(z.record(z.string(), z.object({ auth: Text, identitytoken: Text }))),
  credsStore: Text,
  credHelpers: z.nullish(z.record(z.string(), z.string())),
});
const Context = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });
const Login = z.object({ Username: z.string(), Secret: z.string() });

function configFolder(): string {
  return process.env.DOCKER_CONFIG || join(homedir(), '.docker');
}

/** Like the `docker` command, it goes on without a file that it cannot read. */
function readConfig(): z.infer<typeof Config> {
  const path = join(configFolder(), 'config.json');
  try {
    return existsSync(path) ? Config.parse(JSON.parse(readText(path).trim() || '{}')) : {};
  } catch {
    // A parser's message can quote a password.
    notify(`${path} cannot be read as Docker's settings, so its context and logins are not used.`);
    return {};
  }
}

export interface DockerContext {
  name: string;
  host: string;
  tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
}

/** The context that the `docker` command would use, or `null` for the default one. */
export function currentContext(): DockerContext | null {
  const name = process.env.DOCKER_CONTEXT || readConfig().currentContext;
  if (!name || name === 'default') return null;
  const pathOf = (kind: string, file: string): string =>
    join(configFolder(), 'contexts', kind, hash('sha256', name), file);
  const meta = pathOf('meta', 'meta.json');
  const context = existsSync(meta) ? Context.safeParse(jsonIn(readText(meta))).data : undefined;
  if (!context) {
    const advice = 'Choose another with docker context use, set DOCKER_HOST, or use --sandbox wasm.';
    throw new SandboxError('engine-down', `The Docker context ${JSON.stringify(name)} is not defined. ${advice}`);
  }
  const files = ['ca', 'cert', 'key'].map((part) => [part, pathOf('tls', `docker/${part}.pem`)] as const);
  const tls = files.filter(([, path]) => existsSync(path)).map(([part, path]) => [part, readFileSync(path)]);
  return { name, host: context.Endpoints.docker.Host, tls: Object.fromEntries(tls) };
}

/** The registry of an image, under the name that `docker login` keeps for it. */
function registryOf(image: string): string {
  const [first = '', ...rest] = image.split('/');
  const isHost = rest.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  return isHost && !['docker.io', 'index.docker.io'].includes(first) ? first : HUB;
}

/** What `docker login` stored for the image's registry, and for no other. */
export async function loginFor(image: string): Promise<Docker.AuthConfig | undefined> {
  const serveraddress = registryOf(image);
  const { auths, credsStore, credHelpers } = readConfig();
  const helper = new Map(Object.entries(credHelpers ?? {})).get(serveraddress) ?? credsStore;
  if (helper) return askHelper(`docker-credential-${helper}`, serveraddress);
  const hostOf = (address: string): string => address.replace(/^https?:\/\/|\/.*$/g, '');
  const [, stored] = Object.entries(auths ?? {}).find(([key]) => hostOf(key) === hostOf(serveraddress)) ?? [];
  if (stored?.identitytoken) return { serveraddress, identitytoken: stored.identitytoken } as Docker.AuthConfig;
  if (!stored?.auth) return undefined;
  const [username, password] = Buffer.from(stored.auth, 'base64').toString().split(/:(.*)/s);
  return { serveraddress, username, password };
}

async function askHelper(program: string, serveraddress: string): Promise<Docker.AuthConfig | undefined> {
  try {
    const asking = promisify(execFile)(program, ['get'], { timeout: HELPER_TIMEOUT_MS });
    asking.child.stdin?.on('error', () => {}).end(serveraddress);
    const { Username: username, Secret: secret } = Login.parse(JSON.parse((await asking).stdout));
    if (username === '<token>') return { serveraddress, identitytoken: secret } as Docker.AuthConfig;
    return { serveraddress, username, password: secret };
  } catch (error) {
    const hasNoLogin = /credentials not found/i.test((error as { stdout?: string }).stdout ?? '');
    const why = codeOf(error) === 'ENOENT' ? 'is not installed' : 'failed';
    if (!hasNoLogin) notify(`${program} ${why}, so the image is pulled with no login.`);
    return undefined;
  }
}
