import { splitPatch } from '../../../../shared/judge/suite/patch.ts';
import { quote } from '../../environments/command.ts';
import type { Instance } from './instances.ts';
import type { Plan } from './plan.ts';
import { addedRequirements } from './requirements.ts';
import type { Script } from './script.ts';

/** The benchmark's images keep the project's Python in this conda environment. Other images ignore the folder. */
const ACTIVATE = 'export PATH=/opt/miniconda3/envs/testbed/bin:$PATH';
const PYTEST = 'python -m pytest';
const DJANGO = 'python tests/runtests.py --settings=test_sqlite --parallel 1';
const SYMPY = 'PYTHONWARNINGS=ignore::UserWarning,ignore::SyntaxWarning python bin/test -C --no-subprocess';

const COMPILED = ['c', 'cc', 'cpp', 'h', 'pyx', 'pxd', 'pxi', 'tp'].map((ending) => `'*.${ending}'`).join(' ');
/** What installing the project again does for a patch. The rest of it would need root and a network. */
const REBUILD = `[ -z "$(git status --porcelain -- ${COMPILED} 2>/dev/null)" ] || python setup.py build_ext --inplace`;

const TEST_MODULES = ['test_*.py', '*_test.py'];
/** Where a repository's own settings collect other files than pytest's default. */
const TEST_FILES = new Map([
  ['sympy/sympy', ['/sympy/**/test_*.py']],
  [
    'pytest-dev/pytest',
    ['/testing/**/test_*.py', '/testing/*_test.py', '/testing/python/*.py', '!**/example_scripts/**'],
  ],
  [
    'pylint-dev/pylint',
    ['/tests/**/test_*.py', '/tests/**/unittest_*.py', '!**/functional/**', '!**/regrtest_data/**'],
  ],
  ['sphinx-doc/sphinx', ['/tests/**/test_*.py', '!/tests/roots/**']],
]);

type Commands = Required<Pick<Plan, 'command' | 'whole'>>;

/** The script gives the set-up. Its last line is not taken, as it may go through tox, which hides the tests from us. */
export function planPython(instance: Instance, { variables, installs, builds, reinstalls }: Script): Plan {
  const { command, whole } = commandsOf(instance);
  const prepared = (text: string): string =>
    [ACTIVATE, ...variables, ...(reinstalls ? [REBUILD] : []), ...builds, text].join('\n');
  const added = addedRequirements(instance.patch).map(quote);
  const steps = [...(added.length > 0 ? [`python -m pip install ${added.join(' ')}`] : []), ...installs];
  return {
    command: prepared(command),
    install: steps.map((step) => [ACTIVATE, ...variables, step].join('; ')),
    whole: { ...whole, command: prepared(whole.command) },
  };
}

/** The style of an instance's ids says which runner wrote them. */
function commandsOf(instance: Instance): Commands {
  const ids = [...instance.FAIL_TO_PASS, ...instance.PASS_TO_PASS];
  const touched = splitPatch(instance.test_patch).flatMap(({ to }) => (to?.endsWith('.py') ? to : []));
  const isPytest = ids.length > 0 ? ids.some((id) => /^\S+\.py::/.test(id)) : instance.repo === 'pytest-dev/pytest';
  if (instance.repo === 'django/django' || (!isPytest && ids.some((id) => /^\w+ \(\w+(\.\w+)+\)$/.test(id)))) {
    return djangoCommands(touched);
  }
  const runner = isPytest ? [...versionFileOf(instance), `${PYTEST} "$@"`] : [bareNameRunner()];
  const named = ids.flatMap((id) => /^([\w./-]+\.py)::/.exec(id)?.[1] ?? []).filter((path) => !touched.includes(path));
  // A log parser also lists tests of nested runs, whose files do not exist.
  const others = named.length > 0 ? [`$(ls -d -- ${[...new Set(named)].join(' ')} 2>/dev/null)`] : [];
  const files = ['set --', ...touched.map(quote), ...others].join(' ');
  return {
    command: [files, ...runner].join('\n'),
    whole: { command: runner.join('\n'), files: TEST_FILES.get(instance.repo) ?? TEST_MODULES },
  };
}

function bareNameRunner(): string {
  return `if [ -f bin/test ]; then ${SYMPY} "$@"; else ${PYTEST} "$@"; fi`;
}

function djangoCommands(touched: string[]): Commands {
  const labels = touched.map((path) => quote(path.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.')));
  return {
    command: [DJANGO, ...labels].join(' '),
    whole: {
      command: `module=\${1#tests/}\n${DJANGO} "$(echo "\${module%.py}" | tr / .)"`,
      files: ['/tests/*/**/test*.py'],
    },
  };
}

/** pytest cannot run from its sources without a file that installing writes, which an image of one's own may lack. */
function versionFileOf({ repo, version }: Instance): string[] {
  if (repo !== 'pytest-dev/pytest') return [];
  const parts = [...(/^\d+\.\d+$/.test(version ?? '') ? (version ?? '') : '999.0').split('.'), '0'];
  const [path, text] = [
    'src/_pytest/_version.py',
    `version = '${parts.join('.')}'; version_tuple = (${parts.join(', ')})`,
  ];
  return [`[ -e ${path} ] || echo "${text}" >${path}`];
}
