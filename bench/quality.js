// Recall's quality where no data set is needed.
import { household } from './silence.js';

export default () => household('A household of 20 notes');
