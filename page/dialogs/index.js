// Every dialog by name, so that the open one can be kept as plain data.
import { CancelIntent, CancelMessage, RetryIntent, TestEvent } from './intents.jsx';
import { Add, Circles, Forget, GrantRefused, LinkId, LinkNewcomer, Tools } from './people.jsx';
import { AddSource, RemoveSource, RotateSource } from './sources.jsx';

/** @type {Record<string, import('preact').FunctionComponent<{ subject: any, draft: any }>>} */
export const DIALOGS = {
  add: Add,
  linkId: LinkId,
  linkNewcomer: LinkNewcomer,
  circles: Circles,
  tools: Tools,
  grantRefused: GrantRefused,
  forget: Forget,
  retryIntent: RetryIntent,
  cancelIntent: CancelIntent,
  cancelMessage: CancelMessage,
  testEvent: TestEvent,
  addSource: AddSource,
  rotateSource: RotateSource,
  removeSource: RemoveSource,
};
