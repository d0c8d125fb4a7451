import { Rejection } from '../../../../shared/derive/rejection.ts';
import { excerpt } from '../../../../shared/text.ts';
import { applyAsSaved } from '../../suites/apply.ts';
import { changesOf, withPathsOf } from '../../suites/changes.ts';
import type { SuiteProject } from '../../suites/project.ts';

interface Applied {
  tree: string;
  fuzz?: string;
}

/**
 * A prediction is made in the benchmark's image, whose set-up edits files such as setup.py. So a patch that does not
 * fit the commit exactly is tried on the image's files, as the harness would. Throws `Rejection`.
 */
export async function applyBesideImage(
  project: SuiteProject,
  patch: string | Uint8Array,
  readEdits: () => Promise<Uint8Array>,
): Promise<Applied> {
  const onCommit = project.apply(patch);
  const applied = await onCommit.catch(unlessRejected);
  if (applied && !applied.fuzz) return applied;
  return (await applyOnEdits(project, patch, await readEdits()).catch(unlessRejected)) ?? onCommit;
}

/** The files that the patch touches keep the image's edits, so the recorded patch fits the commit. */
async function applyOnEdits(
  project: SuiteProject,
  patch: string | Uint8Array,
  edits: Uint8Array,
): Promise<Applied | undefined> {
  if (edits.length === 0) return undefined;
  const { repository, start } = project;
  const pathsBetween = async (from: string, to: string): Promise<string[]> =>
    (await changesOf(repository, from, to)).map(({ path }) => path);
  const edited = (await project.apply(edits)).tree;
  const { tree, fuzz } = await applyAsSaved(repository, edited, Buffer.from(patch), true);
  const touched = await pathsBetween(edited, tree);
  const both = (await pathsBetween(start, edited)).filter((path) => touched.includes(path));
  if (both.length === 0) return undefined;
  const way = `it was applied on the image's edits to ${excerpt(both.join(', '), 200)}`;
  return { tree: await withPathsOf(repository, start, tree, touched), fuzz: fuzz ? `${way}, and ${fuzz}` : way };
}

function unlessRejected(error: unknown): undefined {
  if (!(error instanceof Rejection && error.reason === 'does-not-apply')) throw error;
}
