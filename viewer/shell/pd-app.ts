import { html, type TemplateResult } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { switchTheme } from '../data/preferences.ts';
import { currentRoute, link, type Route } from '../data/route.ts';
import { isLive, isSingleFile, untilServed } from '../data/site.ts';
import { type EvidenceStore, openStore } from '../data/store.ts';
import { icon } from '../ui/icons.ts';
import { Loader } from '../ui/loader.ts';
import { empty } from '../ui/states.ts';
import { type Page, View } from '../ui/view.ts';
import { keepFocus } from './focus.ts';
import { PAGES } from './pages.ts';
import { PdBanners } from './pd-banners.ts';
import { restoreScroll } from './scroll-memory.ts';
import './shell.css';
import { onShortcut, showHelp } from './shortcuts.ts';

@customElement('pd-app')
export class PdApp extends View {
  @state() private route: Route = currentRoute();
  private readonly store = new Loader<EvidenceStore>(this);
  private readonly page = new Loader<Page | null>(this);
  private banners!: PdBanners;
  private opening!: Promise<EvidenceStore>;
  private indexReloads = 0;

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener('hashchange', () => this.navigate());
    keepFocus(this);
    restoreScroll();
    addEventListener('keydown', onShortcut);
    addEventListener('storage', () => this.store.value?.readPins());
    document.addEventListener('visibilitychange', () => document.hidden || this.store.value?.refresh());
  }

  /** The evidence being shown, as its host serves it now. */
  async currentStore(): Promise<EvidenceStore> {
    const store = await this.opening;
    await store.refresh();
    return store;
  }

  protected override willUpdate(): void {
    const { page, subject, params } = this.route;
    this.store.load([params.get('in'), this.indexReloads], () => {
      this.banners = new PdBanners();
      this.opening = untilServed().then(() => openStore(params.get('in')));
      return this.opening;
    });
    this.page.load([this.opening, page, subject], async () => {
      const entry = PAGES.get(page);
      document.title = page === '' ? 'patchdesk' : `${entry?.title ?? 'No such page'} · patchdesk`;
      await untilServed();
      return entry ? new (await entry.load())() : null;
    });
  }

  override render(): TemplateResult {
    return html`
      <button class="button primary skip" @click=${this.focusMain}>Skip to content</button>
      ${this.renderHeader()}
      <main class="page" tabindex="-1">
        ${this.store.render(isLive() ? 'Waiting for the workspace' : 'Reading the index', (store) => this.renderPage(store))}
      </main>
      ${this.renderFooter()}
      <pd-help></pd-help>
    `;
  }

  private renderPage(store: EvidenceStore): TemplateResult {
    const { route } = this;
    const page = this.page.render('Loading', (element) =>
      element
        ? Object.assign(element, { route, store })
        : html`<h1>No such page</h1>${empty('This link leads nowhere', html`<a href=${link('runs')}>See every run</a>`)}`,
    );
    return html`${Object.assign(this.banners, { route, store })}${page}`;
  }

  private renderHeader(): TemplateResult {
    const current = PAGES.get(this.route.page)?.under ?? this.route.page;
    // A bundle that was dropped on its own has no other pages.
    const params = this.store.value?.opened.kind === 'index' ? {} : { in: null };
    const tabs = [...PAGES].filter(([path, { under }]) => path !== '' && !under);
    return html`<header class="masthead">
      <a class="brand" href=${link('', params)}>${icon('logo')} patchdesk</a>
      <nav aria-label="Pages">
        ${tabs.map(
          ([path, { title }]) =>
            html`<a href=${link(path, params)} aria-current=${path === current ? 'page' : 'false'} aria-label=${title}>${tabName(title)}</a>`,
        )}
      </nav>
      <button class="button quiet small" @click=${switchTheme}>${icon('theme')} Theme</button>
    </header>`;
  }

  private renderFooter(): TemplateResult {
    const feedback = this.store.value?.site.feedbackUrl;
    return html`<footer class="colophon row small muted">
      <span>This page reads records and verifies them in your browser. It runs no candidate code.</span>
      <button class="button quiet small" @click=${showHelp}>Shortcuts <kbd>?</kbd></button>
      ${feedback ? html`<a href=${feedback} rel="noreferrer">Send feedback</a>` : ''}
      ${isSingleFile() ? '' : html`<a href="third-party-notices.txt">Third-party notices</a>`}
    </footer>`;
  }

  private navigate(): void {
    const before = this.route;
    this.route = currentRoute();
    const { page, subject, params } = this.route;
    const isSame = before.page === page && before.subject === subject;
    const isTurned = params.has('page') && params.get('page') !== before.params.get('page');
    if (!restoreScroll() && (!isSame || isTurned)) scrollTo(0, 0);
    if (isSame) return;
    // A live workspace may have restarted with other settings, so it is opened anew for each page.
    if (isLive()) this.indexReloads += 1;
    else void this.store.value?.refresh();
    this.focusMain();
  }

  private focusMain(): void {
    this.querySelector('main')?.focus({ preventScroll: true });
  }
}

/** A phone has room for one word of each. */
function tabName(title: string): TemplateResult {
  const [first, ...rest] = title.split(' ');
  return html`${first}<span>${rest.map((word) => ` ${word}`)}</span>`;
}
