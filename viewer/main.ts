import './shell/no-eval.ts';
import './styles/tokens.css';
import './styles/base.css';
import './styles/layout.css';
import './styles/controls.css';
import { PdApp } from './shell/pd-app.ts';
import { applyTheme } from './shell/preferences.ts';

applyTheme();

const app = new PdApp();
document.getElementById('not-started')?.replaceWith(app);

if ('modelContext' in document) {
  void import('./agents/tools.ts').then(({ registerTools }) => registerTools(() => app.currentDesk()));
}
