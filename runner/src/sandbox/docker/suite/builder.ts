import { excerpt } from '../../../../../shared/text.ts';
import { CommandWatch, quote } from '../../../environments/command.ts';
import { cureFor } from '../../../environments/image/cures.ts';
import type { InstallStep, LayerBuilder } from '../../../environments/image/layers.ts';
import { HOME, ROOT } from '../../../environments/image/layout.ts';
import { notify, startProgress } from '../../../system/events.ts';
import { toScrub } from '../../../system/secrets.ts';
import { SandboxError } from '../../sandbox.ts';
import type { ShellContainer } from './container.ts';

const STEP_SECONDS = 3600;
const TICK_MS = 1000;
const SHOWN_LINES = 25;
const SHOWN_LENGTH = 2500;

export function builderIn(container: ShellContainer): LayerBuilder {
  return {
    put: (files, mtime) => container.put(files, mtime),
    get: (path) => container.get(path),
    step: (script) => step(container, script),
    install: (each) => install(container, each),
  };
}

async function install(container: ShellContainer, step: InstallStep): Promise<void> {
  const { command, name, env, exports = [], secrets = [], isRebuild } = step;
  const shortly = excerpt(name ?? command, 120);
  notify(
    isRebuild ? `Building, once for this commit: ${shortly}` : `Installing, once for these dependencies: ${shortly}`,
  );
  const progress = startProgress('Seconds spent on this step', 0);
  const ticking = setInterval(() => progress.advance(), TICK_MS);
  const script = [`cd ${ROOT} || exit`, ...exports, `sh -c ${quote(command)}`].join('\n');
  const { problem, log } = await attempt(container, script, env).finally(() => {
    clearInterval(ticking);
    progress.finish();
  });
  if (problem === null) return;
  const shown = toScrub(secrets)(log).split('\n').slice(-SHOWN_LINES).join('\n').slice(-SHOWN_LENGTH);
  const which = name ? `for ${name}` : `\`${command}\``;
  throw new SandboxError(
    'install-failed',
    `The ${isRebuild ? 'build' : 'install'} step ${which} ${problem}. The end of its log:\n${shown}\n${cureFor(log, isRebuild)}`,
  );
}

async function step(container: ShellContainer, script: string): Promise<string> {
  const { problem, log } = await attempt(container, `set -e\n${script}`, {});
  if (problem === null) return log;
  throw new SandboxError(
    'container-failed',
    `Copying the project into its image ${problem}:\n${log.slice(-1000)}\nA suite's image needs sh and coreutils.`,
  );
}

async function attempt(
  container: ShellContainer,
  script: string,
  env: Record<string, string>,
): Promise<{ problem: string | null; log: string }> {
  const watch = new CommandWatch({ seconds: STEP_SECONDS });
  const running = container.run(script, { user: 0, env: { HOME, ...env }, onOutput: watch.log.add });
  const code = await Promise.race([running, watch.ended.then(() => null)]).finally(() =>
    watch.end({ kind: 'exited', code: 0 }),
  );
  const problem = code === null ? `did not end in ${STEP_SECONDS} s` : `ended with status ${code}`;
  return { problem: code === 0 ? null : problem, log: `${watch.log}`.trimEnd() };
}
