import type { AgentPolicy } from '../../../../shared/formats/agent.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { AgentHost, type AgentPlace } from '../../sandbox/agent/host.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { remember } from '../../system/concurrency.ts';
import { type AgentProject, openProject } from './project.ts';

/** For each task of a campaign, its project and the place where its agent runs. Nothing is opened until it is needed. */
export class AgentPlaces {
  readonly #prepared = new Map<string, Promise<{ project: AgentProject; place: AgentPlace }>>();
  #host: Promise<AgentHost> | undefined;

  constructor(
    private readonly agent: AgentPolicy,
    private readonly sandbox: Sandbox,
    private readonly usualImage: string | undefined,
  ) {}

  /** Throws `SandboxError` where the agent could not start. */
  prepare(started: { task: Task; folder: string }): Promise<{ project: AgentProject; place: AgentPlace }> {
    const { preset, image } = this.agent;
    return remember(this.#prepared, started.task.contract, async () => {
      this.#host ??= AgentHost.open({
        image: this.usualImage,
        preset: preset?.name,
        version: preset?.version,
        base: preset?.base ?? image,
      });
      const project = await openProject(started, this.sandbox);
      const place = await (await this.#host).prepare({ spec: image ? { image } : project.spec, start: project.start });
      return { project, place };
    });
  }

  async close(): Promise<void> {
    await (await this.#host?.catch(() => undefined))?.close();
  }
}
