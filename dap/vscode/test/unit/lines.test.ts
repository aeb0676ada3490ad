// This file tests how the editor's lines are matched with the loaded ones.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LineMap } from '../../src/lines';

void test('lines keep their partners through edits in several places', () => {
  const lines = new LineMap('a\nb\nc\nd\ne', 'new\na\nb\nchanged\nd\nnew\ne');
  assert.deepEqual([1, 2, 3, 4, 5].map((line) => lines.editorLine(line)), [2, 3, undefined, 5, 7]);
  assert.deepEqual([1, 2, 3, 4, 5, 6, 7].map((line) => lines.loadedLine(line)), [undefined, 1, 2, undefined, 4, undefined, 5]);
});

void test('a BOM, line ends and the encoding are not edits', () => {
  const lines = new LineMap('\uFEFFa\r\nb = "caf\uFFFD"\r\nc', 'a\nb = "café"\nc');
  assert.deepEqual([1, 2, 3].map((line) => lines.editorLine(line)), [1, 2, 3]);
});
