import { LitElement } from 'lit';

/**
 * An element that renders into the page itself. One stylesheet then serves every element, and ids, headings and
 * labels work across them.
 */
export class View extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
