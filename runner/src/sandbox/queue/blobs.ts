import { createHash } from 'node:crypto';
import type { Redis } from 'ioredis';
import * as z from 'zod';
import { GitId } from '../../../../shared/formats/suite.ts';
import type { Snapshot } from '../../system/repository.ts';
import { SandboxError } from '../sandbox.ts';
import { PREFIX, type SentTree } from './protocol.ts';

/** Each job that names a blob keeps it for this long again. */
const KEPT_SECONDS = 3600;
const BLOBS_A_TRIP = 500;

const Listing = z.array(
  z.strictObject({
    path: z.string(),
    mode: z.enum(['100644', '100755', '120000', '160000']),
    id: GitId,
    size: z.int(),
  }),
);

const blobKey = (id: string): string => `${PREFIX}:blobs:${id}`;

/** The id that git gives to this content, in the hash that an id of `length` digits has. */
function blobId(content: Buffer, length = 64): string {
  return createHash(length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${content.length}\0`)
    .update(content)
    .digest('hex');
}

/** Stores the files of a tree that the server does not have yet, and the list of them all. */
export async function sendTree(redis: Redis, { tree, entries, read }: Snapshot): Promise<SentTree> {
  const blobs = [...new Map(entries.filter(({ mode }) => mode !== '160000').map((each) => [each.id, each])).values()];
  for (let at = 0; at < blobs.length; at += BLOBS_A_TRIP) {
    const batch = blobs.slice(at, at + BLOBS_A_TRIP);
    const kept = await redis.pipeline(batch.map(({ id }) => ['expire', blobKey(id), KEPT_SECONDS])).exec();
    const missing = batch.filter((_, index) => kept?.[index]?.[1] !== 1);
    const contents = await read(missing);
    await Promise.all(
      missing.map(({ id }, index) => redis.setex(blobKey(id), KEPT_SECONDS, contents[index] as Buffer)),
    );
  }
  const content = Buffer.from(JSON.stringify(entries));
  const listing = blobId(content);
  if (!(await redis.expire(blobKey(listing), KEPT_SECONDS))) await redis.setex(blobKey(listing), KEPT_SECONDS, content);
  return { tree, listing };
}

/** A tree whose files are fetched only when they are read. */
export async function receiveTree(redis: Redis, { tree, listing }: SentTree): Promise<Snapshot> {
  const entries = Listing.parse(JSON.parse(`${await fetchBlob(redis, listing)}`));
  return { tree, entries, read: (wanted) => Promise.all(wanted.map(({ id }) => fetchBlob(redis, id))) };
}

async function fetchBlob(redis: Redis, id: string): Promise<Buffer> {
  const content = await redis.getBuffer(blobKey(id));
  if (content && blobId(content, id.length) === id) return content;
  if (content) await redis.del(blobKey(id));
  throw new SandboxError('blob-missing', "the queue's server lost files of the project. Give it more memory.");
}
