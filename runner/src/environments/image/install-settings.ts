import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { percentDecoded } from '../../../../shared/text.ts';
import { isSecret } from '../../system/secrets.ts';
import { readText } from '../../system/text.ts';
import type { CopiedFile } from '../copy.ts';
import { plainFile } from './changes.ts';
import { javaTrustStore } from './java-trust.ts';

/** How this machine reaches its package registries. An install gets it, and no image keeps it. */
export interface InstallSettings {
  env: Record<string, string>;
  files: CopiedFile[];
  /** Passwords and tokens among them, to take out of a log. */
  secrets: string[];
}

const PASSED =
  /^((https?|all|no)_proxy|pip_(proxy|(extra_)?index_url|trusted_host|(default_)?timeout|retries)|uv_((default_|extra_)?index(_url)?)|p?npm_config_(registry|(https_|no)?proxy)|(corepack|yarn)_npm_registry(_server)?|go(proxy|private|noproxy|sumdb|nosumdb))$/i;
const CERTIFICATE_VARIABLES = [
  'SSL_CERT_FILE',
  'PIP_CERT',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS',
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const CREDENTIALS = /(^|\/\/)[^/\s]*@|\?[^\s,|]*/g;
const PIP_SETTING = /^(index-url|extra-index-url|trusted-host|proxy|cert)\s*[=:](.*(?:\n[ \t]+\S.*)*)/gm;
const NPM_SETTING = /^((?:@[^:\s]+:)?registry|(?:https-|no)?proxy|cafile|\/\/\S+?:\w+)\s*=(.*)/gm;

/** The files of the settings go below `folder`. */
export function installSettings(folder: string): InstallSettings {
  const { PIP_CERT, ...pip } = pipSettings();
  const { cafile, ...npm } = permitted(npmSettings());
  const passed = Object.entries(process.env).filter((pair): pair is [string, string] => PASSED.test(pair[0]));
  const env = permitted({ ...pip, ...Object.fromEntries(passed) });
  const bundles = new Set([PIP_CERT, cafile, ...CERTIFICATE_VARIABLES.map((name) => process.env[name])]);
  // Only certificates are taken, as such a file may also hold a private key.
  const certificates = [...bundles]
    .filter(isFile)
    .flatMap((path) => readFileSync(path, 'utf8').match(CERTIFICATE) ?? []);
  const trust = certificates.length > 0 ? CERTIFICATE_VARIABLES.map((name) => [name, `${folder}/ca.pem`]) : [];
  const trusted = [...new Set([...certificates, ...rootCertificates])];
  const npmrc = Object.entries(npm).map(([name, value]) => `${name}=${value}\n`);
  return {
    env: {
      ...env,
      ...Object.fromEntries(trust),
      ...(certificates.length > 0 && { JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${folder}/ca.jks` }),
      // Caches would record the registries' addresses, and make the image larger.
      PIP_NO_CACHE_DIR: '1',
      UV_NO_CACHE: '1',
      npm_config_cache: `${folder}/npm`,
      npm_config_userconfig: `${folder}/npmrc`,
      PIP_ROOT_USER_ACTION: 'ignore',
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      CI: 'true',
    },
    files: [
      plainFile(`${folder}/ca.pem`, trusted.join('\n')),
      plainFile(`${folder}/ca.jks`, javaTrustStore(trusted)),
      plainFile(`${folder}/npmrc`, npmrc.join('')),
    ],
    secrets: secretsIn({ ...env, ...npm }),
  };
}

/** Where a stranger's change chooses what the install runs, it gets the addresses without their credentials. */
function permitted(settings: Record<string, string>): Record<string, string> {
  if (!process.env.PATCHDESK_ANONYMOUS_INSTALL) return settings;
  const addresses = Object.entries(settings).filter(([name]) => !name.startsWith('//'));
  return Object.fromEntries(addresses.map(([name, value]) => [name, value.replace(CREDENTIALS, '$1')]));
}

/** Whether a proxy or a registry listens on this machine's loopback. */
export function installsOverLoopback(): boolean {
  const addresses = Object.values({ ...installSettings('').env, ...npmSettings() });
  return addresses.some((value) => /(\/\/|@)(localhost|127\.[\d.]+|\[::1\])([:/]|$)/.test(value));
}

function isFile(path: string | undefined): path is string {
  return Boolean(path && statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** The settings of pip's files as variables. A later file overrides an earlier one, as in pip. */
function pipSettings(): Record<string, string> {
  const { XDG_CONFIG_HOME = join(homedir(), '.config'), APPDATA, PIP_CONFIG_FILE } = process.env;
  const folders = ['/etc', join(homedir(), '.pip'), join(XDG_CONFIG_HOME, 'pip')];
  const paths = [...folders.map((each) => join(each, 'pip.conf')), APPDATA && join(APPDATA, 'pip/pip.ini')];
  const found = [...paths, PIP_CONFIG_FILE].filter(isFile).flatMap((path) => [...readText(path).matchAll(PIP_SETTING)]);
  return Object.fromEntries(
    found.map(([, name = '', value = '']) => [
      `PIP_${name.toUpperCase().replaceAll('-', '_')}`,
      value.trim().replace(/\s+/g, ' '),
    ]),
  );
}

/** The registries of the user's .npmrc with their tokens. A token for the public registry could publish, and stays out. */
function npmSettings(): Record<string, string> {
  const { npm_config_userconfig: lower, NPM_CONFIG_USERCONFIG: upper } = process.env;
  const path = upper ?? lower ?? join(homedir(), '.npmrc');
  const found = isFile(path) ? [...readText(path).matchAll(NPM_SETTING)] : [];
  const expand = (value: string): string => value.trim().replace(/\$\{(\w+)\}/g, (_, name) => process.env[name] ?? '');
  const pairs = found.map(([, name = '', value = '']) => [name, expand(value)] as const);
  return Object.fromEntries(pairs.filter(([name]) => !/^\/\/[^/]*\b(npmjs|yarnpkg)\./.test(name)));
}

function secretsIn(settings: Record<string, string>): string[] {
  const found = Object.entries(settings).flatMap(([name, value]) =>
    name.startsWith('//')
      ? [value]
      : [...value.matchAll(/\/\/(?:[^/@:\s]*:)?([^/@\s]+)@/g)].map(([, secret = '']) => secret),
  );
  return found.flatMap((secret) => [secret, percentDecoded(secret)]).filter(isSecret);
}
