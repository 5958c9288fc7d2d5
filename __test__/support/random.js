// Seeded chance, so that a failure can be run again.

export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (count) => Math.floor(next() * count);
  const chance = (odds) => next() < odds;
  return {
    below,
    chance,
    pick: (items) => items[below(items.length)],
    some: (items, odds = 0.5) => items.filter(() => chance(odds)),
  };
}
