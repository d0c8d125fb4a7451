import { LitElement } from 'lit';
import { property } from 'lit/decorators.js';
import type { Route } from '../data/route.ts';
import type { EvidenceStore } from '../data/store.ts';

/**
 * An element that renders into the page itself. One stylesheet then serves every element, and ids, headings and
 * labels work across them.
 */
export class View extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}

/** An element that shows part of an evidence store. It renders again when the route or the store changes. */
export class Page extends View {
  @property({ attribute: false }) route!: Route;
  @property({ attribute: false }) store!: EvidenceStore;

  private readonly refresh = (): void => this.requestUpdate();

  override connectedCallback(): void {
    super.connectedCallback();
    this.store.addEventListener('change', this.refresh);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.store.removeEventListener('change', this.refresh);
  }
}
