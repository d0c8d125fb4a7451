import { excerpt } from '../../../../../shared/text.ts';
import { CommandWatch, quote } from '../../../environments/command.ts';
import { pretendedVersion } from '../../../environments/dependencies.ts';
import { notify } from '../../../system/events.ts';
import type { Snapshot, TreeEntry } from '../../../system/repository.ts';
import { toScrub } from '../../../system/secrets.ts';
import { SandboxError } from '../../sandbox.ts';
import { NOBODY } from './archive.ts';
import { changesBetween, plainFile, ROOT } from './changes.ts';
import type { ShellContainer } from './container.ts';
import { installSettings } from './install-settings.ts';

/** Raise it when a layer's content changes, so that cached images are built again. */
export const LAYOUT = 3;

export const HOME = '/home/patchdesk';
/** Holds this machine's settings while a layer is built. It is removed before the layer is stored. */
const SETUP = '/patchdesk-setup';
const REMOVALS = `${SETUP}/removals`;
const INSTALLED_TREE = '/patchdesk-installed.json';

const STEP_SECONDS = 3600;
const SHOWN_LINES = 25;
const SHOWN_LENGTH = 2500;
/** Older than anything that an image has built from the sources, so no tool builds it again. */
const LONG_AGO = new Date('2001-01-01T00:00:00Z');

/** The image may hold the project at another commit. Its tracked files and its history go, and what it built stays. */
const CLEAR = `
mkdir -p ${ROOT} ${HOME} /tmp && chmod 1777 /tmp && cd ${ROOT}
printf '[safe]\\ndirectory = *\\n' >${HOME}/.gitconfig
if [ -e .git ] && command -v git >/dev/null; then git ls-files -z | xargs -0 rm -f -- 2>/dev/null || true; fi
rm -rf .git`;

const REMOVE = `cd ${ROOT}; sh -e ${REMOVALS}; rm -rf .git ${INSTALLED_TREE}`;

/** SWE-bench's images keep the project's Python in a conda environment that is not on the PATH. */
const FIND_PYTHON = `
for python in /opt/miniconda3/envs/testbed/bin/python python python3 true; do command -v $python >/dev/null && break; done`;

/** The official images ship the standard library without bytecode, and the suite's user cannot write it. */
const COMPILE_LIBRARY = `
$python -I -B -c '
import compileall, os, re, unittest
if not os.path.exists(unittest.__cached__):
    compileall.compile_dir(os.path.dirname(os.__file__), quiet=2, rx=re.compile("/(site-packages|tests?|idlelib)/"))
' 2>/dev/null || true`;

/** Folders of tests are left out, as pytest compiles them in its own way. */
const COMPILE_PROJECT = `$python -I -m compileall -qq -x '/(tests?|testing|node_modules|[.][^/]+)/' ${ROOT} >/dev/null 2>&1 || true`;

/**
 * Has pytest compile the tests without running any of them. This is slow, so it is done once for each install. It uses
 * pytest's private functions: where they differ, each run compiles the tests itself.
 */
const COMPILE_TESTS = `
cd ${ROOT}; grep -qs enable_assertion_pass_hook *.toml *.ini *.cfg || $python -I -c '
import contextlib, pathlib
from _pytest.assertion import rewrite
for pattern in "test_*.py", "*_test.py", "conftest.py":
    for path in pathlib.Path("${ROOT}").rglob(pattern):
        with contextlib.suppress(Exception):
            stat, code = rewrite._rewrite_test(path, None)
            (path.parent / "__pycache__").mkdir(exist_ok=True)
            rewrite._write_pyc(None, code, stat, path.parent / "__pycache__" / (path.stem + rewrite.PYC_TAIL))
' 2>/dev/null || true`;

const HAND_OVER = `
chmod a+x /root 2>/dev/null || true
if command -v find >/dev/null; then find ${ROOT} ${HOME} ! -user ${NOBODY} -exec chown -h ${NOBODY}:${NOBODY} {} +
else chown -hR ${NOBODY}:${NOBODY} ${ROOT} ${HOME}; fi
rm -rf ${SETUP}`;

/** A repository of one commit, for tests that call git. */
const COMMIT = `
if command -v git >/dev/null; then
  git init -q . && git -c core.looseCompression=1 update-index --add -z --stdin <${SETUP}/tracked &&
    git -c user.name=patchdesk -c user.email=patchdesk@localhost -c gc.auto=0 commit -qn --allow-empty -m Start || rm -rf .git
fi >/dev/null 2>&1`;

/** Runs the install commands on the starting tree, with a network and this machine's settings for it. */
export async function installProject(
  container: ShellContainer,
  start: Snapshot,
  entries: TreeEntry[],
  commands: string[],
): Promise<void> {
  const { files, removals } = await changesBetween([], entries, start);
  const settings = installSettings(SETUP);
  const env = { ...settings.env, ...(await pretendedVersion(start)) };
  await step(container, CLEAR);
  await container.put([...files, ...settings.files, plainFile(REMOVALS, removals)], LONG_AGO);
  await step(container, REMOVE);
  for (const command of commands) {
    notify(`Installing, once for these dependencies: ${excerpt(command, 120)}`);
    const { problem, log } = await attempt(container, `cd ${ROOT} && sh -c ${quote(command)}`, env);
    if (problem === null) continue;
    const shown = toScrub(settings.secrets)(log).split('\n').slice(-SHOWN_LINES).join('\n').slice(-SHOWN_LENGTH);
    throw new SandboxError(
      'install-failed',
      `The install step \`${command}\` ${problem}. The end of its log:\n${shown}\n` +
        'Set `install` or `base` under [environment], or name a ready `image` there. ' +
        'With the packages already on this machine, `check` can use --sandbox host.',
    );
  }
  // An install may rewrite tracked files, such as a lock file. They are put back, with a time that no bytecode records.
  await container.put([...files, plainFile(INSTALLED_TREE, JSON.stringify(entries))], new Date(+LONG_AGO + 60_000));
  await step(container, [FIND_PYTHON, COMPILE_LIBRARY, COMPILE_PROJECT, COMPILE_TESTS, HAND_OVER].join('\n'));
}

/** Makes /testbed hold the starting tree, with bytecode and a repository. Returns the version of Python, if any. */
export async function settleProject(
  container: ShellContainer,
  start: Snapshot,
  entries: TreeEntry[],
  isInstalled: boolean,
): Promise<string> {
  const held: TreeEntry[] = isInstalled ? JSON.parse(`${await container.get(INSTALLED_TREE)}`) : [];
  const { files, removals } = await changesBetween(held, entries, start);
  if (!isInstalled) await step(container, CLEAR);
  const tracked = entries.flatMap(({ path, mode }) => (mode === '160000' ? [] : `${path}\0`)).join('');
  const lists = [plainFile(REMOVALS, removals), plainFile(`${SETUP}/tracked`, tracked)];
  await container.put([...files, ...lists], isInstalled ? new Date() : LONG_AGO);
  const steps = [REMOVE, COMMIT, FIND_PYTHON, COMPILE_LIBRARY, COMPILE_PROJECT, HAND_OVER, '$python -V'];
  return /^Python ([\w.+]+)/m.exec(await step(container, steps.join('\n')))?.[1] ?? '';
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
