// This file fills in launch configurations, so that a Lua file runs with no launch.json.

import * as path from 'node:path';
import * as vscode from 'vscode';
import { DEBUG_TYPE } from './protocol';

export const configurationProvider: vscode.DebugConfigurationProvider = {
  resolveDebugConfiguration(_folder, config) {
    if (config.request) return config;
    // F5 with no launch.json gives an empty configuration, and Ctrl+F5 one with only noDebug.
    return { ...config, ...configurationFor(activeFile()) };
  },

  resolveDebugConfigurationWithSubstitutedVariables(folder, config) {
    if (config.request !== 'launch' || config.cwd) return config;
    const script = scriptOf(config.program);
    const besideScript = script !== undefined && path.isAbsolute(script) ? path.dirname(script) : undefined;
    return { ...config, cwd: folder?.uri.fsPath ?? besideScript };
  },
};

/** Starts a file, or the one in the active editor. */
export async function launchFile(uri: vscode.Uri | undefined, options: vscode.DebugSessionOptions): Promise<void> {
  const file = uri ?? activeFile();
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), configurationFor(file), options);
}

function configurationFor(file: vscode.Uri): vscode.DebugConfiguration {
  return {
    type: DEBUG_TYPE,
    request: 'launch',
    name: path.basename(file.fsPath),
    program: file.fsPath,
    internalConsoleOptions: 'openOnSessionStart', // or the output of a second run could go unseen
  };
}

function activeFile(): vscode.Uri {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId !== 'lua') throw new Error('Open the Lua file to debug, or name it in launch.json.');
  if (document.uri.scheme !== 'file') throw new Error('Save this Lua file first: luadbg runs files on disk.');
  return document.uri;
}

// "program" is a path, or local-lua-debugger's {file: path}. The adapter reports anything else.
function scriptOf(program: unknown): string | undefined {
  const script = typeof program === 'object' && program !== null && 'file' in program ? program.file : program;
  return typeof script === 'string' ? script : undefined;
}
