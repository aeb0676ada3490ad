// This file tests that the program's text reaches the user whole.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { briefMessage, withoutLinks } from '../../src/text';

void test('a message loses only the folders of the file that raised it', () => {
  const location = { source: { name: 'app.lua', path: '/srv/my game/conf/app.lua' }, line: 3 };
  const messages: [message: string, want: string][] = [
    ['/srv/my game/conf/app.lua:3: no a/b.lua:1: here', 'app.lua:3: no a/b.lua:1: here'],
    ['...game/conf/app.lua:3: bad key', 'app.lua:3: bad key'],
    ['cannot load conf/app.lua:3: bad key', 'cannot load conf/app.lua:3: bad key'],
    ['cannot load /srv/my game/conf/app.lua:3: bad key', 'cannot load /srv/my game/conf/app.lua:3: bad key'],
    ['/srv/other/app.lua:3: bad key', '/srv/other/app.lua:3: bad key'],
  ];
  for (const [message, want] of messages) assert.equal(briefMessage({ message, location }), want);
});

void test('a message loses its folders also after its file has been edited', () => {
  const source = { name: 'app.lua', sourceReference: 7, sources: [{ name: 'app.lua', path: '/srv/app.lua' }] };
  assert.equal(briefMessage({ message: '/srv/app.lua:3: bad key', location: { source, line: 3 } }), 'app.lua:3: bad key');
});

void test('a text that looks like a link is none', () => {
  assert.doesNotMatch(withoutLinks('t[i](command:x) and [a](file:b)'), /\]\(/);
});
