import { HEADS_LIST } from '../../../shared/evidence/index/format.ts';
import type { Problem } from '../../../shared/evidence/problems.ts';
import { verifyEvidence } from '../../../shared/evidence/verify.ts';
import { folderSource } from './folder.ts';
import type { SiteEvidence } from './site.ts';

/** The problems that forbid a site. A stray file that the site leaves out is none, nor is a missing list of heads, which it writes. */
export async function findDamage(folder: string, site: SiteEvidence): Promise<Problem[]> {
  const { problems } = await verifyEvidence(folderSource(folder));
  const copied = new Set(await site.paths());
  return problems
    .filter(({ code, file }) => file !== HEADS_LIST || code !== 'missing')
    .filter(({ code, file }) => code !== 'unlisted' || copied.has(file));
}
