import { quote } from '../command.ts';
import { at, pick, textsIn } from '../fingerprint/text.ts';
import { type Needs, NOTHING } from './needs.ts';
import { extrasOf, groupArguments, pipStep } from './pip.ts';
import { keysAmong, normalised, type PythonProject } from './project.ts';

const VENV = '/opt/venv';

/** A tool that installs a project by its own settings and lock file. */
interface Manager {
  isUsedBy(project: PythonProject): boolean;
  /** The tool itself, as a requirement. */
  requirement(project: PythonProject): string;
  variables?: string;
  /** `isExact` says that the needs name every group that is wanted. */
  steps(project: PythonProject, needs: Needs, isExact: boolean): string[];
}

const flags = (flag: string, names: string[]): string => names.map((name) => ` ${flag} ${quote(name)}`).join('');

/** Those of the names that a manifest of the project has in one of the tables. These tools refuse any other. */
function known({ pyproject, members }: PythonProject, names: string[], ...tables: string[][]): string[] {
  const manifests = [pyproject, ...members];
  return [...new Set(manifests.flatMap((each) => tables.flatMap((keys) => keysAmong(at(each, ...keys), names))))];
}

function knownExtras(project: PythonProject, needs: Needs): string[] {
  return known(project, extrasOf(project, needs), ['project', 'optional-dependencies'], ['tool', 'poetry', 'extras']);
}

const uv: Manager = {
  isUsedBy: ({ paths, pyproject }) =>
    at(pyproject, 'project') !== undefined || at(pyproject, 'tool', 'uv', 'workspace') !== undefined
      ? paths.includes('uv.lock') || Object.keys(pick(at(pyproject, 'tool', 'uv'), UV_SETTINGS)).length > 0
      : false,
  requirement: ({ pyproject }) =>
    `uv${`${at(pyproject, 'tool', 'uv', 'required-version') ?? ''}`.replace(/^\d/, '==$&')}`,
  variables: `UV_PROJECT_ENVIRONMENT=${VENV} UV_PYTHON=${VENV}/bin/python`,
  steps(project, needs, isExact) {
    const groups = known(project, needs.groups, ['dependency-groups']);
    const scope = `${project.members.length > 0 ? ' --all-packages' : ''}${isExact ? ' --no-default-groups' : ''}`;
    return [`uv sync --inexact${scope}${flags('--group', groups)}${flags('--extra', knownExtras(project, needs))}`];
  },
};
/** pip knows nothing of these, and would ask its index for a workspace's member by name. */
const UV_SETTINGS = /^(sources|workspace|index|(override|constraint)-dependencies)$/;

const poetry: Manager = {
  isUsedBy: ({ paths, pyproject }) =>
    at(pyproject, 'tool', 'poetry') !== undefined
      ? paths.includes('poetry.lock') ||
        Object.keys(pick(at(pyproject, 'tool', 'poetry'), /dependencies|group/)).length > 0
      : paths.includes('poetry.lock') && at(pyproject, 'project') !== undefined,
  requirement: ({ text }) => (/^#.* by Poetry 1\./.test(text('poetry.lock')) ? 'poetry<2' : 'poetry'),
  steps(project, needs) {
    const { pyproject } = project;
    const groups = known(project, needs.groups, ['tool', 'poetry', 'group']);
    const optional = groups.filter((name) => at(pyproject, 'tool', 'poetry', 'group', name, 'optional'));
    const root = hasPoetryRoot(project) ? '' : ' --no-root';
    return [
      `poetry install --no-interaction${root}${flags('--with', optional)}${flags('-E', knownExtras(project, needs))}`,
    ];
  },
};

/** Poetry refuses to install a project in which it finds no package of the project's name. */
function hasPoetryRoot({ paths, pyproject }: PythonProject): boolean {
  const settings = at(pyproject, 'tool', 'poetry');
  const name = normalised(`${at(pyproject, 'project', 'name') ?? at(settings, 'name')}`);
  const tops = paths.map((path) => normalised(/^(?:src\/)?([^/]*?)(\/|\.py$)/.exec(path)?.[1] ?? ''));
  return at(settings, 'packages') !== undefined || tops.includes(name);
}

const pdm: Manager = {
  isUsedBy: ({ paths, pyproject }) => paths.includes('pdm.lock') && at(pyproject, 'project') !== undefined,
  // The newest releases of PDM's own dependencies can break it.
  requirement: () => 'pdm[locked]',
  variables: 'PDM_CHECK_UPDATE=false PDM_IGNORE_SAVED_PYTHON=1',
  steps(project, needs) {
    const locked = (/^groups = \[([^\]]*)/m.exec(project.text('pdm.lock'))?.[1] ?? '').match(/[\w.-]+/g) ?? [];
    const isLocked = (name: string): boolean => locked.map(normalised).includes(normalised(name));
    const extras = knownExtras(project, needs);
    const optional = at(project.pyproject, 'project', 'optional-dependencies');
    // PDM refuses a group that its lock file leaves out.
    const rest = [
      ...extras.flatMap((name) => (isLocked(name) ? [] : textsIn(at(optional, name)).map((each) => [each]))),
      ...groupArguments(
        project,
        needs.groups.filter((name) => !isLocked(name)),
      ),
    ];
    const groups = [...extras, ...needs.groups].filter(isLocked);
    return [`pdm install${flags('-G', groups)}`, ...pipStep({ ...NOTHING, arguments: rest })];
  },
};

/** The steps by which a project's own tool installs it, if it has one. They leave `needs.arguments` to pip. */
export function managerSteps(project: PythonProject, needs: Needs, isExact: boolean): string[] | undefined {
  const manager = [uv, pdm, poetry].find((each) => each.isUsedBy(project));
  if (!manager) return undefined;
  // The tool's own dependencies must not mix with the project's.
  return [
    `python -m pip install ${quote(manager.requirement(project))} && python -m venv ${VENV}`,
    [`export VIRTUAL_ENV=${VENV} PATH="${VENV}/bin:$PATH"`, manager.variables ?? []].flat().join(' '),
    ...manager.steps(project, needs, isExact),
  ];
}
