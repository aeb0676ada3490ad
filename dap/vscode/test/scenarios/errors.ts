// This file stops at errors.

import type { Workbench } from '../workbench';

export async function messageAndBox(code: Workbench): Promise<void> {
  await code.debugTo('faults.lua', 'start');
  await code.showOnly('Breakpoints', 'Error Handlers');
  const caughtErrors = code.row(code.view('Breakpoints'), /Caught errors/).getByRole('checkbox');
  await caughtErrors.click();
  await code.toolbar('Continue');
  await code.expectRows(code.view('Error Handlers'), /^template:2: attempt to index/);
  await code.expectBoxOn(/t\.missing\.field --@chunk/);
  await caughtErrors.click();

  // A click leads to the editor that is open already.
  await code.open('faults.lua');
  await code.row(code.view('Error Handlers'), 'template:2').click();
  await code.expectBoxOn(/--@chunk/);
  await code.expectText(code.page.locator('.tab .label-name'), /^faults.luatemplate$/);

  await code.toolbar('Continue');
  await code.expectRows(code.view('Error Handlers'), /^cannot load conf\/app.lua:3: bad key ?uncaught\n/);
  await code.expectBoxOn(/--@raise/);

  // The box is drawn again on its statement, after an edit has moved that.
  await code.insert('faults.lua', 1, '-- one\n');
  await code.open('module.lua');
  await code.open('faults.lua');
  await code.expectBoxOn(/--@raise/);
}
