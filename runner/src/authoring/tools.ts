import * as z from 'zod';
import type { Files } from '../../../shared/formats/common.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { callTool } from '../sandbox/tool.ts';

const Names = z.array(z.string());
const Survey = z.object({ functions: Names, methods: Names, imports: Names, error: z.string().nullable() });
export type Survey = z.infer<typeof Survey>;

const Place = z.object({ file: z.string(), line: z.int() });
const Snippet = z.object({ setup: z.string(), call: z.string() });

const Case = Place.extend({
  ...Snippet.shape,
  name: z.string(),
  returns: z.string().optional(),
  /** Python that makes the expected value, where that is more than a literal. */
  build: Snippet.optional(),
  raises: z.string().optional(),
  message: z.string().optional(),
});
export type Case = z.infer<typeof Case>;

const Skipped = Place.extend({ reason: z.string() });
export type Skipped = z.infer<typeof Skipped>;

/** The lines of a docstring with examples. */
const Docstring = z.object({ file: z.string(), first: z.int(), last: z.int() });
export type Docstring = z.infer<typeof Docstring>;

const Conversion = z.object({ cases: z.array(Case), skipped: z.array(Skipped), docstrings: z.array(Docstring) });
export type Conversion = z.infer<typeof Conversion>;

export interface Source {
  file: string;
  module: string;
  text: string;
}

/** The readers of Python source. They run in the task's sandbox, whose Python is the one that counts. */
export class Tools {
  constructor(
    readonly sandbox: Sandbox,
    private readonly image: string | undefined,
  ) {}

  async survey(sources: Files): Promise<Record<string, Survey>> {
    return z.record(z.string(), Survey).parse(await this.call('survey', sources));
  }

  async convert(request: { sources: Source[]; main: string; folders: string[] }): Promise<Conversion> {
    return Conversion.parse(await this.call('convert', request));
  }

  private call(name: string, argument: unknown): Promise<unknown> {
    return callTool(this.sandbox, { module: name, name, argument, image: this.image, seconds: 120 });
  }
}
