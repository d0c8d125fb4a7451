import type { Snapshot, TreeEntry } from '../../system/repository.ts';
import { COMPILE_LIBRARY, COMPILE_PROJECT, COMPILE_TESTS, FIND_PYTHON } from '../bytecode.ts';
import type { CopiedFile } from '../copy.ts';
import { pretendedVersion } from '../dependencies.ts';
import { changesBetween, plainFile } from './changes.ts';
import { installSettings } from './install-settings.ts';
import { HOME, NOBODY, ROOT } from './layout.ts';

/** Raise it when a layer's content changes, so that cached images are built again. */
export const LAYOUT = 3;

/** Holds this machine's settings while a layer is built. It is removed before the layer is stored. */
const SETUP = '/patchdesk-setup';
const REMOVALS = `${SETUP}/removals`;
const INSTALLED_TREE = '/patchdesk-installed.json';

/** Older than anything that an image has built from the sources, so no tool builds it again. */
const LONG_AGO = new Date('2001-01-01T00:00:00Z');

/** The image may hold the project at another commit. Its tracked files and its history go, and what it built stays. */
const CLEAR = `
mkdir -p ${ROOT} ${HOME} /tmp && chmod 1777 /tmp && cd ${ROOT}
printf '[safe]\\ndirectory = *\\n' >${HOME}/.gitconfig
if [ -e .git ] && command -v git >/dev/null; then git ls-files -z | xargs -0 rm -f -- 2>/dev/null || true; fi
rm -rf .git`;

const REMOVE = `cd ${ROOT}; sh -e ${REMOVALS}; rm -rf .git ${INSTALLED_TREE}`;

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

/** What a back end lends for building one layer. All of it runs as root, and throws where it fails. */
export interface LayerBuilder {
  put(files: CopiedFile[], mtime: Date): Promise<void>;
  get(path: string): Promise<Buffer | null | undefined>;
  /** Runs one of our own scripts, and returns the end of its log. */
  step(script: string): Promise<string>;
  /** Runs one of the project's install commands at its root. No error shows any of the `secrets`. */
  install(command: string, env: Record<string, string>, secrets: string[]): Promise<void>;
}

/** Runs the install commands on the starting tree, with a network and this machine's settings for it. */
export async function installProject(
  builder: LayerBuilder,
  start: Snapshot,
  entries: TreeEntry[],
  commands: string[],
): Promise<void> {
  const { files, removals } = await changesBetween([], entries, start);
  const settings = installSettings(SETUP);
  const env = { ...settings.env, ...(await pretendedVersion(start)) };
  await builder.step(CLEAR);
  await builder.put([...files, ...settings.files, plainFile(REMOVALS, removals)], LONG_AGO);
  await builder.step(REMOVE);
  for (const command of commands) await builder.install(command, env, settings.secrets);
  // An install may rewrite tracked files, such as a lock file. They are put back, with a time that no bytecode records.
  await builder.put([...files, plainFile(INSTALLED_TREE, JSON.stringify(entries))], new Date(+LONG_AGO + 60_000));
  await builder.step([FIND_PYTHON, COMPILE_LIBRARY, COMPILE_PROJECT, COMPILE_TESTS, HAND_OVER].join('\n'));
}

/** Makes /testbed hold the starting tree, with bytecode and a repository. Returns the version of Python, if any. */
export async function settleProject(
  builder: LayerBuilder,
  start: Snapshot,
  entries: TreeEntry[],
  isInstalled: boolean,
): Promise<string> {
  const held: TreeEntry[] = isInstalled ? JSON.parse(`${await builder.get(INSTALLED_TREE)}`) : [];
  const { files, removals } = await changesBetween(held, entries, start);
  if (!isInstalled) await builder.step(CLEAR);
  const tracked = entries.flatMap(({ path, mode }) => (mode === '160000' ? [] : `${path}\0`)).join('');
  const lists = [plainFile(REMOVALS, removals), plainFile(`${SETUP}/tracked`, tracked)];
  await builder.put([...files, ...lists], isInstalled ? new Date() : LONG_AGO);
  const steps = [REMOVE, COMMIT, FIND_PYTHON, COMPILE_LIBRARY, COMPILE_PROJECT, HAND_OVER, '$python -V'];
  return /^Python ([\w.+]+)/m.exec(await builder.step(steps.join('\n')))?.[1] ?? '';
}
