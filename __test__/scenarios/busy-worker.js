// The thread of worker-threads.js. It makes a turn, and leaves many calls under way.
import { parentPort, workerData } from 'node:worker_threads';
import { StandIn } from '../../examples/host.js';

const { config, workspace, ending } = workerData;
const host = await new StandIn({ config, workspace }).start();
const { told } = await host.turn({ from: '1001' });
for (let n = 0; n < 20; n++) {
  void host.tool('log_activity', { text: 'busy' });
  void host.prompt({ from: '1001' });
}
parentPort.postMessage(told, []);
if (ending === 'exits') process.exit(0);
