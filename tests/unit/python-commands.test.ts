import { expect, test } from 'vitest';
import { pythonCommand } from '../../runner/src/runners/python/commands.ts';
import { treeOf } from '../support/environments.ts';

const TOX = `[tox]
envlist = py,lint
[testenv]
setenv =
    WARNINGS = all
    lint: STRICT = 1
commands =
    pip install -e .
    # The tests.
    coverage run -p -m pytest --basetemp={envtmpdir} \\
        {posargs:tests}
    lint: flake8
    - coverage xml
[testenv:docs]
commands = sphinx-build
`;
const TABLE = `[tool.tox.env_run_base]
commands = [["pytest", "-k", "not slow", "--cov=shop", {replace = "posargs", default = [], extend = true}]]
`;
const NOX =
  'def tests(session):\n    session.install(".")\n    session.run(\n        "pytest", "-W", "error", *session.posargs\n    )\n\n\ndef lint(session):\n    session.run("ruff")\n';
const TOX_SET_UP = 'mkdir -p .tox/tmp && export WARNINGS="all" && ';

test.each([
  [
    { 'tox.ini': TOX },
    `${TOX_SET_UP}coverage run -p -m pytest --basetemp=$PWD/.tox/tmp tests && (coverage xml || true)`,
    `${TOX_SET_UP}python -m pytest --basetemp=$PWD/.tox/tmp tests`,
  ],
  [{ 'pyproject.toml': TABLE }, "pytest -k 'not slow' --cov=shop", "python -m pytest -k 'not slow'"],
  [{ 'noxfile.py': NOX }, 'pytest -W error', 'python -m pytest -W error'],
  [
    { 'pyproject.toml': '[tool.hatch.envs.default.scripts]\ntest = "python -m unittest {args:-v}"' },
    'python -m unittest -v',
  ],
  [{ 'manage.py': '' }, 'python manage.py test'],
  [{ 'tox.ini': '[testenv]\ncommands = pytest {[other]flags}\n' }, 'python -m pytest'],
  [{ 'tox.ini': '[testenv]\ncommands = flake8\n' }, 'python -m pytest'],
  [{ 'noxfile.py': 'def tests(session):\n    session.run("pytest", *flags())\n' }, 'python -m pytest'],
])("a project's own command is found in %j", async (files, command, plain = command) => {
  const saved = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
  );
  for (const each of [files, saved]) {
    expect([await pythonCommand(treeOf(each), false), await pythonCommand(treeOf(each), true)]).toEqual([
      command,
      plain,
    ]);
  }
});
