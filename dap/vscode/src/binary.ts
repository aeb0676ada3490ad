// This file finds the luadbg executable: by the setting, inside the extension, or on PATH.

import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';

const SUFFIX = process.platform === 'win32' ? '.exe' : '';

export function adapterFactory(extensionPath: string): vscode.DebugAdapterDescriptorFactory {
  return {
    // VS Code shows what this throws in a dialog, as plain text.
    createDebugAdapterDescriptor({ workspaceFolder }) {
      const binary = configured(workspaceFolder) ?? bundled(extensionPath) ?? onPath('luadbg');
      if (binary === undefined) {
        throw new Error(
          'The luadbg command was not found. Unpack a release, or run "go install ./cmd/luadbg" in a clone of luadbg. ' +
            'Then put it on PATH or name it in the setting "luadbg.path".',
        );
      }
      return new vscode.DebugAdapterExecutable(binary, ['dap'], { cwd: workspaceFolder?.uri.fsPath });
    },
  };
}

// A wrong setting is an error, as falling back would run a luadbg that the user did not ask for.
function configured(folder: vscode.WorkspaceFolder | undefined): string | undefined {
  const setting = vscode.workspace.getConfiguration('luadbg', folder).get<string>('path');
  if (!setting) return undefined;
  const root = folder?.uri.fsPath ?? os.homedir();
  const name = setting.replace(/^~(?=[/\\])/, () => os.homedir()).replace('${workspaceFolder}', () => root);
  const binary = path.basename(name) === name ? onPath(name) : executable(path.resolve(root, name));
  if (binary === undefined) {
    throw new Error(`The setting "luadbg.path" names "${name}", which is not an executable file. Correct or clear it.`);
  }
  return binary;
}

function bundled(extensionPath: string): string | undefined {
  const file = path.join(extensionPath, 'bin', 'luadbg');
  // A .vsix packed on Windows has no file modes.
  if (fs.existsSync(file) && executable(file) === undefined) fs.chmodSync(file, 0o755);
  return executable(file);
}

function onPath(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => executable(path.join(folder, name)))
    .find((file) => file !== undefined);
}

function executable(name: string): string | undefined {
  const file = path.extname(name) ? name : name + SUFFIX;
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}
