// This file debugs test/workspace/shop.lua in a real VS Code, with no launch.json.
// LUADBG names the executable and LUADBG_VSIX the package; otherwise they are the one on PATH and luadbg.vsix.

import * as fs from 'node:fs';
import * as path from 'node:path';
import { test } from 'node:test';
import { which, withEditor } from './editor';
import { Workbench } from './workbench';

const folder = path.resolve('test/workspace');

function lineOf(marker: string): number {
  return fs.readFileSync(path.join(folder, 'shop.lua'), 'utf8').split('\n').findIndex((line) => line.endsWith(`--@${marker}`)) + 1;
}

void test('a debug session in VS Code', async () => {
  const options = {
    vsix: process.env.LUADBG_VSIX ?? 'luadbg.vsix',
    folder,
    settings: { 'luadbg.path': process.env.LUADBG ?? which('luadbg') },
    failureScreenshot: 'out/failure.png',
  };
  await withEditor(options, async (page) => {
    const code = new Workbench(page);
    await code.open('shop.lua', lineOf('name'));
  });
});
