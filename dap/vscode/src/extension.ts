// This file connects the extension's parts to VS Code.

import * as vscode from 'vscode';
import { adapterFactory } from './binary';
import { registerCoroutinesView } from './coroutines';
import { markFailures } from './failure';
import { registerHandlersView } from './handlers';
import { configurationProvider, launchFile } from './launch';
import { DEBUG_TYPE } from './protocol';
import { reveal, REVEAL_COMMAND } from './source';
import { Stops } from './stops';
import { registerTimeline } from './timeline';
import { hoverExpressions, inlineValues } from './values';
import { registerWhyView } from './why';

export function activate(context: vscode.ExtensionContext): void {
  const stops = new Stops();
  context.subscriptions.push(
    stops,
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, adapterFactory(context.extensionPath)),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, configurationProvider),
    vscode.commands.registerCommand('luadbg.debugFile', (file?: vscode.Uri) => launchFile(file, { noDebug: false })),
    vscode.commands.registerCommand('luadbg.runFile', (file?: vscode.Uri) => launchFile(file, { noDebug: true })),
    vscode.commands.registerCommand(REVEAL_COMMAND, reveal),
    vscode.languages.registerInlineValuesProvider('lua', inlineValues(stops)),
    vscode.languages.registerEvaluatableExpressionProvider('lua', hoverExpressions),
    registerHandlersView(stops, context.workspaceState),
    registerCoroutinesView(stops),
    registerWhyView(stops),
    registerTimeline(stops),
    markFailures(stops),
  );
}
