import { readdirSync } from 'node:fs';
import * as z from 'zod';
import * as bundle from '../shared/evidence/bundle/format.ts';
import * as index from '../shared/evidence/index/format.ts';
import { SurvivorsFile } from '../shared/evidence/index/survivors.ts';
import { ReceiptPayload } from '../shared/evidence/witness/receipt.ts';
import { Envelope, SignatureFile } from '../shared/formats/envelope.ts';

export const SCHEMAS_FOLDER = new URL('../docs/schemas/', import.meta.url);
const FORMATS_FOLDER = new URL('../shared/formats/', import.meta.url);

/** Every JSON text that a verifier meets, with the place where it stands. */
const STORED: Record<string, [title: string, schema: z.core.$ZodType]> = {
  manifest: ["A bundle's manifest.json", bundle.Manifest],
  signature: ["A bundle's manifest.dsse.json", SignatureFile],
  seal: ['The payload of a seal', bundle.Seal],
  task: ["A run's task.json", bundle.TaskFile],
  run: ["A run's run.json", bundle.RunFile],
  'run-hidden': ["A run's hidden.json", bundle.HiddenFile],
  change: ["A gated change's change.json", bundle.ChangeFile],
  'change-hidden': ["A gated change's hidden.json", bundle.HiddenChangeFile],
  envelope: ["A head's file, or one line of a file of receipts", Envelope],
  head: ['The payload of a head', index.Head],
  'segment-header': ['The first line of a segment', index.SegmentHeader],
  entry: ['Any other line of a segment', index.Entry],
  survivors: ['A file in index/survivors', SurvivorsFile],
  receipt: ['The payload of a signed receipt', ReceiptPayload],
};

/** The JSON Schema of each stored format, by the name of its file. Each stands alone. */
export async function storedSchemas(): Promise<Record<string, object>> {
  const metadata = await namesOfParts();
  const files = Object.entries(STORED).map(([name, [title, schema]]) => {
    const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', metadata });
    return [`${name}.schema.json`, { $schema, title, ...rest }];
  });
  return Object.fromEntries(files);
}

/** A part that shared/formats exports is defined once, under the name that it has there. */
async function namesOfParts(): Promise<z.core.$ZodRegistry<{ id: string }>> {
  const names = z.registry<{ id: string }>();
  const files = readdirSync(FORMATS_FOLDER).filter((name) => name.endsWith('.ts'));
  for (const file of files.sort()) {
    const parts = Object.entries(await import(new URL(file, FORMATS_FOLDER).href));
    for (const [id, part] of parts) if (part instanceof z.core.$ZodType) names.add(part, { id });
  }
  return names;
}
