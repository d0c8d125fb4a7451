import './native.ts';
import { utf8 } from '../../../shared/digest.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';

/** Verifies a bundle that is still in memory, as it would be verified on disk. */
export function verifyFiles(bundle: string, files: Record<string, string>): Promise<BundleReport> {
  const source = memorySource(new Map(Object.entries(files).map(([name, text]) => [name, utf8(text)])));
  return verifyBundle(source, bundle, { folder: '' });
}
