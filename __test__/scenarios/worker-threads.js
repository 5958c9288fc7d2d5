// Ends a worker thread in each way while its calls are under way, and prints what each was told.
import { once } from 'node:events';
import fs from 'node:fs';
import { Worker } from 'node:worker_threads';

const { config, workspace, pendingFile } = JSON.parse(process.argv[2]);
for (const ending of ['is ended', 'exits', 'runs out']) {
  const worker = new Worker(new URL('busy-worker.js', import.meta.url), {
    workerData: { config, workspace, ending },
    stdout: true,
  });
  const exited = once(worker, 'exit');
  const [told] = await once(worker, 'message');
  if (ending === 'is ended') void worker.terminate();
  await exited;
  // The watch of a worker that has ended must not call into it.
  fs.writeFileSync(pendingFile, '[]');
  console.log(told);
}
