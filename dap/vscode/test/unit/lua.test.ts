// This file tests what a hover or a selection evaluates. "@" marks the pointer, or the ends of the selection.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expressionAt, expressionIn } from '../../src/lua';

void test('a selection that starts at a field means the whole chain up to its end', () => {
  const selections: [marked: string, want: string, start: number][] = [
    ['x = self.@order.sum@', 'self.order.sum', 4],
    ['x = self.@order@.sum', 'self.order', 4],
    ['x = item.@price@ * 2', 'item.price', 4],
    ['x = item@.price@', 'item.price', 4],
    ['x = a[i].@b[j]@', 'a[i].b[j]', 4],
    ['x = queue:@push@(1)', 'queue.push', 4],
    ['x = self\n  .@order@', 'self\n  .order', 4],
    ['x = a..@b.c@', 'b.c', 7],
    ['x = t[@i.j@]', 'i.j', 6],
    ['x = f().@a.b@', 'a.b', 8], // the adapter refuses it, as "a" is no variable there
  ];
  for (const [marked, want, start] of selections) {
    const found = expressionIn(marked.replaceAll('@', ''), marked.indexOf('@'), marked.lastIndexOf('@') - 1);
    assert.deepEqual([found.text, found.start], [want, start], marked);
  }
});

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
