import type { EnvironmentSpec } from '../../../../shared/formats/suite.ts';
import type { Snapshot } from '../../system/repository.ts';
import { at } from '../fingerprint/text.ts';
import { pythonBuildOf } from '../rebuild/python-build.ts';
import { needsTools, pythonMinor, USUAL_MINOR } from './image.ts';
import { managerSteps } from './managers.ts';
import {
  DEVELOPMENT_NAMES,
  fromPipWords,
  isEmpty,
  joined,
  type Needs,
  NOTHING,
  needsNamed,
  TEST_NAMES,
} from './needs.ts';
import { noxNeeds } from './nox.ts';
import { pipStep, pipSteps } from './pip.ts';
import { iniIn, type PythonProject, readPythonProject } from './project.ts';
import { toxNeeds } from './tox.ts';
import { workflowNeeds } from './workflow.ts';

export async function proposePython(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  if (!start.entries.some(({ path }) => path.endsWith('.py'))) return undefined;
  const project = await readPythonProject(start);
  const minor = pythonMinor(project);
  const install = installSteps(project, minor);
  const isFull = (await pythonBuildOf(start))?.extensions !== undefined || needsTools(project, install);
  // Without a base, the sandbox's own image is taken.
  if (minor === USUAL_MINOR && !isFull) return { install };
  return { base: `python:3.${minor}${isFull ? '' : '-slim'}`, install };
}

function installSteps(project: PythonProject, minor: number): string[] {
  const automated = [toxNeeds(project, minor), noxNeeds(project.text('noxfile.py'))].find((each) => !isEmpty(each));
  const { extras, groups, arguments: last } = automated ?? NOTHING;
  const needs = joined(declaredNeeds(project, automated !== undefined), { extras, groups, arguments: [] });
  const runner = fromPipWords(['pytest', ...pluginsFor(project)]);
  const managed = managerSteps(project, needs, groups.length > 0);
  if (managed) return [...managed, ...pipStep(joined({ ...runner, arguments: [...needs.arguments, ...last] }, runner))];
  // What tox or nox names comes last, so that its versions hold where a requirements file pins others.
  if (last.length === 0) return pipSteps(project, joined(needs, runner));
  return [...pipSteps(project, needs), ...pipStep(joined({ ...NOTHING, arguments: last }, runner))];
}

/** CI often adds extras to what the manifest names for tests. Its other packages count where nothing else names any. */
function declaredNeeds(project: PythonProject, isAutomated: boolean): Needs {
  const named = needsNamed(project, TEST_NAMES);
  if (isAutomated) return named;
  const ci = workflowNeeds(project);
  const own = isEmpty(named) ? needsNamed(project, DEVELOPMENT_NAMES) : named;
  return isEmpty(own) ? ci : joined(own, { ...NOTHING, extras: ci.extras });
}

/** pytest refuses to start where its settings hold an option of a plugin that is missing. */
function pluginsFor({ pyproject, setupCfg, text }: PythonProject): string[] {
  const own = at(pyproject, 'tool', 'pytest');
  const tables = [own, at(own, 'ini_options'), setupCfg['tool:pytest']];
  const options = [...tables, ...['pytest.ini', 'tox.ini'].map((path) => iniIn(text(path)).pytest)]
    .flatMap((table) => at(table, 'addopts') ?? [])
    .join(' ');
  const plugins = {
    'pytest-cov': /--cov\b/,
    'pytest-xdist': /(^|\s)(-n|--numprocesses|--dist\b)/,
    'pytest-timeout': /--timeout\b/,
  };
  return Object.entries(plugins).flatMap(([name, option]) => (option.test(options) ? name : []));
}
