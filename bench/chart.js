// Draws each path's time beside its floor's, on a logarithmic axis.
const WIDTH = 800;
const LEFT = 250;
const RIGHT = 130;
const TOP = 56;
const ROW = 30;
const OURS = '#0b6bcb';
const FLOOR = '#8a929b';
const INK = '#1f2328';
const GRID = '#e3e6ea';

function tick(ms) {
  if (ms < 1) return `${Math.round(ms * 1000)} µs`;
  return ms < 1000 ? `${ms} ms` : `${ms / 1000} s`;
}

/**
 * `paths` hold a `name`, and `ours` and `floor` in milliseconds. `ratio` puts a number into words.
 */
export function chart(paths, ratio) {
  const powers = paths.flatMap(({ ours, floor }) => [Math.log10(ours), Math.log10(floor)]);
  const least = Math.floor(Math.min(...powers));
  const most = Math.ceil(Math.max(...powers));
  const x = (ms) =>
    Math.round(LEFT + ((Math.log10(ms) - least) / (most - least)) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + paths.length * ROW;
  const text = (left, y, words, anchor = 'start') =>
    `<text x="${left}" y="${y + 4}" text-anchor="${anchor}" fill="${INK}">${words}</text>`;
  const line = (x1, y1, x2, y2, colour) =>
    `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke="${colour}"/>`;
  const dot = (left, y, colour) => `<circle cx="${left}" cy="${y}" r="5" fill="${colour}"/>`;
  const ticks = Array.from({ length: most - least + 1 }, (_, n) => 10 ** (least + n));
  const size = `width="${WIDTH}" height="${bottom + 34}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13">`,
    `<rect ${size} fill="#fff"/>`,
    text(16, 24, 'Median time at the usual size'),
    dot(LEFT, 24, OURS) + text(LEFT + 12, 24, 'clawbrief'),
    dot(LEFT + 100, 24, FLOOR) + text(LEFT + 112, 24, 'plain Node reading the files, or ClawVault'),
    ...ticks.map(
      (ms) =>
        line(x(ms), TOP - 8, x(ms), bottom, GRID) + text(x(ms), bottom + 14, tick(ms), 'middle'),
    ),
    ...paths.map(({ name, ours, floor }, n) => {
      const y = TOP + n * ROW + 10;
      const marks =
        line(x(ours), y, x(floor), y, FLOOR) + dot(x(floor), y, FLOOR) + dot(x(ours), y, OURS);
      return text(16, y, name) + marks + text(WIDTH - 16, y, ratio(floor / ours), 'end');
    }),
    '</svg>\n',
  ].join('\n');
}
