import { randomUUID } from 'node:crypto';
import type Docker from 'dockerode';
import { SandboxError } from '../sandbox.ts';
import { IDLE_SECONDS } from '../supervisor/settings.ts';
import { type ContainerSpec, LABEL } from './confinement.ts';
import { Container } from './container.ts';
import { fromEngine } from './engine.ts';

/** Well short of the supervisor's own deadline, so that no check is sent to a container as it ends. */
const KEPT_IDLE_MS = (IDLE_SECONDS / 2) * 1000;
const ABANDONED_SECONDS = 300;

export function isSameSpec(a: ContainerSpec, b: ContainerSpec): boolean {
  return a.image.id === b.image.id && a.preload === b.preload && a.megabytes === b.megabytes;
}

/** A runner that was killed between making a container and starting it leaves one that can never end by itself. */
export async function removeAbandoned(docker: Docker): Promise<void> {
  const unstarted = await fromEngine(
    docker.listContainers({ all: true, filters: { label: [LABEL], status: ['created'] } }),
  );
  const abandoned = unstarted.filter(({ Created }) => Date.now() / 1000 - Created > ABANDONED_SECONDS);
  await Promise.allSettled(abandoned.map(({ Id }) => fromEngine(docker.getContainer(Id).remove({ v: true }))));
}

/** Owns a runner's containers: starts them, keeps the idle ones warm, and removes them all in the end. */
export class ContainerPool {
  private readonly owner = randomUUID();
  private readonly all = new Set<Container>();
  private idle: { container: Container; since: number }[] = [];
  private isClosed = false;

  constructor(
    private readonly docker: Docker,
    private readonly mostIdle: number,
  ) {}

  async start(spec: ContainerSpec): Promise<Container> {
    if (this.isClosed) throw new SandboxError('closed', 'The sandbox was closed.');
    const container = new Container(spec);
    this.all.add(container);
    try {
      await container.start(this.docker, this.owner);
      return container;
    } catch (error) {
      this.discard(container);
      throw error;
    }
  }

  /** Whether a container of this kind is running or starting, busy or idle. */
  has(spec: ContainerSpec): boolean {
    return [...this.all].some((container) => container.isUsable && isSameSpec(container.spec, spec));
  }

  take(spec: ContainerSpec): Container | undefined {
    this.prune();
    const at = this.idle.findLastIndex(({ container }) => isSameSpec(container.spec, spec));
    return at < 0 ? undefined : this.idle.splice(at, 1)[0]?.container;
  }

  release(container: Container): void {
    this.idle.push({ container, since: Date.now() });
    this.prune();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.all].map((container) => container.remove()));
  }

  private prune(): void {
    const excess = this.idle.length - this.mostIdle;
    this.idle = this.idle.filter(({ container, since }, at) => {
      const isKept = container.isUsable && at >= excess && Date.now() - since < KEPT_IDLE_MS;
      if (!isKept) this.discard(container);
      return isKept;
    });
  }

  private discard(container: Container): void {
    void container.remove().then(() => this.all.delete(container));
  }
}
