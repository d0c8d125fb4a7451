import type Docker from 'dockerode';
import { sumOf } from '../../../../../shared/collections.ts';
import { GIGABYTE } from '../../../environments/limits.ts';
import { type Kept, oldestOver } from '../../../system/cache-limit.ts';
import { InputError } from '../../../system/errors.ts';
import { fromEngine } from '../engine.ts';

export const REPOSITORY = 'patchdesk-environment';
/** The size of the image on which one of ours was built. Only the rest is ours to free. */
export const PARENT_BYTES_LABEL = 'patchdesk.parent-bytes';
const USUAL_GIGABYTES = 20;

export function imageAllowance(): number {
  const given = process.env.PATCHDESK_IMAGES_GB;
  const gigabytes = given ? Number(given) : USUAL_GIGABYTES;
  if (gigabytes >= 0) return gigabytes * GIGABYTE;
  throw new InputError(`PATCHDESK_IMAGES_GB is ${JSON.stringify(given)}. Give it a number of gigabytes, such as 20.`);
}

/** The engine notes when an image was last tagged, so every user of that engine sees the same order. */
export async function markImageUsed(docker: Docker, tag: string, repo = REPOSITORY): Promise<void> {
  await fromEngine(docker.getImage(`${repo}:${tag}`).tag({ repo, tag })).catch(() => {});
}

/** Removes the images that have gone unused longest, until the rest fit. The engine keeps one that has a container. */
export async function trimImages(
  docker: Docker,
  mostBytes: number,
  repo = REPOSITORY,
  now = Date.now(),
): Promise<void> {
  const listed = await fromEngine(docker.listImages({ filters: { reference: [repo] } }));
  const own = listed.map((image) => ({
    image,
    // An image from a release without the label is counted whole.
    bytes: Math.max(0, image.Size - Number(image.Labels?.[PARENT_BYTES_LABEL] ?? 0)),
  }));
  if (sumOf(own, ({ bytes }) => bytes) <= mostBytes) return;
  const dated: (Kept & { image: Docker.ImageInfo })[] = [];
  for (const each of own) {
    const found = await fromEngine(docker.getImage(each.image.Id).inspect()).catch(() => undefined);
    const taggedAt = Date.parse((found as { Metadata?: { LastTagTime?: string } })?.Metadata?.LastTagTime ?? '');
    dated.push({ ...each, usedAt: Math.max(each.image.Created * 1000, taggedAt || 0) });
  }
  // Removing an install frees nothing while an image stands on it, so those go first.
  for (const each of dated) {
    const above = dated.filter(({ image }) => image.ParentId === each.image.Id);
    each.usedAt = Math.max(each.usedAt, ...above.map(({ usedAt }) => usedAt + 1));
  }
  for (const { image } of oldestOver(dated, mostBytes, now)) {
    const names = (image.RepoTags ?? []).filter((name) => name.replace(/^.*\/|:.*/g, '') === repo);
    for (const name of names) await fromEngine(docker.getImage(name).remove()).catch(() => {});
  }
}
