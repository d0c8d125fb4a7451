import './ui/styles/tokens.css';
import './ui/styles/base.css';
import './ui/styles/layout.css';
import './ui/styles/controls.css';
import { applyTheme } from './data/preferences.ts';
import { PdApp } from './shell/pd-app.ts';

applyTheme();

const app = new PdApp();
document.getElementById('not-started')?.replaceWith(app);

if ('modelContext' in document) {
  void import('./shell/webmcp/tools.ts').then(({ registerTools }) => registerTools(() => app.currentStore()));
}
