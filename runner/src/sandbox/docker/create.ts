import type Docker from 'dockerode';
import { messageOf } from '../../../../shared/text.ts';
import { notify } from '../../system/events.ts';
import { SandboxError } from '../sandbox.ts';
import { fromEngine, statusOf } from './engine.ts';
import { forPodman } from './podman.ts';

interface Limit {
  name: string;
  field: 'Memory' | 'PidsLimit' | 'MemorySwap' | 'NanoCpus' | 'Tmpfs';
  /** The field of the engine's `info` that says whether it has this limit. */
  support?: string;
  /** How the engine names it in a warning or a refusal. */
  words: RegExp;
  /** What a container is asked for in its place. A limit with no substitute is required. */
  without?(host: Docker.HostConfig): Docker.HostConfig;
}

const LIMITS: Limit[] = [
  { name: 'memory', field: 'Memory', support: 'MemoryLimit', words: /memory limit\b/i },
  { name: 'process', field: 'PidsLimit', support: 'PidsLimit', words: /pids limit/i },
  {
    name: 'swap',
    field: 'MemorySwap',
    support: 'SwapLimit',
    words: /swap limit/i,
    without: () => ({ MemorySwap: undefined }),
  },
  {
    name: 'CPU',
    field: 'NanoCpus',
    support: 'CpuCfsQuota',
    words: /NanoCPUs|CPU CFS/i,
    without: () => ({ NanoCpus: undefined }),
  },
  {
    name: 'inode',
    field: 'Tmpfs',
    words: /nr_inodes/,
    without: ({ Tmpfs = {} }) => ({
      Tmpfs: Object.fromEntries(Object.entries(Tmpfs).map(([path, how]) => [path, how.replace(/,nr_inodes=\d+/, '')])),
    }),
  },
];

interface Engine {
  version: string;
  /** Makes up for the ways in which its defaults differ from Docker's. */
  adapt(host: Docker.HostConfig): Docker.HostConfig;
  /** The limits that it does not enforce. More can show as containers are made. */
  lacks: Set<Limit>;
  announced: Set<Limit>;
}

const engines = new WeakMap<Docker, Engine>();

async function engineOf(docker: Docker): Promise<Engine> {
  if (!engines.has(docker)) {
    const [{ Version, Components }, info] = await fromEngine(Promise.all([docker.version(), docker.info()]));
    const name = Components?.some(({ Name }) => Name === 'Podman Engine') ? 'podman' : 'docker';
    const lacks = new Set(LIMITS.filter(({ support }) => support && info[support] === false));
    const adapt: Engine['adapt'] = (host) => (name === 'podman' ? forPodman(host, info.Rootless === true) : host);
    const engine = { version: `${name} ${Version}`, adapt, lacks, announced: new Set<Limit>() };
    if (!engines.has(docker)) engines.set(docker, engine);
  }
  return engines.get(docker) as Engine;
}

/** The engine as a run records it, such as `podman 4.3.1, no inode limit`. */
export async function describeEngine(docker: Docker): Promise<string> {
  const { version, lacks } = await engineOf(docker);
  return [version, ...LIMITS.filter((limit) => lacks.has(limit)).map(({ name }) => `no ${name} limit`)].join(', ');
}

/**
 * Creates a container, and makes sure of its limits. Each engine admits to dropping one in another place: rootless
 * Docker in its `info`, Docker in the reply's warnings, and rootless Podman only in the container's settings.
 */
export async function createContainer(
  docker: Docker,
  options: Docker.ContainerCreateOptions,
): Promise<Docker.Container> {
  const engine = await engineOf(docker);
  const wanted = options.HostConfig ?? {};
  const asked = LIMITS.filter(({ field }) => wanted[field]);
  assertEnforced(engine, asked);
  const kept = asked.filter((limit) => !engine.lacks.has(limit));
  const substitutes = asked.filter((limit) => !kept.includes(limit)).map(({ without }) => without?.(wanted));
  const HostConfig = engine.adapt(Object.assign({}, wanted, ...substitutes));
  const reply = await fromEngine(send(docker, { ...options, HostConfig })).catch((error) => {
    const refused = kept.find(({ words }) => statusOf(error) !== undefined && words.test(messageOf(error)));
    if (!refused) throw error;
    engine.lacks.add(refused);
  });
  if (!reply) return createContainer(docker, options);
  const container = docker.getContainer(reply.Id);
  try {
    const { HostConfig: granted } = await fromEngine(container.inspect());
    for (const limit of kept) {
      const isChanged = limit.field !== 'Tmpfs' && granted[limit.field] !== wanted[limit.field];
      if (isChanged || reply.Warnings?.some((warning) => limit.words.test(warning))) engine.lacks.add(limit);
    }
    assertEnforced(engine, asked);
    return container;
  } catch (error) {
    await fromEngine(container.remove({ v: true })).catch(() => {});
    throw error;
  }
}

/** The client library's own method drops the warnings from its result. */
function send(docker: Docker, options: object): Promise<{ Id: string; Warnings?: string[] | null }> {
  const request = { path: '/containers/create?', method: 'POST', options, statusCodes: { 200: true, 201: true } };
  return new Promise((resolve, reject) =>
    docker.modem.dial(request, (error, reply) => (error ? reject(error) : resolve(reply as { Id: string }))),
  );
}

function assertEnforced({ version, lacks, announced }: Engine, asked: Limit[]): void {
  const dropped = asked.filter((limit) => lacks.has(limit));
  const required = dropped.filter(({ without }) => !without).map(({ name }) => name);
  if (required.length > 0) {
    throw new SandboxError(
      'limit-dropped',
      `The engine (${version}) enforces no ${required.join(' or ')} limit, so no container was started. A rootless ` +
        'engine needs cgroup v2, with the memory and pids controllers delegated. Set that up, or use --sandbox wasm.',
    );
  }
  // Inodes count towards the memory limit, so the lack of their own is only recorded.
  for (const limit of dropped.filter((each) => each.support && !announced.has(each))) {
    announced.add(limit);
    notify(`The engine (${version}) enforces no ${limit.name} limit. Checks run without it, and each record says so.`);
  }
}

/** Gives `imageAdvice` only if the image's program is at fault, and not when the engine refused for its own reasons. */
export function startFailure(image: string, error: unknown, imageAdvice: string): SandboxError {
  if (error instanceof SandboxError) return error;
  const said = messageOf(error).trim();
  const isImages = statusOf(error) === undefined || /executable file .*not found|exec format error/i.test(said);
  const advice = isImages ? imageAdvice : "That is the engine's refusal. Check its settings and its log.";
  const message = `The engine could not start a container from ${image}: ${said}\n${advice}`;
  return new SandboxError('container-failed', message, { cause: error });
}
