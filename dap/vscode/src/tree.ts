// This file is what the side bar's views share: a tree of rows that lasts for one stop.
//
// The program's text goes only into labels, descriptions and string tooltips, which VS Code shows as they are.
// A view's message may hold links, so it takes none.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { type Location, request } from './protocol';
import { REVEAL_COMMAND } from './source';
import type { Stop, Stops } from './stops';

export interface Row {
  label: string;
  description?: string;
  tooltip?: string;
  icon?: vscode.ThemeIcon;
  /** Where a click leads. */
  location?: Location;
  /** What a click does instead. */
  command?: vscode.Command;
  children?: () => Row[] | Promise<Row[]>;
  expanded?: boolean;
}

// Steps come faster than anyone reads. Waiting a moment spares the adapter's time, and the views their flicker.
const REFRESH_DELAY_MS = 50;

// A value in these views is a glance. The Variables view pages through all of it.
const MAX_CHILDREN = 100;

export class StopView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  private timer?: NodeJS.Timeout;
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;

  constructor(
    id: string,
    private readonly stops: Stops,
    private readonly roots: (stop: Stop) => Promise<Row[]>,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
    this.subscriptions = vscode.Disposable.from(this.view, this.changed, stops.onDidChange(this.refresh));
  }

  readonly refresh = (): void => {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.changed.fire();
    }, REFRESH_DELAY_MS);
  };

  async getChildren(parent?: Row): Promise<Row[]> {
    const stop = this.stops.current;
    if (!stop) {
      this.view.description = undefined;
      return [];
    }
    try {
      return await (parent ? (parent.children?.() ?? []) : this.roots(stop));
    } catch (error) {
      if (this.stops.current !== stop) return []; // the program went on under the request
      return [{ label: error instanceof Error ? error.message : String(error), icon: new vscode.ThemeIcon('warning') }];
    }
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const session = this.stops.current?.session;
    const item = new vscode.TreeItem(row.label, row.children ? (row.expanded ? Expanded : Collapsed) : None);
    item.description = row.description;
    item.tooltip = row.tooltip ?? [row.label, row.description].join('\n').trim();
    item.iconPath = row.icon;
    item.command = row.command;
    if (session && row.location) item.command = { title: 'Show', command: REVEAL_COMMAND, arguments: [session, row.location] };
    return item;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }
}

type Value = Pick<Dap.Variable, 'variablesReference' | 'indexedVariables'>;

export function variableRow(session: vscode.DebugSession, variable: Value & { name: string; value: string }): Row {
  return { label: variable.name, description: `= ${variable.value}`, children: fieldsOf(session, variable) };
}

export function fieldsOf(session: vscode.DebugSession, { variablesReference, indexedVariables }: Value): Row['children'] {
  if (variablesReference === 0) return undefined;
  return async () => {
    const page = indexedVariables ? ({ filter: 'indexed', start: 0, count: MAX_CHILDREN } as const) : {};
    const { variables } = await request(session, 'variables', { variablesReference, ...page });
    const rows = variables.slice(0, MAX_CHILDREN).map((variable) => variableRow(session, variable));
    return (indexedVariables ?? variables.length) > rows.length ? [...rows, { label: '…' }] : rows;
  };
}
