import type { Command } from 'commander';
import type { GateOptions } from '../../gate/options.ts';
import { addIntegrationFlags } from '../flags/gate.ts';
import { toSuiteFlags } from '../flags/suite.ts';
import { untilStopped } from '../stopping.ts';

const EXAMPLES = `
The caller chooses the base and the tests. These flags choose the sandbox and what is accepted.

Example:
  claude mcp add patchdesk -- patchdesk mcp`;

export function register(program: Command): void {
  const command = program
    .command('mcp')
    .description('serve the gate to a coding agent, as the MCP tool "check", on standard input and output')
    .option('--repo <path>', 'the clone to gate (default: the current folder)');
  addIntegrationFlags(command).addHelpText('after', EXAMPLES).action(mcp);
}

async function mcp(options: Omit<GateOptions, 'base'>, command: Command): Promise<void> {
  const { serveGate } = await import('../../integrations/mcp.ts');
  await untilStopped((signal) => serveGate(toSuiteFlags(options, command), signal));
}
