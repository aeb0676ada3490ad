// This file reads values in the editor: at the ends of lines, under the pointer and through its menu.

import type { Workbench } from '../workbench';

export async function namesAtTheirPlace(code: Workbench): Promise<void> {
  await code.debugTo('shadow.lua', 'stop');
  await code.expectLine(/--@stop\W+x = 11$/m);
  await code.expectHover('shadow', 'x + 1', /^10\b/);
  await code.expectHover('stop', 'x *', /^11\b/);
  await code.chooseInEditor('shadow', 'x + 1', 'Why This Value?');
  await code.expectRows(code.why, /^x ?is 10\n/);
  await code.chooseInEditor('secret', 'secret', 'Why This Value?');
  await code.expectRows(code.why, /^.*secret.* out of reach from this frame/);

  // The lines move in the editor, but not in the program.
  await code.open('shadow.lua', code.lineOf('shadow.lua', 'shadow'));
  await code.page.keyboard.insertText('\n\n');
  await code.cursorAt(code.lineOf('shadow.lua', 'shadow') + 2);
  await code.expectHover('shadow', 'x + 1', /^10\b/);
  await code.run('File: Revert File');
}

export async function twoSessions(code: Workbench): Promise<void> {
  await code.breakAt('twice.lua', 'stop');
  await code.page.keyboard.press('F5');
  await code.showOnly('Call Stack', 'Coroutines');
  await code.typeInConsole(':input 1');
  await code.expectLine(/--@stop\W+doubled = 2\b/);
  await code.chooseInEditor('doubled', 'doubled', 'Why This Value?');
  await code.expectRows(code.why, /^doubled ?is 2\n/);
  await code.view('Coroutines').hover();
  await code.view('Coroutines').getByLabel('Filter Coroutines').click();
  await code.answerInputBox('suspended', /Words from/);
  await code.expectText(code.view('Coroutines').locator('.pane-header'), /1 of 2 match "suspended"/);

  await code.run('luadbg: Debug Lua File');
  const stack = code.view('Call Stack');
  await code.row(stack, /twice\.lua.*Running/i).click();
  await code.typeInConsole(':input 2');
  await code.expectLine(/--@stop\W+doubled = 4\b/);

  await code.page.locator('.part.panel').getByRole('tab', { name: 'Why' }).click();
  for (let round = 0; round < 2; round++) {
    await code.chooseSession(0);
    await code.expectLine(/--@stop\W+doubled = 2\b/);
    await code.expectRows(code.why, /^doubled ?is 2\n/);
    await code.expectText(code.view('Coroutines').locator('.pane-header'), /1 of 2 match/);

    await code.chooseSession(1);
    await code.expectLine(/--@stop\W+doubled = 4\b/);
    await code.expectRows(code.why, /^$/);
    await code.expectText(code.view('Coroutines').locator('.pane-header'), /^Coroutines ?2\b(?! of)/);
  }
}
