import { html, type TemplateResult } from 'lit';
import { QUESTIONS } from '../../../shared/evidence/problems.ts';
import { Outcome } from '../../../shared/formats/result.ts';
import { Origin } from '../../../shared/formats/run.ts';
import { describeAnswer } from '../../../shared/present/answers.ts';
import { QUESTION_LABELS } from '../../../shared/present/questions.ts';
import { link } from '../../data/route.ts';
import { ORIGIN_MEANINGS, OUTCOME_MEANINGS } from '../../ui/meanings.ts';
import { originBadge, outcomeStatus } from '../../ui/status.ts';

export function renderTryIt(): TemplateResult {
  return html`<ol class="stack tight prose">
    <li>On the <a href=${link('')}>start page</a>, read the patches. Under the one that failed, choose <b>Open this run</b>.</li>
    <li>Read the failed check’s input, what was expected and what was observed. The patch stands beside it.</li>
    <li>Under <b>Inspect the patch</b>, open the exact prompt and the model’s reply.</li>
    <li>Under <b>Export</b>, download the bundle.</li>
    <li>Drop it on the <a href=${link('verify')}>Verify page</a>. Then unzip it, change one byte, and drop the folder: the page names the file.</li>
    <li>See <a href=${link('runs', { attempt: 'failed' })}>the attempts that failed</a>. They are published like any other.</li>
  </ol>`;
}

export function renderProtocol(): TemplateResult {
  return html`<ol class="stack tight prose">
    <li><b>Pin the task.</b> The request, source and checks get a digest, which names this version of the task. Editing any of them starts a separate record.</li>
    <li><b>Check the starting code,</b> to record how it fails.</li>
    <li><b>Ask.</b> The model sees the request, the requirements, the source and the examples. It never sees the hidden checks or the reference repair.</li>
    <li><b>Read the reply by a fixed rule.</b> It is taken whole or rejected whole, and cannot change the checks. An agent’s patch is what it leaves behind.</li>
    <li><b>Execute</b> each check in a sandbox. The verdict is decided outside it, from what was observed or what the project’s test runner reported.</li>
    <li><b>Allow a bounded correction,</b> if the approach has one. Its feedback tells of the failed checks, and is on record.</li>
    <li><b>Publish every attempt</b> in a signed bundle, under an index that can only grow.</li>
  </ol>
  <p class="prose">
    A run’s outcome is that of its best attempt: the one that passed the most checks, and the earliest on a tie. With
    several samples, that is the best of k, chosen by the hidden checks. A user without those checks could not choose so well.
  </p>`;
}

function glossary(entries: [term: unknown, meaning: string][]): TemplateResult {
  return html`<dl class="glossary card divided">
    ${entries.map(([term, meaning]) => html`<div class="padded"><dt>${term}</dt><dd>${meaning}</dd></div>`)}
  </dl>`;
}

const WORDS = {
  Task: 'Faulty code, a request to repair it, and checks.',
  'Version, or contract':
    'The digest of all in a task that decides a verdict. Results of two versions are never mixed.',
  Check: 'One input and what is expected of it. The model sees the public ones, as examples, and not the hidden ones.',
  Suite: 'A project’s own tests, run as they are. Each test is one check.',
  'Gated change':
    'A change to a repository, with its own tests’ verdict on what it fixed and broke. It is no run, and counts in no model’s figures.',
  'Tested, untested, never run':
    'The gate undoes each part of a change that passed. It is tested if a test then fails, and untested if none does.',
  'Base, head': 'The commit that a change starts from, and the code with the change.',
  'Patch, or proposal': 'The change that a model, an agent or a person offered.',
  Attempt: 'One patch and its results. A correction is an attempt made after feedback on a failed one.',
  Run: 'Every attempt of one model or agent on one task.',
  Approach:
    'How a run asks: for one answer, for several of which the best counts, or for an answer and its corrections.',
  Campaign: 'The runs that one command started, under one budget.',
  Trajectory: 'Every call that an agent made to its model, with the replies.',
  Reference: 'A right repair that came with the task.',
  'Near miss, mutant': 'Wrong code that tests the checks: a plausible repair, or the reference with one line changed.',
  'Failure id': 'A short name for one way of failing one check. It is the same on every machine.',
  Bundle: 'The signed files of one run or change. Its id is their digest.',
  Index: 'The signed list of every planned run and every published change, with its outcome. It can only grow.',
  Digest: 'A SHA-256 hash. Changing one byte changes it.',
  Fingerprint:
    'The digest of a signer’s key. Pin one that you got from the publisher, and runs of other keys are marked.',
  Sealed: 'Published without its hidden checks, which may be disclosed later.',
  'Private, held back, retracted':
    'Counted, but without files: the task is private, the run holds a secret, or its publisher withdrew it.',
  'Derived again':
    'Computed anew from the recorded bytes, as a patch is from a reply. “Not derived” means that the record cannot settle it.',
  'Replay, witness':
    'A replay executes a recorded run again. A witness is another party who did so and signed a receipt.',
};

export function renderWords(): TemplateResult {
  return glossary(Object.entries(WORDS).map(([term, meaning]) => [html`<b>${term}</b>`, meaning]));
}

export function renderOutcomes(): TemplateResult {
  return glossary(Outcome.options.map((outcome) => [outcomeStatus(outcome), OUTCOME_MEANINGS[outcome]]));
}

export function renderOrigins(): TemplateResult {
  return glossary(Origin.options.map((origin) => [originBadge(origin), ORIGIN_MEANINGS[origin]]));
}

export function renderQuestions(): TemplateResult {
  const entries = QUESTIONS.map((question): [unknown, string] => [
    html`<b>${QUESTION_LABELS[question]}</b>`,
    describeAnswer(question, 'yes'),
  ]);
  return html`<p class="prose">Verification answers five questions apart. This is what a yes to each one means.</p>
    ${glossary(entries)}`;
}

export function renderTrust(): TemplateResult {
  return glossary([
    [
      html`<b>The patch</b>`,
      'Not trusted. It runs in a sandbox with no network and no keys, and the expected values stay outside.',
    ],
    [
      html`<b>The model’s words</b>`,
      'Not trusted. A summary is shown as a claim, and all text from evidence stays text.',
    ],
    [
      html`<b>The record</b>`,
      'Verified in your browser before it is shown: digests, consistency, verdicts, signature and index.',
    ],
    [
      html`<b>The signer</b>`,
      'Trusted only once you pin the key. A signer could invent observations or leave out a whole campaign. A replay exposes the first, and nothing here exposes the second.',
    ],
    [
      html`<b>This page</b>`,
      'It comes from the same host as the evidence. To trust neither, run patchdesk verify on your own machine.',
    ],
  ]);
}

export function renderLimits(): TemplateResult {
  return html`<ul class="stack tight prose">
    <li>Finite checks prove no correctness. “All listed checks passed” means just that.</li>
    <li>A project’s own tests run in the patch’s process, so a patch that aims at them can fool them.</li>
    <li>The tasks that come with patchdesk are small, synthetic and model-written. They are no general benchmark.</li>
    <li>No model judges anything. Every verdict is a comparison that your browser makes again.</li>
    <li>The record cannot prove which model a provider really ran. Costs are estimates from stated prices.</li>
    <li>Nothing is merged. A person decides what to do with a patch.</li>
  </ul>`;
}
