export { clawvault as default, clawvault } from '../../handler.js';
