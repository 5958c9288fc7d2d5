// Takes the Control UI's colours and fonts, which it posts on load and on each change.

export function followTheme() {
  const root = document.documentElement;
  addEventListener('message', ({ source, data }) => {
    if (source !== parent || data?.type !== 'openclaw:widget-theme') return;
    root.dataset.theme = data.mode;
    for (const [name, value] of Object.entries(data.tokens))
      root.style.setProperty(`--${name}`, value);
  });
}
