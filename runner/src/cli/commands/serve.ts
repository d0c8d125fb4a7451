import type { Command } from 'commander';
import { sha256 } from '../../../../shared/digest.ts';
import { openSiteEvidence } from '../../publish/site.ts';
import type { LiveFlags } from '../../server/live/flags.ts';
import { type Address, serveSite, untilStopped } from '../../server/server.ts';
import type { SiteSettings } from '../../server/viewer-files.ts';
import { InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addLiveFlags } from '../flags/live.ts';
import { addAddressFlags, addSiteFlags } from '../flags/site.ts';
import { note, print, printJson } from '../output.ts';

type ServeOptions = SiteSettings & Address & LiveFlags & { evidence?: string; json?: boolean };

export function register(program: Command): void {
  const command = program
    .command('serve')
    .description('serve the viewer on this machine')
    .option('--unpublished', 'also show runs that are not published, private ones included')
    .option('--json', 'print the address as one JSON value');
  addAddressFlags(addSiteFlags(command));
  const staticFlags = command.options.length;
  addLiveFlags(command)
    .addHelpText(
      'after',
      '\nExamples:\n  patchdesk serve --unpublished\n  patchdesk serve --live --provider ollama --model qwen2.5-coder',
    )
    .action((options: ServeOptions) => {
      const liveFlags = command.options.slice(staticFlags);
      const typed = liveFlags.find((flag) => command.getOptionValueSource(flag.attributeName()) === 'cli');
      if (typed && !options.live && !options.public) throw new InputError(`${typed.long} needs --live or --public.`);
      return serve(options);
    });
}

async function serve(options: ServeOptions): Promise<void> {
  const workspace = workspaceAt(options);
  const isLive = options.live === true || options.public === true;
  if (options.public && options.unpublished) note("--public ignores --unpublished, and adds only visitors' runs.");
  const live = isLive ? await (await import('../../server/live/open.ts')).openLive(workspace, options) : undefined;
  try {
    const scope = (await sha256(workspace.evidence)).slice(0, 16);
    const evidence = await openSiteEvidence(workspace, { unpublished: options.unpublished && !isLive });
    const guarded = isLive ? !options.public : undefined;
    const server = await serveSite(evidence, { ...options, scope, guarded }, options, live);
    const stopped = untilStopped();
    live?.resume();
    const url = server.url + (live?.fragment ?? '');
    if (options.json) printJson({ url });
    else print(`The viewer is at ${url}`);
    note('Ctrl-C stops it.');
    await stopped;
    await server.close();
  } finally {
    await live?.close();
  }
}
