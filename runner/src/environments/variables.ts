import type { TreeEntry } from '../system/repository.ts';

type Variables = Record<string, string | undefined>;

/** Package managers use what is installed, and neither install nor look for news. */
export const OFFLINE = {
  npm_config_update_notifier: 'false',
  npm_config_verify_deps_before_run: 'false',
  pnpm_config_verify_deps_before_run: 'false',
  UV_NO_SYNC: '1',
};

/** By these, tools find their programs, libraries and caches. None of them holds a secret. */
const NEEDED = new Set(
  [
    'PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE NO_COLOR',
    'XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS',
    'CC CXX CFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH SDKROOT DEVELOPER_DIR',
    'VIRTUAL_ENV CONDA_PREFIX PYTHONHOME PYTHONUSERBASE PYENV_ROOT PYENV_VERSION UV_CACHE_DIR',
    'NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR',
    'GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOTOOLCHAIN CGO_ENABLED CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN',
    'JAVA_HOME MAVEN_HOME M2_HOME',
  ].flatMap((line) => line.split(' ')),
);

/** The variables of this machine that a suite gets on the host. A secret can have any name, so the rest stay out. */
export function hostVariables(named: string[] = []): Record<string, string> {
  const all = Object.entries(process.env);
  return Object.fromEntries(
    all.filter((pair): pair is [string, string] => NEEDED.has(pair[0]) || named.includes(pair[0])),
  );
}

export interface Sources {
  /** The absolute path of the project's copy. */
  root: string;
  entries: TreeEntry[];
  /** The variables of the image, or of this machine. */
  inherited: Variables;
  /** The project may be installed from another folder, such as the user's checkout. The copy must come before it. */
  isInstalledElsewhere?: boolean;
}

/** Adds to a command's variables those by which a toolchain finds the project's own code in its copy. */
export function withSources(
  env: Record<string, string> | undefined,
  { root, entries, inherited, isInstalledElsewhere }: Sources,
): Record<string, string> {
  const own = [hasSourceFolder(entries) && `${root}/src`, isInstalledElsewhere && root];
  const PYTHONPATH = [env?.PYTHONPATH, ...own, inherited.PYTHONPATH].filter(Boolean).join(':');
  return { ...env, ...(PYTHONPATH && { PYTHONPATH }) };
}

/** Whether Python finds the project's packages in `src/`, and not at its root. */
function hasSourceFolder(entries: TreeEntry[]): boolean {
  const has = (pattern: RegExp): boolean => entries.some(({ path }) => pattern.test(path));
  return has(/^src\/[^/]+\/__init__\.py$/) && !has(/^src\/__init__\.py$/);
}
