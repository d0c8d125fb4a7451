import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Vitest kills its workers, so they cannot remove their scratch folders. They make them in this one. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), 'patchdesk-test-'));
  process.env.PATCHDESK_TEST_FOLDER = folder;
  // The slow tests leave many installed packages, over which Node's own removal takes minutes.
  return () => void execFileSync('rm', ['-rf', folder]);
}
