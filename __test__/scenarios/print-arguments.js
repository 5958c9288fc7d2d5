// Stands in for a command, and prints its arguments as JSON.
console.log(JSON.stringify(process.argv.slice(2)));
