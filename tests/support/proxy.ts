import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import OpenAI from 'openai';
import { onTestFinished, vi } from 'vitest';
import type { AskFlags } from '../../runner/src/cli/ask-model.ts';
import { openJournal } from '../../runner/src/journal/journal.ts';
import { connect } from '../../runner/src/metering/connect.ts';
import { Meter } from '../../runner/src/metering/meter.ts';
import { AgentProxy } from '../../runner/src/metering/proxy.ts';
import { RunAccount } from '../../runner/src/metering/run-account.ts';
import { toCalling, toCaps, toPolicy } from '../../runner/src/metering/settings.ts';
import { StopController } from '../../runner/src/metering/stop-controller.ts';
import { toAgentPolicy } from '../../runner/src/repairers/agent/policy.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import type { AgentPolicy } from '../../shared/formats/agent.ts';
import type { Plan } from '../../shared/formats/run.ts';
import { scratch } from './cli.ts';
import { type ModelServer, startModelServer } from './model-server.ts';

export const KEY = 'pd-test/0123456789abcdef';
/** Input is free and a call may put out 1,000 tokens, so each call reserves exactly one cent. */
const CENT_A_CALL = { price: { input: '0', output: '10', readAt: null }, maxOutputTokens: 1000 };

/** The proxy on a loopback port, with OpenAI's own client as the agent. */
export async function openProxy(respond: ModelServer['respond'], more: Partial<AskFlags> = {}) {
  vi.stubEnv('MY_KEY', KEY);
  const server = await startModelServer(respond);
  const flags = { model: 'test-model', baseUrl: server.url, apiKeyEnv: 'MY_KEY', agent: 'a', ...CENT_A_CALL, ...more };
  const agent = toAgentPolicy(flags) as AgentPolicy;
  const [policy, calling] = [{ ...toPolicy(flags), agent }, toCalling(flags)];
  const journal = await openJournal(workspaceAt({}, scratch()));
  const settings = { origin: 'live' as const, policy, caps: toCaps(flags), calling, sandbox: {} };
  journal.campaigns.add({ id: 'c', createdAt: '' } as Plan, 'c', settings, []);
  const { model, wire } = await connect(calling.endpoint, policy);
  const meter = new Meter(journal, journal.campaigns.find(), model, new StopController());
  const parts = { journal, meter, policy, endpoint: calling.endpoint, scrub: wire.scrub };
  const proxy = new AgentProxy({ run: 'r', attempt: 1, account: new RunAccount(agent.limits, [], 0), ...parts });
  const listener = createServer(proxy.accept).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(async () => {
    listener.close();
    await server.close();
    await proxy.drain();
    journal.close();
    vi.unstubAllEnvs();
  });
  const baseURL = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/v1`;
  const post = (body: unknown, path = '/chat/completions', headers: Record<string, string> = {}) =>
    fetch(baseURL + path, { method: 'POST', headers, body: typeof body === 'string' ? body : JSON.stringify(body) });
  const client = new OpenAI({ baseURL, apiKey: 'unused' });
  return {
    server,
    proxy,
    meter,
    client,
    post,
    calls: () => journal.calls.ofAttempt('r', 1),
    used: () => journal.budget.ofCampaign('c'),
  };
}
