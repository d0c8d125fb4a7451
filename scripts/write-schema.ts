// Renews runner/task.schema.json: npx tsx scripts/write-schema.ts && npx biome format --write runner/task.schema.json
import { writeFileSync } from 'node:fs';
import { installedPath } from '../runner/src/system/installation.ts';
import { formatSchema, SCHEMA_FILE } from '../runner/src/tasks/file.ts';

writeFileSync(installedPath(SCHEMA_FILE), formatSchema());
