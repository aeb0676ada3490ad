// This file debugs test/workspace/shop.lua in a real VS Code, with no launch.json.
// LUADBG names the executable and LUADBG_VSIX the package; otherwise they are the one on PATH and luadbg.vsix.
// LUADBG_SCREENSHOT names a file for the picture in docs/vscode.md.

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
    await stopAndStep(code);
    await stopAtError(code);
    await openCoroutine(code);
    await useConsole(code);
    await askWhy(code);
    if (process.env.LUADBG_SCREENSHOT) await page.screenshot({ path: process.env.LUADBG_SCREENSHOT });
    await travel(code);
    await finish(code);
    await runInTerminal(code);
  });
});

async function stopAndStep(code: Workbench): Promise<void> {
  await code.open('shop.lua', lineOf('name'));
  await code.setBreakpoint();
  await code.page.keyboard.press('F5');
  await code.expectRows(code.view('Variables'), /^Locals\norder = \{customer = \{…\}, id = 7\}\nlog = Log \{\}\nUpvalues/);
  await code.expectRows(code.view('Call Stack'), /\(running\).*\nlabel shop\.lua/);
  await code.page.keyboard.press('F10');
  await code.expectRows(code.view('Variables'), /\nname = "Ada"\n/);
  await code.expectText(code.page.locator('.debug-inline-value'), /name = "Ada"/);
}

async function stopAtError(code: Workbench): Promise<void> {
  await code.row(code.view('Breakpoints'), /Caught errors/).getByRole('checkbox').click();
  await code.page.keyboard.press('F5');
  await code.expectText(code.page.locator('.exception-widget'), /because of: order\.customer\.address ?caught by: xpcall with handler report/);
  await code.expectText(code.page.locator('.exception-widget'), /attempt to index a nil value \(field 'address'\)/);
  for (const title of ['Watch', 'Breakpoints', 'Call Stack']) await code.setExpanded(title, false);
  await code.expectRows(code.view('Error Handlers'), new RegExp(
    `^shop.lua:\\d+: attempt to index.*\nwrap of .*\ncloses log.*\nxpcall with handler report, at shop.lua:${lineOf('guard')}.*\nhost call`));
}

async function openCoroutine(code: Workbench): Promise<void> {
  const view = code.view('Coroutines');
  await code.setExpanded('Coroutines', true);
  await code.enlarge('Coroutines', 250);
  for (const row of [`3 × worker (suspended) at shop.lua:${lineOf('wait')}`, 'worker #2', /^\s*worker\s*shop\.lua/]) {
    await code.row(view, row).locator('.monaco-tl-twistie').click();
  }
  await code.expectRows(view, /\nname ?= "packer 1"\ndone ?= 0/);
}

async function useConsole(code: Workbench): Promise<void> {
  await code.page.locator('.repl-input-wrapper').click();
  await code.page.keyboard.insertText('order.customer.adress, #name');
  await code.page.keyboard.press('Enter');
  await code.expectRows(code.page.locator('.repl'), /\{city = "Bern"\}, 3/);
}

async function askWhy(code: Workbench): Promise<void> {
  await code.choose(code.row(code.view('Variables'), /because of/), 'Why This Value?');
  await code.expectRows(code.view('Why'), new RegExp(
    `^order.customer.address ?is nil\n[^]*shop.lua:${lineOf('order')} the table was created.*\nthe key "address" was never set; did you mean "adress"\\?$`));
}

async function travel(code: Workbench): Promise<void> {
  const past = code.page.locator('.statusbar-item', { hasText: 'In the past' });
  await code.page.locator('.debug-toolbar').getByLabel('Step Back').click();
  await past.waitFor();
  await code.expectRows(code.view('Variables'), /^Locals\n/);

  await code.row(code.view('Why'), 'the table was created').click();
  await code.cursorAt(lineOf('order'));
  await code.choose(code.row(code.view('Variables'), /^\s*pool/), 'Show History of Writes');
  await code.expectRows(code.view('Why'), /^pool ?is .*\nshop.lua:\d+ \{\}.*local pool = \{\}/);

  await past.click();
  await past.waitFor({ state: 'hidden' });
  await code.expectText(code.page.locator('.exception-widget'), /attempt to index a nil value/);
}

async function finish(code: Workbench): Promise<void> {
  await code.page.keyboard.press('F5');
  await code.expectRows(code.page.locator('.repl'), /false cannot ship: /);
  await code.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
}

async function runInTerminal(code: Workbench): Promise<void> {
  const configuration = { type: 'luadbg', request: 'launch', name: 'Greet', program: 'greet.lua', console: 'integratedTerminal' };
  const workspace = new URL(code.page.url()).searchParams.get('folder') ?? '';
  fs.mkdirSync(path.join(workspace, '.vscode'));
  fs.writeFileSync(path.join(workspace, '.vscode', 'launch.json'), JSON.stringify({ configurations: [configuration] }));
  await code.expectText(code.page.locator('.start-debug-action-item'), /Greet/);
  await code.page.keyboard.press('F5');
  const terminal = code.page.locator('.terminal-wrapper.active');
  await code.expectText(terminal.locator('.xterm-rows'), /name\? /);
  await terminal.click();
  await code.page.keyboard.type('Ada\n');
  await code.expectText(terminal.locator('.xterm-rows'), /hello Ada/);
}
