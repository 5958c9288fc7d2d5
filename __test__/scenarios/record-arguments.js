// Stands in for a command, and saves its arguments as JSON beside itself.
import fs from 'node:fs';

fs.writeFileSync(`${process.argv[1]}.json`, JSON.stringify(process.argv.slice(2)));
