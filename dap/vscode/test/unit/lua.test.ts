// This file tests what a hover evaluates. "@" marks the pointer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expressionAt } from '../../src/lua';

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
