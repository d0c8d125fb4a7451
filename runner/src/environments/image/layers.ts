import type { Snapshot, TreeEntry } from '../../system/repository.ts';
import { COMPILE_LIBRARY, COMPILE_PACKAGES, COMPILE_PROJECT, COMPILE_TESTS, FIND_PYTHON } from '../bytecode.ts';
import { quote } from '../command.ts';
import type { CopiedFile } from '../copy.ts';
import { pretendedVersion } from '../dependencies.ts';
import { pythonBuildOf } from '../rebuild/python-build.ts';
import { BUILDS, downloads, offlineFormOf, runsNodeScripts, scriptsRunBy } from '../rebuild/steps.ts';
import { OFFLINE } from '../variables.ts';
import {
  type Built,
  CLEAR_PRODUCTS,
  installedTool,
  listingScript,
  otherRebuilds,
  productsBetween,
  pythonRebuild,
  STORE,
} from './built.ts';
import { changesBetween, inCalls, plainFile } from './changes.ts';
import { exportIn } from './exports.ts';
import { installSettings } from './install-settings.ts';
import { HOME, NOBODY, ROOT } from './layout.ts';

/** Raise it when a layer's content changes, so that cached images are built again. */
export const LAYOUT = 5;

/** Holds this machine's settings while a layer is built. It is removed before the layer is stored. */
const SETUP = '/patchdesk-setup';
const REMOVALS = `${SETUP}/removals`;
const LISTING = `${SETUP}/listing`;
const INSTALLED_TREE = '/patchdesk-installed.json';

/** Older than anything that an image has built from the sources, so no tool builds it again. */
const LONG_AGO = new Date('2001-01-01T00:00:00Z');

/** The image may hold the project at another commit. Its tracked files and its history go, and what it built stays. */
const CLEAR = `
mkdir -p ${ROOT} ${HOME} ${STORE} /tmp && chmod 1777 /tmp && cd ${ROOT}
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
  /** Runs a command that installs or builds the project, at its root. */
  install(step: InstallStep): Promise<void>;
}

export interface InstallStep {
  command: string;
  /** What to call it, where the command is ours and says little. */
  name?: string;
  env: Record<string, string>;
  /** Lines that set more variables. */
  exports?: string[];
  /** No error shows any of these. */
  secrets?: string[];
  /** It builds the project again, without a network. */
  isRebuild?: boolean;
}

/** What is known of an image once its last layer is built. */
export interface Settled {
  /** The version of Python, if any. */
  python: string;
  /** Absent where nothing was installed. */
  built?: Built;
}

/** Runs the install commands on the starting tree, with a network and this machine's settings for it. */
export async function installProject(
  plain: LayerBuilder,
  start: Snapshot,
  entries: TreeEntry[],
  commands: string[],
): Promise<void> {
  const built: Built = { exports: [], scripts: [], steps: [], hasProducts: false };
  const builder = withExports(plain, built.exports);
  const { files, removals } = await changesBetween([], entries, start);
  const { secrets, ...settings } = installSettings(SETUP);
  const env = { ...settings.env, ...(await pretendedVersion(start)) };
  await builder.step(CLEAR);
  await builder.put([...files, ...settings.files, plainFile(REMOVALS, removals)], LONG_AGO);
  await builder.step(REMOVE);
  const products: string[] = [];
  for (const command of commands) {
    const exported = exportIn(command);
    if (exported) {
      built.exports.push(exported);
      continue;
    }
    const [offline, runsScripts] = [offlineFormOf(command), runsNodeScripts(command)];
    const install = (): Promise<void> => builder.install({ command, env, secrets });
    const made = offline || runsScripts ? await productsOf(builder, install) : await install().then(() => []);
    const keepsProducts = downloads(command);
    if (runsScripts) built.scripts = [...new Set([...built.scripts, ...scriptsRunBy(command, made.length > 0)])];
    if (offline && (made.length > 0 || BUILDS.test(offline))) built.steps.push({ command: offline, keepsProducts });
    if (!keepsProducts) products.push(...made);
  }
  const python = await pythonBuildOf(start);
  if (python) {
    const name = "the tools that build the project's own packages";
    await builder.install({ command: await installedTool(start, true), name, env, secrets });
    if (await builder.get(`${STORE}/own.json`)) built.python = python.whole;
  }
  // An install may rewrite tracked files, such as a lock file. They are put back, with a time that no bytecode records.
  const records = [plainFile(INSTALLED_TREE, JSON.stringify({ entries, built })), clearing(products)];
  await builder.put([...files, ...records], new Date(+LONG_AGO + 60_000));
  await builder.step(
    [FIND_PYTHON, COMPILE_LIBRARY, COMPILE_PACKAGES, COMPILE_PROJECT, COMPILE_TESTS, HAND_OVER].join('\n'),
  );
}

/** Makes /testbed hold the starting tree and what is built from it, with bytecode and a repository. */
export async function settleProject(
  plain: LayerBuilder,
  start: Snapshot,
  entries: TreeEntry[],
  isInstalled: boolean,
): Promise<Settled> {
  const held: { entries: TreeEntry[]; built?: Built } = isInstalled
    ? JSON.parse(`${await plain.get(INSTALLED_TREE)}`)
    : { entries: [] };
  const builder = withExports(plain, held.built?.exports ?? []);
  const { files, removals } = await changesBetween(held.entries, entries, start);
  await builder.step(isInstalled ? `cd ${ROOT}; sh -e ${CLEAR_PRODUCTS}` : CLEAR);
  const tracked = entries.flatMap(({ path, mode }) => (mode === '160000' ? [] : `${path}\0`)).join('');
  const lists = [plainFile(REMOVALS, removals), plainFile(`${SETUP}/tracked`, tracked)];
  await builder.put([...files, ...lists], isInstalled ? new Date() : LONG_AGO);
  await builder.step([REMOVE, COMMIT].join('\n'));
  const built = held.built && (await buildAgain(builder, held.built, start));
  const log = await builder.step([FIND_PYTHON, COMPILE_LIBRARY, COMPILE_PROJECT, HAND_OVER, '$python -V'].join('\n'));
  return { python: /^Python ([\w.+]+)/m.exec(log)?.[1] ?? '', built };
}

/** The install may have seen another commit. A step that fails here, on trusted code, is not blamed on a patch later. */
async function buildAgain(builder: LayerBuilder, built: Built, start: Snapshot): Promise<Built> {
  const run = (command: string, name?: string): Promise<void> =>
    builder.install({ command, name, env: { CI: 'true', ...OFFLINE }, isRebuild: true });
  for (const command of await pythonRebuild(built, start)) await run(command, "the project's own packages");
  const products: string[] = [];
  for (const { command, keepsProducts } of await otherRebuilds(built, start)) {
    const made = await productsOf(builder, () => run(command));
    if (!keepsProducts) products.push(...made);
  }
  await builder.put([clearing(products)], LONG_AGO);
  return { ...built, python: built.python && (await pythonBuildOf(start))?.whole, hasProducts: products.length > 0 };
}

async function productsOf(builder: LayerBuilder, work: () => Promise<void>): Promise<string[]> {
  const list = async (): Promise<Set<string>> => {
    await builder.step(listingScript(LISTING));
    return new Set(`${await builder.get(LISTING)}`.replace(/^\.\//gm, '').split('\n'));
  };
  const before = await list();
  await work();
  return productsBetween(before, await list());
}

function clearing(products: string[]): CopiedFile {
  return plainFile(CLEAR_PRODUCTS, inCalls('rm -rf', products.map(quote)).join('\n'));
}

/** A builder whose commands get the variables. `exports` may grow while it is in use. */
function withExports(builder: LayerBuilder, exports: string[]): LayerBuilder {
  return {
    ...builder,
    step: (script) => builder.step([...exports, script].join('\n')),
    install: (step) => builder.install({ ...step, exports }),
  };
}
