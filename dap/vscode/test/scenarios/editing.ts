// This file edits a script while it is stopped, and restarts it.

import type { Workbench } from '../workbench';

export async function editAndRestart(code: Workbench): Promise<void> {
  await code.debugTo('edited.lua', 'stop');
  await code.showOnly('Variables', 'Breakpoints');
  const expectBreakpoint = (): Promise<void> =>
    code.expectRows(code.view('Breakpoints'), new RegExp(`edited.lua\\D*${code.lineOf('edited.lua', 'stop')}$`));
  const expectTurn = async (turn: number): Promise<void> => {
    await code.expectRows(code.view('Variables'), new RegExp(`^Locals\nturn = ${turn}\n`));
    await code.stoppedAt('stop');
    await expectBreakpoint();
  };

  for (let save = 0; save < 2; save++) {
    await code.insert('edited.lua', 1, '-- one\n-- two\n');
    await expectBreakpoint();
  }
  await code.expectHover('stop', 'square', /^1\b/);

  // The run goes on in the text that it loaded.
  await code.toolbar('Continue');
  await expectTurn(2);
  await code.expectLine(/^(?![^]*-- one)/);
  await code.expectHover('stop', 'square', /^4\b/);
  await code.toolbar('Continue');
  await expectTurn(3);
  await code.expectLine(/--@stop\W+square = 9$/m);
  await code.keepEditor();

  await code.toolbar('Restart');
  await expectTurn(1);
  await code.cursorAt(code.lineOf('edited.lua', 'stop'));
  await code.expectLine(/--@stop\W+square = 1$/m);

  // The text of this run is not mistaken for that of the run before.
  await code.insert('edited.lua', 1, '-- three\n');
  await code.toolbar('Continue');
  await expectTurn(2);
  await code.expectLine(/^(?![^]*-- three)[^]*-- one/);

  await code.toolbar('Stop');
  await code.sessionsEnded();
  await expectBreakpoint();
}

export async function unsavedEdits(code: Workbench): Promise<void> {
  await code.debugTo('unsaved.lua', 'first');
  await code.showOnly('Variables', 'Breakpoints');
  await code.open('unsaved.lua');
  await code.page.keyboard.insertText('-- one\n-- two\n');
  await code.expectLine(/^(?=[^]*-- two)[^]*--@first\W+count = 1$/m);
  await code.expectHover('first', 'count', /^1\b/);

  const second = code.lineOf('unsaved.lua', 'second') + 2;
  await code.open('unsaved.lua', second);
  await code.page.keyboard.press('F9');
  await code.expectRows(code.view('Breakpoints'), new RegExp(`unsaved.lua\\D*${second}$`));
  await code.toolbar('Continue');
  await code.expectRows(code.view('Variables'), /\ncount = 2\n/);
  await code.stoppedAt('second');
  await code.expectLine(/^(?![^]*-- one)/);
  await code.expectLine(/--@second\W+count = 2$/m);

  // Without the edits, the file is the text that is running again.
  await code.open('unsaved.lua');
  await code.run('File: Revert File');
  await code.page.locator('.tab.active.dirty').waitFor({ state: 'hidden' });
  await code.toolbar('Step Over');
  await code.stoppedAt('third');
  await code.expectText(code.page.locator('.tab.active'), /^(?!.*as loaded)/);
}

export async function failedRestart(code: Workbench): Promise<void> {
  const restartWithTypo = async (): Promise<void> => {
    await code.insert('typo.lua', 1, 'local =\n');
    await code.toolbar('Restart');
    await code.dismissNotification(/typo.lua:1: <name> expected near '='/);
  };

  await code.debugTo('typo.lua', 'stop');
  await code.showOnly('Variables');
  await restartWithTypo();
  await code.choose(code.row(code.view('Variables'), /^\s*turn/), 'Why This Value?');
  await code.expectRows(code.why, /^turn ?is 1\n/);
  await code.showConsole();
  await code.toolbar('Continue');
  await code.expectRows(code.view('Variables'), /\nturn = 2\n/);

  await code.insert('typo.lua', 1, 'print("mended") -- ');
  await code.toolbar('Restart');
  await code.expectRows(code.console, /mended/);
  await code.expectRows(code.view('Variables'), /\nturn = 1\n/);

  await restartWithTypo();
  await code.toolbar('Stop');
  await code.sessionsEnded();
}
