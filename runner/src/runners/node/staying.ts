import { textIn } from '../../environments/dependencies.ts';
import { packageScriptsIn } from '../manifests.ts';
import type { Staying } from '../runner.ts';
import { LAUNCHER, READS_ONLY } from './plain.ts';

const STARTS_VITEST = /^(cross-env )?(\w+=\S* +)*(\S*\/)?vitest( |$)/;
const SETS_VARIABLE = /^export \w+=("[^"]*"|\S*)$/;
/** Past these, the text does not say what runs. */
const COMPOUND = /[|&<>`]|\$\(/;
const SOURCE = /\.([cm]?[jt]s|[jt]sx|vue)$/;
/** Vite and its helpers read these once. */
const SETTINGS = /(\.config|rc)\.\w+$/;
const DEEPEST_SCRIPT = 5;

/** Vitest runs each test file in a new process, so only its own start is spared. */
export const staying: Staying = {
  async isAllOf(command, project, isNarrowed) {
    const all = stepsOf(command, packageScriptsIn((await textIn(project, 'package.json')) ?? ''));
    const steps = all.filter((step) => !SETS_VARIABLE.test(step) && !(isNarrowed && READS_ONLY.test(step)));
    return steps.length === 1 && STARTS_VITEST.test(steps[0] ?? '') && !all.some((step) => COMPOUND.test(step));
  },
  reloads: (path) => SOURCE.test(path) && !SETTINGS.test(path),
};

/** The programs that a command starts, through any scripts of the package. */
function stepsOf(command: string, scripts: Record<string, string>, depth = 0): string[] {
  return command.split(/&&|[;\n]/).flatMap((text) => {
    const step = text.trim().replace(LAUNCHER, '');
    const [name = ''] = step.split(' ');
    if (step === text.trim() || !Object.hasOwn(scripts, name) || depth > DEEPEST_SCRIPT) return step || [];
    const own = [scripts[`pre${name}`], scripts[name] + step.slice(name.length), scripts[`post${name}`]];
    return stepsOf(own.join('\n'), scripts, depth + 1);
  });
}
