import { ChildProcess } from 'node:child_process';
import Module from 'node:module';
import { keepingPreload, PRELOAD_OPTION } from './protocol.ts';
import { CHANNEL } from './run.ts';

/** What Node passes on to the system when it starts a process. */
export interface Start {
  file: string;
  args: string[];
  cwd?: string;
  envPairs: string[];
}

export function variableIn({ envPairs }: Start, name: string): string | undefined {
  return envPairs.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1);
}

export function setVariable(start: Start, name: string, value?: string): void {
  start.envPairs = start.envPairs.filter((pair) => !pair.startsWith(`${name}=`));
  if (value !== undefined) start.envPairs.push(`${name}=${value}`);
}

/** Calls `prepare` before each process is started. It may change what is started. */
export function beforeSpawn(prepare: (start: Start, child: ChildProcess) => void): void {
  const prototype = ChildProcess.prototype as unknown as { spawn(this: ChildProcess, start: Start): unknown };
  const { spawn } = prototype;
  prototype.spawn = function (start) {
    if (start.envPairs && start.args) prepare(start, this);
    return spawn.call(this, start);
  };
}

/** Lets `replace` see each CommonJS module as it is required, and give another in its place. */
export function afterRequire(replace: (exports: unknown, request: string, parent: string) => unknown): void {
  const loader = Module as unknown as { _load(request: string, parent?: Module, ...rest: unknown[]): unknown };
  const load = loader._load;
  loader._load = function (request, parent, ...rest) {
    return replace(load.call(this, request, parent, ...rest), request, parent?.filename ?? '');
  };
}

const option = process.env[PRELOAD_OPTION] ?? '';

export function addPreload(start: Start): void {
  const options = variableIn(start, 'NODE_OPTIONS') ?? '';
  if (!options.includes(option)) setVariable(start, 'NODE_OPTIONS', `${option} ${options}`);
}

/** Scripts often set NODE_OPTIONS, by themselves or with cross-env, and would drop the preload before the runner starts. */
export function passPreloadOn(): void {
  beforeSpawn((start) => {
    if (variableIn(start, CHANNEL) === undefined) return;
    addPreload(start);
    const script = start.args.indexOf('-c') + 1;
    if (script > 0 && /sh$/.test(start.file)) start.args[script] = keepingPreload(start.args[script] ?? '');
  });
}

let isHidden = false;
export const isPreloadHidden = (): boolean => isHidden;

/** Tests see the project's own NODE_OPTIONS, and the programs that they start run without the preload. */
export function hidePreload(): void {
  isHidden = true;
  const own = process.env.NODE_OPTIONS?.split(option).join('').trim();
  if (own) process.env.NODE_OPTIONS = own;
  else delete process.env.NODE_OPTIONS;
}
