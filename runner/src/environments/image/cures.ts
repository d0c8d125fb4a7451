const USUAL =
  'Set `install` or `base` under [environment], or name a ready `image` there. ' +
  'With the packages already on this machine, `check` can use --sandbox host.';

const NO_NETWORK =
  /Could not resolve host|Temporary failure in name resolution|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|Network is unreachable|dns error/i;

/** The first that fits is given, so a cause stands before what it leads to. */
const CURES: [sign: RegExp, cure: string][] = [
  [/No space left on device|ENOSPC/, "The engine's disk is full. Free some of it, with docker system prune for one."],
  [
    /CERTIFICATE_VERIFY_FAILED|self[- ]signed certificate|unable to get local issuer|UnknownIssuer|PKIX path/i,
    "The registry's certificate is not trusted. Name your CA's file in SSL_CERT_FILE.",
  ],
  [
    NO_NETWORK,
    'The step reached no registry. Check the network and HTTPS_PROXY, or set PATCHDESK_INSTALL_NETWORK=host.',
  ],
  [
    /\bE40[13]\b|40[13] (Client Error|Unauthorized|Forbidden)/,
    'The registry refused the login. Put the token in your own pip.conf or .npmrc, which the install gets.',
  ],
  [
    /in sync|OUTDATED_LOCKFILE|lockfile (needs to be updated|would have been modified)|changed significantly since/i,
    'The lock file does not match the manifest. Update it with the package manager, and commit it.',
  ],
  [
    /ERR_PNPM_IGNORED_BUILDS/,
    'pnpm must be told which packages may run their install scripts. Run pnpm approve-builds, and commit pnpm-workspace.yaml.',
  ],
  [
    /requires a different Python|Requires-Python|Python requirement|is not supported by the project|EBADENGINE|UNSUPPORTED_ENGINE|engine "node" is incompatible/i,
    "The image's version of the language does not fit. Name another image with --base-image.",
  ],
  [
    /\b(gcc|cc|g\+\+|make|git)\b['"`]?(: (command )?not found| failed: No such| not found)|gyp ERR! find|spawn git ENOENT|Cannot find command 'git'|Git executable not found/,
    'The image lacks a compiler or git. Name one that has them with --base-image: the same, without "-slim".',
  ],
  [
    /\.h: No such file|pg_config|pkg-config|can't find Rust compiler/i,
    'A system package is missing. Begin `install` with a step such as: apt-get update && apt-get install -y NAME',
  ],
  [
    /No matching distribution|ResolutionImpossible|No solution found|ERESOLVE|ETARGET|\bE404\b/,
    'A package or a version that the project asks for cannot be had. Check its name, and the registry that serves it.',
  ],
];

/** What is likely to mend a step that failed with this log. */
export function cureFor(log: string, isRebuild = false): string {
  if (isRebuild) {
    return (
      "A step that writes into the project's folder runs again for each tree, without a network. " +
      'If it downloads, have it write outside that folder, or install with --ignore-scripts. If the commit does not build, take another.'
    );
  }
  const cure = CURES.find(([sign]) => sign.test(log))?.[1];
  return cure ? `${cure}\nOtherwise: ${USUAL}` : USUAL;
}
