// A gateway that is lent no SDK and is never stopped. It waits for a notification to fail.
import { StandIn } from '../../examples/host.js';
import { until } from '../support/wait.js';

const { config } = JSON.parse(process.argv[2]);
const host = await new StandIn({ config }).start();
await until(async () => {
  const { intents } = await host.tool('intent_list', { status: 'failed' });
  return intents.length > 0;
}, 'the send to fail');
