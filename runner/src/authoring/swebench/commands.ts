import { splitPatch } from '../../../../shared/judge/suite/patch.ts';
import { quote } from '../../environments/command.ts';
import type { Instance } from './instances.ts';

/** How an instance's tests are run: the files that its hidden tests touch, and any one file of the whole suite. */
export interface Commands {
  command: string;
  whole: { command: string; files: string[] };
}

/** The benchmark's images keep the project's Python in this conda environment. Other images ignore the folder. */
const ACTIVATE = 'export PATH=/opt/miniconda3/envs/testbed/bin:$PATH';
const PYTEST = 'python -m pytest';
const DJANGO = 'python tests/runtests.py --settings=test_sqlite --parallel 1';
const SYMPY = 'PYTHONWARNINGS=ignore::UserWarning,ignore::SyntaxWarning python bin/test -C --no-subprocess';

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

/** The style of an instance's ids says which runner wrote them. */
export function commandsOf(instance: Instance): Commands {
  const ids = [...instance.FAIL_TO_PASS, ...instance.PASS_TO_PASS];
  const touched = splitPatch(instance.test_patch).flatMap(({ to }) => (to?.endsWith('.py') ? to : []));
  const isPytest = ids.some((id) => /^\S+\.py::/.test(id));
  if (instance.repo === 'django/django' || (!isPytest && ids.some((id) => /^\w+ \(\w+(\.\w+)+\)$/.test(id)))) {
    return djangoCommands(touched);
  }
  const runner = isPytest ? [...versionFileOf(instance), `${PYTEST} "$@"`] : [bareNameRunner()];
  const named = ids.flatMap((id) => /^([\w./-]+\.py)::/.exec(id)?.[1] ?? []).filter((path) => !touched.includes(path));
  // A log parser also lists tests of nested runs, whose files do not exist.
  const others = named.length > 0 ? [`$(ls -d -- ${[...new Set(named)].join(' ')} 2>/dev/null)`] : [];
  const files = ['set --', ...touched.map(quote), ...others].join(' ');
  return {
    command: [ACTIVATE, files, ...runner].join('\n'),
    whole: { command: [ACTIVATE, ...runner].join('\n'), files: TEST_FILES.get(instance.repo) ?? TEST_MODULES },
  };
}

function bareNameRunner(): string {
  return `if [ -f bin/test ]; then ${SYMPY} "$@"; else ${PYTEST} "$@"; fi`;
}

function djangoCommands(touched: string[]): Commands {
  const labels = touched.map((path) => quote(path.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.')));
  return {
    command: `${ACTIVATE}\n${[DJANGO, ...labels].join(' ')}`,
    whole: {
      command: `${ACTIVATE}\nmodule=\${1#tests/}\n${DJANGO} "$(echo "\${module%.py}" | tr / .)"`,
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
