import * as z from 'zod/mini';
import { messageOf } from '../../../../shared/text.ts';
import type { GateResult } from '../../gate/gate.ts';
import { notify } from '../../system/events.ts';
import { input, type JobEvent, Labels } from './event.ts';

export interface Approval {
  acceptTestChanges: boolean;
  acceptTest: string[];
}

const LOOKUP_MS = 20_000;
const PullRequest = z.object({ labels: Labels, merge_commit_sha: z.nullish(z.string()) });

/** What a maintainer's labels accept: `LABEL` the changed expectations, and `LABEL: TEXT` any edit to some tests. */
export async function approvalOf(event: JobEvent): Promise<Approval> {
  const label = input('label');
  const names = label ? (await labelsOf(event, label)).map(({ name }) => name) : [];
  const texts = names.flatMap((name) => textOf(name, label ?? '') ?? []);
  return { acceptTestChanges: texts.includes(''), acceptTest: texts.filter(Boolean) };
}

/** What follows the label's colon, which is empty for the plain label. `undefined` for any other label. */
function textOf(name: string, label: string): string | undefined {
  if (name.toLowerCase() === label.toLowerCase()) return '';
  const isNarrow = name.toLowerCase().startsWith(`${label.toLowerCase()}:`);
  return (isNarrow && name.slice(label.length + 1).trim()) || undefined;
}

/**
 * A label stays on a pull request when its author pushes again. So there it counts only in the run that adding it
 * started, whose payload names the head that was approved. An app may add labels by what the author wrote.
 */
async function labelsOf(event: JobEvent, label: string): Promise<{ name: string }[]> {
  const { action, label: added, sender, pull_request: request } = event;
  if (!request) return labelsOfMerged(event).catch(noteLookupFailure);
  const isApproval = action === 'labeled' && added && textOf(added.name, label) !== undefined;
  return isApproval && sender?.type !== 'Bot' ? [...request.labels, added] : [];
}

/** A pull request reaches the queue or the branch only after its own check, so its labels hold there too. */
async function labelsOfMerged({ name, sha, merge_group: group }: JobEvent): Promise<{ name: string }[]> {
  if (!input('token')) return [];
  const number = /\/pr-(\d+)-[0-9a-f]+$/.exec(group?.head_ref ?? '')?.[1];
  if (number) return PullRequest.parse(await lookUp(`pulls/${number}`)).labels;
  if (name !== 'push') return [];
  const requests = z.array(PullRequest).parse(await lookUp(`commits/${sha}/pulls`));
  return requests.flatMap(({ labels, merge_commit_sha }) => (merge_commit_sha === sha ? labels : []));
}

async function lookUp(path: string): Promise<unknown> {
  const { GITHUB_API_URL, GITHUB_REPOSITORY } = process.env;
  const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, {
    headers: { authorization: `Bearer ${input('token')}`, accept: 'application/vnd.github+json' },
    signal: AbortSignal.timeout(LOOKUP_MS),
  });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

function noteLookupFailure(error: unknown): [] {
  notify(`The pull request's labels could not be read (${messageOf(error)}), so they approve nothing.`);
  notify('The job needs the permission pull-requests: read.');
  return [];
}

/** How to give, on a pull request, the flag that the result's last step names. It is in Markdown. */
export function approvalAdvice({ reason }: GateResult, { pull_request: request }: JobEvent): string | undefined {
  const label = input('label');
  if (!label || !request) return undefined;
  const again = 'A label holds for one head. If it is there already, remove it and add it again.';
  if (reason === 'expectations-changed') return `Here a maintainer approves by adding the label \`${label}\`. ${again}`;
  if (!['tests-weakened', 'test-missing', 'test-skipped'].includes(reason)) return undefined;
  return `Here a maintainer accepts that by adding the label \`${label}: TEXT\`, with a part of the test's id. ${again}`;
}
