// This file turns a row of Variables or Watch into a question. A row's name is never sent as Lua, unless the user typed it.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Question } from './protocol';

/** What VS Code gives a command in the menu of a variable or a watch. */
export interface MenuVariable {
  /** The row above: a scope or a variable, or a watch. A watch itself has none. */
  container?: { variablesReference: number } | { expression: string };
  variable: Pick<Dap.Variable, 'name'>;
}

/** watches has the reference of each watch's value. */
export function questionAbout({ container, variable: { name } }: MenuVariable, watches: ReadonlyMap<string, number>): Question {
  if (!container) return { name };
  const variablesReference = 'expression' in container ? watches.get(container.expression) : container.variablesReference;
  if (!variablesReference) throw new Error('This row is left from an earlier stop.');
  return { name, variablesReference };
}
