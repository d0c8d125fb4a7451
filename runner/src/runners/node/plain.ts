import { textIn } from '../../environments/dependencies.ts';
import type { Snapshot } from '../../system/repository.ts';
import { packageScriptsIn } from '../manifests.ts';

export const LAUNCHER = /^((p?npm|yarn)( (run(-script)?|exec|-s|--silent))*|p?npx|node --run) +/;
/** Programs that read the code and run none of it, and the scripts that are named for such work. */
export const READS_ONLY =
  /^(eslint|oxlint|oxfmt|biome|prettier|standard|xo|tsd|attw|publint|knip)\b|^(tsc|tsgo|vue-tsc)\b.*--noEmit|^([\w-]+:)?(lint|types?|type-?check|typescript|format|fmt)(:[\w-]+)?($|\s)/;

const COVERAGE_FLAG = /(?<=\b(vitest|jest)\b.*) --coverage(?= -|$)/;

/** The steps of the `test` script without its linters, type checks and coverage. `undefined` where it has none, or nothing else. */
export async function plainTestScript(project: Snapshot): Promise<string | undefined> {
  const scripts = packageScriptsIn((await textIn(project, 'package.json')) ?? '');
  const steps = ['pretest', 'test', 'posttest']
    .flatMap((name) => scripts[name]?.split('&&') ?? [])
    .map((step) => step.trim());
  const kept = steps
    .filter((step) => !READS_ONLY.test(step.replace(LAUNCHER, '')))
    .map((step) => step.replace(COVERAGE_FLAG, ''));
  if (kept.length === 0 || kept.join() === steps.join() || steps.some((step) => /[;|]/.test(step))) return undefined;
  // A package manager that only starts the runner would take a third of a short try.
  const direct = kept.map((step) => {
    const [, runner = ''] = /^(vitest|jest|mocha|ava)(?: |$)/.exec(step.replace(LAUNCHER, '')) ?? [];
    return runner && !(runner in scripts) ? step.replace(LAUNCHER, '') : step;
  });
  return `export PATH="$PWD/node_modules/.bin:$PATH"; ${direct.join(' && ')}`;
}
