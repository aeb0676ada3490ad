// This file reads just enough Lua to tell variables from other words. It accepts any text.

/** A stretch of source. Offsets count UTF-16 units, and the end is excluded. */
export interface Span {
  text: string;
  start: number;
  end: number;
}

interface Token extends Span {
  kind: 'variable' | 'field' | 'key' | 'other'; // x, t.x, {x = 1}, and the rest
}

const KEYWORDS = new Set(
  'and break do else elseif end false for function goto if in local nil not or repeat return then true until while'.split(' '),
);

const TOKEN = new RegExp(
  [
    /(?:--)?\[(=*)\[[^]*?(?:\]\1\]|$)/, // a long string or comment
    /(?:--|^#).*/, // a comment or shebang
    /"(?:\\z\s*|\\\r\n|\\[^]|[^"\\\n])*"?|'(?:\\z\s*|\\\r\n|\\[^]|[^'\\\n])*'?/,
    /<\s*(?:const|close)\s*>|::\s*\w+\s*::|goto\s+\w+/, // names that are not variables
    /\d[\w.]*|\w+|\.{2,3}|[=~<>]=|\S/,
  ].map((part) => part.source).join('|'),
  'g',
);

function scan(source: string): Token[] {
  const tokens: Token[] = [];
  const open: string[] = []; // brackets, and the blocks that can stand between them
  for (const { 0: text, index: start } of source.matchAll(TOKEN)) {
    if (text.startsWith('--')) continue;
    const previous = tokens.at(-1);
    if (['{', '(', '[', 'function', 'do', 'if'].includes(text)) open.push(text);
    if (['}', ')', ']', 'end'].includes(text)) open.pop();
    if (text === '=' && previous?.kind === 'variable' && open.at(-1) === '{') previous.kind = 'key';

    const isName = /^[A-Za-z_]\w*$/.test(text) && !KEYWORDS.has(text);
    const isField = previous?.text === '.' || previous?.text === ':';
    tokens.push({ text, start, end: start + text.length, kind: isName ? (isField ? 'field' : 'variable') : 'other' });
  }
  return tokens;
}

interface Block {
  isFunction: boolean;
  declared: Map<string, number>; // the offset of each name's latest declaration
  mentions: Token[];
}

/**
 * Lists the names that mean what they mean at a stop, from the start of its function to the end of its line.
 * Left out are those that a later local shadows, locals of finished blocks, and the bodies of inner functions.
 */
export function mentionsAt(source: string, stop: number): Span[] {
  const newline = source.indexOf('\n', stop);
  const outer: Block[] = [];
  let block: Block = { isFunction: true, declared: new Map(), mentions: [] };
  let declaring = false; // in the names after "local" or "for", or in parameters
  let header: 'function' | 'for' | undefined; // the block is open, but its body has not begun

  const enter = (isFunction: boolean) => {
    outer.push(block);
    block = { isFunction, declared: new Map(), mentions: [] };
  };
  const leave = () => {
    const inner = block;
    block = outer.pop() ?? inner;
    if (inner.isFunction) return;
    for (const mention of inner.mentions) if (!inner.declared.has(mention.text)) block.mentions.push(mention);
  };

  let previous = '';
  for (const token of scan(newline < 0 ? source : source.slice(0, newline))) {
    const { text, kind } = token;
    if (kind === 'variable') block.mentions.push(token);
    if (token.start >= stop) continue;

    const isAttribute = text.startsWith('<') && text.endsWith('>');
    if (declaring && kind === 'variable' && ['local', 'for', '(', ','].includes(previous)) {
      block.declared.set(text, token.start);
    } else if (text !== ',' && !isAttribute) {
      declaring = text === 'local' || text === 'for' || (text === '(' && header === 'function');
    }

    if (text === 'function' || text === 'for') {
      enter(text === 'function');
      header = text;
    } else if ((text === '(' && header === 'function') || (text === 'do' && header === 'for')) {
      header = undefined;
    } else {
      if (['end', 'until', 'else', 'elseif'].includes(text)) leave();
      if (['do', 'then', 'repeat', 'else'].includes(text)) enter(false);
    }
    previous = text;
  }

  const open = [...outer, block];
  const visible = open.slice(open.findLastIndex(({ isFunction }) => isFunction));
  const declaredAt = new Map(visible.flatMap(({ declared }) => [...declared]));
  return visible.flatMap(({ mentions }) => mentions).filter(({ text, start }) => start >= (declaredAt.get(text) ?? 0));
}

/** Finds what to evaluate for the name at an offset: "a.b[i].c" on its "c". A call is never part of it. */
export function expressionAt(source: string, offset: number): Span | undefined {
  const tokens = scan(source);
  const last = tokens.findIndex(({ start, end }) => start <= offset && offset < end);
  const target = tokens[last];
  if (!target || (target.kind !== 'variable' && target.kind !== 'field' && target.text !== '...')) return undefined;

  let first = last;
  for (let depth = 0; ; first--) {
    const token = tokens[first];
    if (!token || token.text === ')') return undefined;
    if (token.text === ']') depth++;
    else if (token.text === '[') depth--;
    else if (depth > 0 || token.kind === 'field' || token.text === '.' || token.text === ':') continue;
    else if (token.kind === 'variable' || token === target) {
      const owner = source.slice(token.start, target.start).replace(/:\s*$/, '.'); // a method is a field
      return { text: owner + target.text, start: token.start, end: target.end };
    } else return undefined;
  }
}
