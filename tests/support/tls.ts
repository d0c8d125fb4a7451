import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './cli.ts';

/** A self-signed certificate for localhost. `path` is what NODE_EXTRA_CA_CERTS takes. */
export function makeCertificate() {
  const [path, keyPath] = [join(scratch(), 'cert.pem'), join(scratch(), 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=DNS:localhost'];
  execFileSync('openssl', [...request.split(' '), ...names, '-out', path, '-keyout', keyPath], { stdio: 'pipe' });
  return { path, cert: readFileSync(path), key: readFileSync(keyPath) };
}
