// A real Home Assistant posts to a real gateway through the manual's recipe.
// `npm run test:home-assistant` installs it and runs this.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { recipeFor } from '../../support/sources.js';
import { write } from '../../support/world.js';
import { OWNER, SEPARATE, startHousehold } from '../household.js';
import { runSender, sources, waitFor } from '../senders.js';

const folder = process.env.HOME_ASSISTANT_DIR;
const skip = !folder && 'run `npm run test:home-assistant`, which installs Home Assistant';

/** The door that the recipe watches, which opens once Home Assistant has started. */
const HOUSE = `
input_boolean:
  door:
    initial: false

template:
  - binary_sensor:
      - name: Front door
        state: "{{ is_state('input_boolean.door', 'on') }}"

automation visitor:
  - triggers:
      - trigger: homeassistant
        event: start
    actions:
      - wait_template: "{{ is_state('binary_sensor.front_door', 'off') }}"
      - delay: 1
      - action: input_boolean.turn_on
        target:
          entity_id: input_boolean.door
`;

test("Home Assistant delivers an event through the manual's recipe", { skip }, async (t) => {
  const gw = await startHousehold(SEPARATE);
  t.after(() => gw.stop());
  // Its HTTP client does not start without a route for mDNS. This one is the namespace's own.
  execFileSync('ip', ['route', 'add', '224.0.0.0/4', 'dev', 'lo']);
  const home = await sources(gw, 'add', 'home');
  await waitFor(gw, home, { name: 'Front door', state: 'on' }, '{{name}} is {{state}}');
  write(path.join(gw.home, 'hass/configuration.yaml'), recipeFor(home) + HOUSE);
  const hass = path.join(folder, 'bin/hass');
  const whileRunning = runSender(t, gw, hass, ['--config', 'hass', '--skip-pip']);
  const { chatId, text } = await whileRunning(() => gw.sent[0], 'the message');
  assert.deepEqual([chatId, text], [String(OWNER), 'Front door is on']);
  assert.equal(gw.modelRequests.length, 0);
  const [{ fields }] = (await sources(gw, 'list')).sources;
  assert.deepEqual(fields, { name: ['Front door'], state: ['on'] });
});
