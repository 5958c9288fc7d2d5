// Recall's quality where no data set is needed.
import { silence } from './silence.js';

export default () => silence('Invented vaults of 11 to 20 notes');
