// Stands in for scripts/build.js, and exits with the code in BUILD.
process.exit(Number(process.env.BUILD));
