import { availableParallelism } from 'node:os';
import { Exit, InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import type { Sandbox } from './sandbox.ts';

export const SANDBOX_CHOICES = ['auto', 'wasm', 'docker', 'nebius', 'queue'] as const;

const MOST_DEFAULT_JOBS = 8;
const ECHO_MS = 250;
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface SandboxOptions {
  sandbox?: (typeof SANDBOX_CHOICES)[number];
  image?: string;
  jobs?: number;
  queue?: string;
  allowPaid?: boolean;
}

/** For the commands that may also run a suite with no sandbox. A campaign never does. */
export interface SandboxOrHostOptions extends Omit<SandboxOptions, 'sandbox'> {
  sandbox?: SandboxOptions['sandbox'] | 'host';
}

/** Opens the sandbox that the flags ask for. One that is asked for by name is never replaced by another. */
export async function openSandbox(options: SandboxOrHostOptions): Promise<Sandbox> {
  const { sandbox = 'auto', queue } = options;
  // An empty PATCHDESK_IMAGE means none.
  const image = (options.image ?? process.env.PATCHDESK_IMAGE) || undefined;
  const jobs = options.jobs ?? Math.min(availableParallelism(), MOST_DEFAULT_JOBS);
  if (queue !== undefined && sandbox !== 'queue') throw new InputError('--queue needs --sandbox queue.');
  switch (sandbox) {
    case 'auto':
      return (await import('./auto.ts')).openAuto({ image, jobs }, (name) =>
        openSandbox({ ...options, sandbox: name }),
      );
    case 'wasm':
      return (await import('./wasm/open.ts')).openWasm({ jobs });
    case 'docker':
      return (await import('./docker/open.ts')).openDocker({ image, jobs });
    case 'host':
      return (await import('./host/open.ts')).openHost({ jobs });
    case 'nebius':
      return (await import('./nebius/open.ts')).openNebius({ image, jobs, allowPaid: options.allowPaid });
    case 'queue':
      // Without --jobs the queue takes as many as its workers offer, whatever this machine's cores.
      return (await import('./queue/open.ts')).openQueue({ url: queue, jobs: options.jobs });
  }
}

export interface StopOptions {
  /**
   * The work watches its signal and winds down by itself, so the first Ctrl-C only aborts that signal and the sandbox
   * stays open until the work ends. A second Ctrl-C ends the process.
   */
  windsDown?: boolean;
}

/** Opens a sandbox, runs `work` and closes the sandbox, also when a signal stops the process. */
export async function withSandbox<T>(
  options: SandboxOrHostOptions,
  work: (sandbox: Sandbox, stop: AbortSignal) => Promise<T>,
  { windsDown = false }: StopOptions = {},
): Promise<T> {
  const sandbox = await openSandbox(options);
  const stop = new AbortController();
  let leaving: Promise<never> | undefined;
  let askedAt = 0;
  const onSignal = (signal: NodeJS.Signals): void => {
    // A closing terminal, or a wrapper such as npx, passes one request to stop on twice.
    if (windsDown && stop.signal.aborted && (signal === 'SIGHUP' || Date.now() - askedAt < ECHO_MS)) return;
    askedAt ||= Date.now();
    if (leaving) process.exit(Exit.inconclusive);
    const mustLeave = stop.signal.aborted || !windsDown;
    stop.abort();
    if (!mustLeave) return;
    notify('Stopped early.');
    const exit = (): never => process.exit(Exit.inconclusive);
    leaving = sandbox.close().then(exit, exit);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  try {
    return await work(sandbox, stop.signal);
  } finally {
    await (leaving ?? sandbox.close());
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  }
}
