import type { LitElement } from 'lit';
import { preference } from '../data/preferences.ts';
import { go, link } from '../data/route.ts';

function search(): void {
  const field = document.querySelector<HTMLInputElement>('input[type=search]');
  if (field) field.select();
  else go(link('runs', { focus: 'search' }));
  field?.focus();
}

/** Moves to the next or previous element marked `data-stop`, counting from wherever the focus is. */
function move(forward: boolean): void {
  const from = document.activeElement ?? document.body;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const stops = [...document.querySelectorAll<HTMLElement>('[data-stop]')];
  const onThatSide = stops.filter((stop) => from.compareDocumentPosition(stop) & side);
  onThatSide.at(forward ? 0 : -1)?.focus();
}

export async function showHelp(): Promise<void> {
  await import('./pd-help.ts');
  const help = document.querySelector<LitElement>('pd-help');
  await help?.updateComplete;
  help?.querySelector('dialog')?.showModal();
}

const ACTIONS: Record<string, () => void> = { '/': search, j: () => move(true), k: () => move(false), '?': showHelp };

export function onShortcut(event: KeyboardEvent): void {
  const action = ACTIONS[event.key];
  const isTyping = event.target instanceof Element && event.target.closest('input, textarea, select, dialog');
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey || preference('shortcuts') === 'off')
    return;
  event.preventDefault();
  action();
}
