// Renews runner/task.schema.json and docs/schemas/: npx tsx scripts/write-schema.ts
import { execSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { installedPath } from '../runner/src/system/installation.ts';
import { formatSchema, SCHEMA_FILE } from '../runner/src/tasks/file.ts';
import { SCHEMAS_FOLDER, storedSchemas } from './stored-schemas.ts';

const schemas = await storedSchemas();
writeFileSync(installedPath(SCHEMA_FILE), formatSchema());
rmSync(SCHEMAS_FOLDER, { recursive: true, force: true });
mkdirSync(SCHEMAS_FOLDER);
for (const [name, schema] of Object.entries(schemas))
  writeFileSync(new URL(name, SCHEMAS_FOLDER), JSON.stringify(schema));
execSync(`npx biome format --write docs/schemas runner/${SCHEMA_FILE}`, { cwd: new URL('..', import.meta.url) });
