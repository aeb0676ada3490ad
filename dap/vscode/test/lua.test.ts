// This file tests which names get an inline value, and what a hover evaluates. "@" marks the stop or the pointer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expressionAt, mentionsAt } from '../src/lua';

const MENTIONS: [name: string, source: string, want: string][] = [
  ['up to the end of the line', 'local a, b = 1, 2\n@f(a)\ng(b)', 'a:1 b:1 f:2 a:2'],
  ['not in comments or strings', '#!lua x\n-- x\n--[=[ x\n]] x ]=] y = "x \\" x" .. [[\nx]] @z()', 'y:4 z:5'],
  ['not fields, keys or labels', 't.x = {x = y, [k] = 1} t:x() ::x:: goto x @f(a..b)', 't:1 y:1 k:1 t:1 f:1 a:1 b:1'],
  ['only in the stopped function', 'local a\nfunction M.f(b)\n@return a + b\nend', 'M:2 b:2 a:3 b:3'],
  ['not in a finished function', 'local a = {f = function(a) a = 1 end}\n@f(a)', 'a:1 f:2 a:2'],
  ['not a finished loop\'s variable', 'local i\nfor i = 1, n do\nf(i) end\n@g(i)', 'i:1 n:2 f:3 g:4 i:4'],
  ['not another branch\'s local', 'local v\nif a then local v\nelseif b then v = 1\nelse @f(v) end', 'v:1 a:2 b:3 v:3 f:4 v:4'],
  ['not before a shadowing local', 'local x = 1\nf(x)\nlocal y <const>, x = 2, 3\n@g(x)', 'f:2 y:3 x:3 g:4 x:4'],
  ['in unbalanced text', 'a end end until "\n@b', 'a:1 b:2'],
];

for (const [name, marked, want] of MENTIONS) {
  void test(`inline values: ${name}`, () => {
    const source = marked.replace('@', '');
    const got = mentionsAt(source, marked.indexOf('@')).map(
      ({ text, start }) => `${text}:${source.slice(0, start).split('\n').length}`,
    );
    assert.equal(got.join(' '), want);
  });
}

void test('a hover takes the path up to the name under the pointer', () => {
  const hovers: [string, string | undefined][] = [
    ['x = a.@b.c', 'a.b'],
    ['x = a.b[i + 1]["k"].@c', 'a.b[i + 1]["k"].c'],
    ['x = t[@i]', 'i'],
    ['x = a..@b', 'b'],
    ['x = a*@b', 'b'],
    ['self.queue:@push(1)', 'self.queue.push'],
    ['f(@...)', '...'],
    ['f().@x', undefined],
    ['t[f()].@x', undefined],
    ['t = {@x = 1}', undefined],
    ['s = "a @word"', undefined],
    ['-- a @word', undefined],
    ['@return', undefined],
  ];
  for (const [marked, want] of hovers) {
    assert.equal(expressionAt(marked.replace('@', ''), marked.indexOf('@'))?.text, want, marked);
  }
});
