// Which source file uses which, read from `use` and `import` lines.
import fs from 'node:fs';
import path from 'node:path';
import { root } from './world.js';

const USE = /^(pub(?:\(.*?\))? )?use ([^;]+);/gm;

function filesIn(folder, ending) {
  const names = fs.readdirSync(path.join(root, folder), { recursive: true });
  return names.filter((name) => name.endsWith(ending)).map((name) => name.replaceAll('\\', '/'));
}

/** `a::{b, c::d}` as `a::b` and `a::c::d`. */
function flattened(tree) {
  const [innermost, prefix, names] = /([\w:]*)\{([^{}]*)\}/.exec(tree) ?? [];
  if (!innermost) return tree.split(',').filter(Boolean);
  const paths = flattened(names).map((name) => prefix + name);
  return flattened(tree.replace(innermost, paths.join()));
}

/** A file's code without its tests and comments, and what its `use` lines name. */
function readModule(file) {
  const source = fs.readFileSync(path.join(root, 'src', file), 'utf8');
  const code = source.split(/^#\[cfg\(.*\btest\b/m)[0].replace(/^\s*\/\/.*/gm, '');
  const uses = [...code.matchAll(USE)].flatMap(([, isPublic, tree]) => {
    const paths = flattened(tree.replace(/ as \w+/g, '').replace(/\s/g, ''));
    return paths.map((text) => ({ isPublic, parts: text.replace(/::self$/, '').split('::') }));
  });
  return { file, uses, body: code.replace(USE, '').replace(/^(pub )?mod \w+;/gm, '') };
}

/** For each Rust file from `src/`, the files that define what it uses. Tests are left out. */
export function importsByFile() {
  const files = filesIn('src', '.rs').filter((file) => !/tests(\.rs$|\/)/.test(file));
  const nameOf = (file) => file.replace(/^lib\.rs$|(\/mod)?\.rs$/, '').replaceAll('/', '::');
  const modules = new Map(files.map((file) => [nameOf(file), readModule(file)]));
  const child = (name, part) => (name ? `${name}::${part}` : part);

  /** The module that `parts` lead to from `from`, or that defines the item which they name. */
  function resolve(from, [part, ...rest]) {
    if (part === undefined) return from;
    if (part === 'crate') return resolve('', rest);
    if (part === 'self') return resolve(from, rest);
    if (part === 'super') return resolve(from.split('::').slice(0, -1).join('::'), rest);
    if (modules.has(child(from, part))) return resolve(child(from, part), rest);
    const use = modules.get(from).uses.find(({ parts }) => parts.at(-1) === part);
    const isOurs = use && ['crate', 'self', 'super'].includes(use.parts[0]);
    return isOurs ? resolve(from, [...use.parts, ...rest]) : from;
  }

  const importsOf = ([name, { file, body }]) => {
    const paths = body.match(/\b\w+(::\w+)*/g) ?? [];
    // A bare word may be a variable that has a module's name.
    const isVariable = (text) =>
      modules.has(child(name, text)) || /^(crate|super|self)$/.test(text);
    const isModule = (text) =>
      modules.get(name).uses.some(({ parts }) => parts.at(-1) === text) &&
      resolve(name, [text]).split('::').at(-1) === text;
    const items = [...new Set(paths)].filter((text) => !isVariable(text) && !isModule(text));
    const used = new Set(items.map((text) => modules.get(resolve(name, text.split('::'))).file));
    used.delete(file);
    return [file, used];
  };
  return new Map([...modules].map(importsOf));
}

export function scriptImportsByFile() {
  const inFolder = (folder) => filesIn(folder, '.js').map((name) => `${folder}/${name}`);
  const files = ['handler.js', ...['plugin', 'bin', 'hooks'].flatMap(inFolder)];
  const importsOf = (file) => {
    const source = fs.readFileSync(path.join(root, file), 'utf8');
    const names = [...source.matchAll(/ from '(\.[^']*)';/g)].map(([, name]) => name);
    return [file, new Set(names.map((name) => path.posix.join(path.posix.dirname(file), name)))];
  };
  return new Map(files.map(importsOf));
}
