import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { jsonIn, messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { parseRecords, readRecords } from '../../system/json-lines.ts';
import { readText } from '../../system/text.ts';
import { ImageName, ProjectFile } from '../../tasks/suite-file.ts';

const Ids = z.preprocess(
  (value) => (typeof value === 'string' ? (jsonIn(value.trim() || '[]') ?? value) : (value ?? [])),
  z.array(z.string()).transform((ids) => ids.filter((id) => id.trim())),
);
const Filled = z.string().regex(/\S/, 'must not be empty');

/** All that is taken from an instance. `hints_text` is not here, so no task can hold it. */
const Instance = z.object({
  instance_id: z.string().regex(/^\w[\w.-]{0,119}$/, 'must be a name of letters, digits, dots and dashes'),
  repo: z.string().regex(/^\w[\w.-]*\/[\w.-]+$/, 'must be OWNER/NAME'),
  base_commit: ProjectFile.shape.commit,
  problem_statement: Filled,
  patch: Filled,
  test_patch: z.string(),
  FAIL_TO_PASS: Ids,
  PASS_TO_PASS: Ids,
  version: z.coerce.string().nullish(),
  eval_script: z.string().nullish(),
  log_parser: z.string().nullish(),
  image: ImageName.nullish().catch(null),
});
export type Instance = z.infer<typeof Instance>;

/** Reads JSON, JSON Lines or Parquet. Every bad instance is named before any is used. */
export async function readInstances(path: string): Promise<Instance[]> {
  const seen = new Set<string>();
  const reader = {
    schema: Instance,
    read(instance: Instance): Instance | string {
      const name = instance.instance_id.toLowerCase();
      if (seen.has(name)) return `${instance.instance_id} stands twice. Remove one.`;
      seen.add(name);
      return instance;
    },
  };
  const instances = /\.(parquet|pq)$/i.test(path)
    ? readRecords(path, await readParquet(path), reader)
    : parseRecords(path, readText(path), 'instance_id', reader);
  if (instances.length === 0) throw new InputError(`${path} holds no instance.`);
  return instances;
}

async function readParquet(path: string): Promise<unknown[]> {
  const [{ parquetReadObjects }, { compressors }] = await Promise.all([
    import('hyparquet'),
    import('hyparquet-compressors'),
  ]);
  try {
    return await parquetReadObjects({ file: new Uint8Array(readFileSync(path)).buffer, compressors });
  } catch (error) {
    throw new InputError(`${path}: it cannot be read as Parquet (${messageOf(error)}). Download it again.`);
  }
}
