// This file says in the status bar when a stop is in the past, and moves between moments.

import * as vscode from 'vscode';
import { request } from './protocol';
import type { Stops } from './stops';

/** Takes a moment, as the console's ":goto" does. */
export const GO_TO_COMMAND = 'luadbg.goTo';
const GO_TO_PRESENT_COMMAND = 'luadbg.goToPresent';

export function registerTimeline(stops: Stops): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('luadbg.timeline', vscode.StatusBarAlignment.Left);
  item.name = 'luadbg Timeline';
  item.tooltip = 'This is a replay, which cannot be changed. Click to go to the present.';
  item.command = GO_TO_PRESENT_COMMAND;
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const update = () => {
    const timeline = stops.current?.timeline;
    void vscode.commands.executeCommand('setContext', 'luadbg.inThePast', timeline?.past === true);
    if (timeline?.past) {
      item.text = `$(history) In the past (${Math.round(100 * timeline.share)}%)`;
      item.show();
    } else {
      item.hide();
    }
  };
  const goTo = async (when: string) => {
    if (stops.current) await request(stops.current.session, 'luadbg/goto', { when });
  };

  return vscode.Disposable.from(
    item,
    stops.onDidChange(update),
    vscode.commands.registerCommand(GO_TO_COMMAND, goTo),
    vscode.commands.registerCommand(GO_TO_PRESENT_COMMAND, () => goTo('present')),
  );
}
