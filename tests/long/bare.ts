import { execFileSync, spawnSync } from 'node:child_process';
import { HOME } from '../../runner/src/environments/image/layout.ts';
import { OFFLINE } from '../../runner/src/environments/variables.ts';
import type { Change } from '../../shared/formats/change.ts';

const SECONDS = 600;

/**
 * Runs a change's command on an archive of the project, in the image with its packages. No reporter or selection of ours takes
 * part. The image may have been installed at any of the clone's commits, so each file that one of them tracks goes first.
 */
export function passesBare(clone: string, archive: Buffer, { suite, runtime }: Change): boolean {
  const listing = ['log', '--all', '--root', '-z', '--name-only', '--no-renames', '--format='];
  const tracked = new Set(String(execFileSync('git', listing, { cwd: clone, maxBuffer: 1 << 30 })).split(/[\0\n]/));
  const replace = 'cd /testbed && { rm -f -- "$@"; tar -x -m --no-overwrite-dir; } || exit 125';
  const exports = (suite.environment.install ?? []).filter((step) => step.startsWith('export '));
  const command = [...exports, suite.command].join('\n');
  const variables = Object.entries({ ...OFFLINE, CI: 'true', HOME, COMMAND: command }).map(
    (pair) => `--env=${pair.join('=')}`,
  );
  const confined = ['--rm', '-i', '--network=none', '--user=65534:65534', ...variables, '--entrypoint', 'sh'];
  const script = `${replace}; timeout ${SECONDS} sh -c "$COMMAND"`;
  const args = ['run', ...confined, runtime.imageDigest ?? '', '-c', script, 'sh', ...[...tracked].filter(Boolean)];
  const { status, stderr } = spawnSync('docker', args, { input: archive, maxBuffer: 1 << 30 });
  if (status === 125 || status === null) throw new Error(`The bare run did not start: ${stderr}`);
  return status === 0;
}
