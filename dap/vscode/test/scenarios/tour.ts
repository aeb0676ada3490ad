// This file debugs shop.lua with no launch.json, through every view.

import { LAPTOP_SCREEN } from '../editor';
import type { Workbench } from '../workbench';

export async function tour(code: Workbench): Promise<void> {
  await code.page.setViewportSize({ width: 1550, height: 1000 });
  await stopAndStep(code);
  await stopAtError(code);
  await openCoroutine(code);
  await useConsole(code);
  await askWhy(code);
  if (process.env.LUADBG_SCREENSHOT) await code.page.screenshot({ path: process.env.LUADBG_SCREENSHOT });
  await travel(code);
  await finish(code);
  await code.page.setViewportSize(LAPTOP_SCREEN);
}

async function stopAndStep(code: Workbench): Promise<void> {
  await code.debugTo('shop.lua', 'name');
  await code.showOnly('Variables', 'Call Stack', 'Breakpoints');
  await code.expectRows(code.view('Variables'), /^Locals\norder = \{customer = \{…\}, id = 7\}\nlog = Log \{\}\nUpvalues/);
  await code.page.keyboard.press('F10');
  await code.expectRows(code.view('Call Stack'), /\(running\).*\nlabel shop\.lua/);
  await code.expectRows(code.view('Variables'), /\nname = "Ada"\n/);
  await code.expectText(code.page.locator('.debug-inline-value'), /name = "Ada"/);
}

async function stopAtError(code: Workbench): Promise<void> {
  await code.row(code.view('Breakpoints'), /Caught errors/).getByRole('checkbox').click();
  await code.page.keyboard.press('F5');
  await code.expectText(code.page.locator('.exception-widget'), /because of: order\.customer\.address ?caught by: xpcall with handler report/);
  await code.expectText(code.page.locator('.exception-widget'), /attempt to index a nil value \(field 'address'\)/);
  await code.row(code.view('Breakpoints'), /Caught errors/).getByRole('checkbox').click();
  await code.showOnly('Variables', 'Error Handlers');
  await code.expectRows(code.view('Error Handlers'), new RegExp(
    `^shop.lua:\\d+: attempt to index.*\nwrap of .*\ncloses log.*\nxpcall with handler report, at shop.lua:${code.lineOf('shop.lua', 'guard')}.*\nhost call`));
}

async function openCoroutine(code: Workbench): Promise<void> {
  const view = code.view('Coroutines');
  await code.setExpanded('Coroutines', true);
  await code.resize('Coroutines', 600);
  for (const row of [`3 × worker (suspended) at shop.lua:${code.lineOf('shop.lua', 'wait')}`, 'worker #2', /^\s*worker\s*shop\.lua/]) {
    await code.expand(code.row(view, row));
  }
  await code.expectRows(view, /\nname ?= "packer 1"\ndone ?= 0/);
}

async function useConsole(code: Workbench): Promise<void> {
  await code.typeInConsole('order.customer.adress, #name');
  await code.expectRows(code.console, /\{city = "Bern"\}, 3/);
}

async function askWhy(code: Workbench): Promise<void> {
  await code.choose(code.row(code.view('Variables'), /because of/), 'Why This Value?');
  await code.expectRows(code.why, new RegExp(
    `^order.customer.address ?is nil\n[^]*shop.lua:${code.lineOf('shop.lua', 'order')} the table was created.*\nthe key "address" was never set; did you mean "adress"\\?$`));
}

async function travel(code: Workbench): Promise<void> {
  const past = code.page.locator('.statusbar-item', { hasText: 'In the past' });
  await code.toolbar('Step Back');
  await past.waitFor();
  await code.expectRows(code.view('Variables'), /^Locals\n/);

  await code.row(code.why, 'the table was created').click();
  await code.cursorAt(code.lineOf('shop.lua', 'order'));
  await code.choose(code.row(code.view('Variables'), /^\s*pool/), 'Show History of Writes');
  await code.expectRows(code.why, /^pool ?is .*\nshop.lua:\d+ \{\}.*local pool = \{\}/);

  await past.click();
  await past.waitFor({ state: 'hidden' });
  await code.expectText(code.page.locator('.exception-widget'), /attempt to index a nil value/);
}

async function finish(code: Workbench): Promise<void> {
  await code.page.keyboard.press('F5');
  await code.expectRows(code.console, /false cannot ship: /);
  await code.sessionsEnded();
}
