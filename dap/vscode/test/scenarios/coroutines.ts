// This file compares what Call Stack, Coroutines and Error Handlers say about coroutines.

import type { Workbench } from '../workbench';

export async function lives(code: Workbench): Promise<void> {
  await code.debugTo('lives.lua', 'stop');
  await code.showOnly('Call Stack', 'Coroutines', 'Error Handlers');
  const expectInBoth = async (thread: string): Promise<void> => {
    for (const title of ['Call Stack', 'Coroutines']) await code.row(code.view(title), thread).waitFor();
  };

  await expectInBoth(`stepper #3 (suspended) at lives.lua:${code.lineOf('lives.lua', 'first')}`);
  await code.typeInConsole('coroutine.resume(steps)');
  await expectInBoth(`stepper #3 (suspended) at lives.lua:${code.lineOf('lives.lua', 'second')}`);

  const handlers = code.view('Error Handlers');
  await code.chooseThread('crasher #4 (dead)', code.row(handlers, /^\s*No handler\s*this coroutine is dead/));
  await code.chooseThread('stepper #3', code.row(handlers, /^\s*No handler\s*until this coroutine is resumed/));
  await code.chooseThread('main (running)', code.row(handlers, 'host call'));

  await code.breakAt('lives.lua', 'closing');
  await code.toolbar('Continue');
  await code.stoppedAt('closing');
  await expectInBoth('sleeper #2 (running)');
}

export async function longList(code: Workbench): Promise<void> {
  await code.debugTo('queue.lua', 'stop');
  await code.showOnly('Coroutines');
  const view = code.view('Coroutines');
  for (const row of ['main (running)', 'main chunk', /^\s*queue/]) await code.expand(code.row(view, row));
  await code.expectRows(view, /\nhead ?= 1\n\[1\] ?= 1\n/);

  await code.open('module.lua');
  await code.row(view, /main chunk\s*queue.lua/).click();
  await code.expectText(code.page.locator('.tab.active .label-name'), /^queue.lua$/);
  await code.cursorAt(code.lineOf('queue.lua', 'stop'));
}
