import { McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import pLimit from 'p-limit';
import * as z from 'zod';
import { excerpt, messageOf } from '../../../shared/text.ts';
import { gate } from '../gate/gate.ts';
import type { GateOptions } from '../gate/options.ts';
import { sanitize } from '../publish/sanitize/sanitize.ts';
import type { ProgressEvent } from '../system/events.ts';
import { VERSION } from '../system/installation.ts';
import { formatDigest, toDigest } from './digest.ts';

const PROGRESS_INTERVAL_MS = 500;
const MOST_AT_ONCE = 2;

/** All that the caller may choose. Any other field is refused, so that it cannot seem to have been obeyed. */
const Input = z.strictObject({
  base: z.string().default('HEAD').describe('The changes since the merge base with this commit are gated.'),
  head: z.string().optional().describe('A commit to gate in place of the working tree.'),
  only: z.array(z.string()).optional().describe('Count only the tests whose id contains one of these texts.'),
});

const Output = z.object({
  outcome: z.enum(['passed', 'failed', 'inconclusive', 'rejected', 'error']),
  reason: z.string(),
  headline: z.string(),
  detail: z.string().optional(),
  next: z.string().optional().describe('The step that settles the outcome. Only a person can add a flag.'),
  passed: z.number(),
  total: z.number(),
  failures: z.array(z.object({ reason: z.string(), summary: z.string(), output: z.string().optional() })),
  moreFailures: z.number(),
  gaps: z
    .array(
      z.object({
        path: z.string(),
        lines: z.array(z.number()),
        status: z.string(),
        difference: z.object({ call: z.string(), without: z.string(), with: z.string() }).optional(),
      }),
    )
    .describe('Changed lines that no test checks.'),
  moreGaps: z.number(),
});

const TOOL = {
  title: 'Check a change',
  description:
    "Runs the project's own tests on the base and on the change. It reports regressions, weakened tests, and changed " +
    'lines that no test checks. Call it before you say that work is done. It changes no file.',
  inputSchema: Input,
  outputSchema: Output,
};

/** Serves the gate on standard input and output, until the caller leaves or `signal` aborts. */
export async function serveGate(options: Omit<GateOptions, 'base'>, signal: AbortSignal): Promise<void> {
  const limit = pLimit(MOST_AT_ONCE);
  const calls = new Set<Promise<unknown>>();
  const handle = serveStdio(() => {
    const server = new McpServer({ name: 'patchdesk', version: VERSION });
    server.registerTool('check', TOOL, async ({ only = options.only, ...input }, context) => {
      const controls = { signal: context.mcpReq.signal, onProgress: progressFor(context) };
      const call = limit(() => gate({ ...options, ...input, only, localSettings: false }, controls));
      calls.add(call);
      try {
        const digest = toDigest(await call);
        return { content: [{ type: 'text', text: formatDigest(digest) }], structuredContent: digest };
      } catch (error) {
        return { content: [{ type: 'text', text: excerpt(sanitize(messageOf(error)), 2000) }], isError: true };
      } finally {
        calls.delete(call);
      }
    });
    return server;
  });
  await new Promise((resolve) => {
    process.stdin.once('end', resolve);
    signal.addEventListener('abort', resolve);
  });
  await handle.close();
  await Promise.allSettled(calls);
}

/** The protocol wants a number that only grows, and the gate has several steps, so this counts its messages. */
function progressFor({ mcpReq }: ServerContext): (event: ProgressEvent) => void {
  const progressToken = mcpReq._meta?.progressToken;
  let [progress, sentAt] = [0, 0];
  return (event) => {
    if (progressToken === undefined || event.kind === 'progress-end') return;
    if (event.kind === 'progress' && Date.now() - sentAt < PROGRESS_INTERVAL_MS) return;
    if (event.kind === 'progress') sentAt = Date.now();
    const text = event.kind === 'notice' ? event.text : `${event.label}: ${event.done} of ${event.total || '?'}`;
    const params = { progressToken, progress: ++progress, message: excerpt(sanitize(text), 300) };
    // A caller that has left needs no progress.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}
