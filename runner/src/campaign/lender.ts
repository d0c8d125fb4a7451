import { type SandboxOptions, withSandbox } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

/** Lends a sandbox to a campaign, with a signal that asks it to wind down. */
export type SandboxScope = <T>(
  options: SandboxOptions,
  work: (sandbox: Sandbox, signal?: AbortSignal) => Promise<T>,
) => Promise<T>;

/** Opens the sandbox that the options name. The first Ctrl-C winds the campaign down, and the second ends it. */
export const lendSandbox: SandboxScope = (options, work) => withSandbox(options, work, { windsDown: true });
