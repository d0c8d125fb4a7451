import { property } from 'lit/decorators.js';
import type { Route } from '../data/route.ts';
import type { EvidenceStore } from '../data/store.ts';
import { View } from './view.ts';

/** An element that shows part of a desk. It renders again when the route changes and when the desk learns more. */
export class Page extends View {
  @property({ attribute: false }) route!: Route;
  @property({ attribute: false }) desk!: EvidenceStore;

  private readonly refresh = (): void => this.requestUpdate();

  override connectedCallback(): void {
    super.connectedCallback();
    this.desk.addEventListener('change', this.refresh);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.desk.removeEventListener('change', this.refresh);
  }
}
