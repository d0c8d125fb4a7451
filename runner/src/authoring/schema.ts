import * as z from 'zod';
import { TaskFile } from '../tasks/file.ts';

export const SCHEMA_FILE = 'task.schema.json';

/** The JSON Schema of task.toml. Draft 7 is the newest that TOML editors read. */
export function formatSchema(): string {
  const { $schema, ...rest } = z.toJSONSchema(TaskFile, {
    io: 'input',
    target: 'draft-7',
    override: dropUnicodePattern,
  });
  return `${JSON.stringify({ $schema, title: 'A patchdesk task', ...rest }, null, 2)}\n`;
}

/** A validator that lacks Unicode properties would refuse every name, or the whole schema. */
function dropUnicodePattern({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
}
