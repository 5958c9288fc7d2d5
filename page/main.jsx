// Starts the page.
import { render } from 'preact';
import { App } from './app.jsx';
import { Closed } from './closed.jsx';
import { start } from './gateway.js';
import { followRevisions } from './live.js';
import { followTheme } from './theme.js';

const root = /** @type {HTMLElement} */ (document.getElementById('page'));
followTheme();
if (start.ticket) {
  render(<App />, root);
  void followRevisions();
} else {
  render(<Closed />, root);
}
