import { quote } from '../command.ts';
import { at, Table, textsIn } from '../fingerprint/text.ts';
import { fromPipWords, isEmpty, joined, type Needs, NOTHING } from './needs.ts';
import { isPackage, keysAmong, normalised, type PythonProject } from './project.ts';

/** Installs the project, editable, with what its tests need. */
export function pipSteps(project: PythonProject, needs: Needs): string[] {
  const { paths, pyproject } = project;
  const extras = extrasOf(project, needs);
  const optional = at(pyproject, 'project', 'optional-dependencies');
  const itself = isPackage(project)
    ? [['-e', extras.length > 0 ? `.[${extras.join(',')}]` : '.']]
    : [at(pyproject, 'project', 'dependencies'), ...keysAmong(optional, extras).map((name) => at(optional, name))]
        .flatMap(textsIn)
        .map((requirement) => [requirement]);
  const required = paths.includes('requirements.txt') ? [['-r', 'requirements.txt']] : [];
  const all = [...itself, ...required, ...groupArguments(project, needs.groups), ...needs.arguments];
  return pipStep(joined({ ...NOTHING, arguments: all }));
}

export function pipStep(needs: Needs): string[] {
  return isEmpty(needs) ? [] : [`python -m pip install ${needs.arguments.flat().map(quote).join(' ')}`];
}

export function extrasOf({ pyproject, members }: PythonProject, { extras }: Needs): string[] {
  if (!extras.includes('*')) return extras;
  const tables = [pyproject, ...members].flatMap((manifest) => [
    at(manifest, 'project', 'optional-dependencies'),
    at(manifest, 'tool', 'poetry', 'extras'),
  ]);
  return [...new Set(tables.flatMap((table) => Object.keys(Table.parse(table))))];
}

/** Groups are expanded here, as pip reads them only from version 25.1. */
export function groupArguments({ pyproject }: PythonProject, names: string[]): string[][] {
  const tables = [at(pyproject, 'dependency-groups'), at(pyproject, 'tool', 'pdm', 'dev-dependencies')];
  const seen = new Set<string>();
  const expand = (name: string): string[] => {
    if (seen.has(normalised(name))) return [];
    seen.add(normalised(name));
    const items = tables.flatMap((table) => keysAmong(table, [name]).flatMap((key) => at(table, key)));
    return items.flatMap((item) => (typeof item === 'string' ? item : expand(`${at(item, 'include-group')}`)));
  };
  return fromPipWords(names.flatMap(expand)).arguments;
}
