// Installs the packages when they are absent or out of date, so that `npm start` and `npm test` work in a fresh clone.
// It runs before any package is there, so it is plain JavaScript.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const root = new URL('../', import.meta.url);
const stamp = new URL('node_modules/.patchdesk-lock', root);
const wanted = createHash('sha256')
  .update(readFileSync(new URL('package-lock.json', root)))
  .digest('hex');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  // No package needs its install script, and the caller builds.
  execSync('npm ci --ignore-scripts --include=dev', { cwd: root, stdio: 'inherit' });
  writeFileSync(stamp, wanted);
}
