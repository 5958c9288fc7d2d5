// Chooses a person or a room. Where there are too many to list, a search narrows them.
import { useId, useState } from 'preact/hooks';
import { useAnswer } from '../live.js';
import { nameOf, nameWithId, named } from '../words.js';
import { Failure, Search } from './layout.jsx';

/** @typedef {import('../api.d.ts').Named} Named */

const MAX_OPTIONS = 50;

/**
 * @param {object} props
 * @param {string} props.label
 * @param {string} props.none what it means to choose nobody
 * @param {'person' | 'room'} [props.kind] without one, it offers everybody
 * @param {Named | null} props.value
 * @param {(value: Named | null) => void} props.onChange
 */
export function Picker({ label, none, kind, value, onChange }) {
  const id = useId();
  const [search, setSearch] = useState('');
  const answer = useAnswer('people', { kind, search, limit: MAX_OPTIONS }, ['people']);
  const found = answer.value?.rows.map(named) ?? [];
  // The engine puts the latest speaker first, and an open list must not move.
  found.sort((one, other) => nameOf(one).localeCompare(nameOf(other)));
  const options = value && !found.some(({ id }) => id === value.id) ? [value, ...found] : found;
  const sharesName = (/** @type {Named} */ one) =>
    options.some((other) => other !== one && one.name && other.name === one.name);
  const isSearchable = search !== '' || (answer.value?.total ?? 0) > MAX_OPTIONS;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {isSearchable && <Search label="Narrow the list" value={search} onInput={setSearch} />}
      <select
        id={id}
        aria-busy={answer.isBusy}
        value={value?.id ?? ''}
        onChange={({ currentTarget }) =>
          onChange(options.find(({ id }) => id === currentTarget.value) ?? null)
        }
      >
        <option value="">{none}</option>
        {options.map((option) => (
          <option key={option.id} value={option.id}>
            {sharesName(option) ? nameWithId(option) : nameOf(option)}
          </option>
        ))}
      </select>
      <Failure text={answer.error} />
    </div>
  );
}
