// This file follows the adapters' messages to know which programs are stopped.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { DEBUG_TYPE, type StoppedBody } from './protocol';

/** One stop of one program. Its frame ids and references expire when the program goes on. */
export interface Stop extends StoppedBody {
  session: vscode.DebugSession;
}

// The protocol sends no "continued" event after these requests.
const RESUMING = new Set([
  'continue', 'next', 'stepIn', 'stepOut', 'stepBack', 'reverseContinue', 'restart', 'restartFrame', 'luadbg/runTo',
]);

export class Stops implements vscode.Disposable {
  private readonly bySession = new Map<string, Stop>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => this.track(session),
    }),
    vscode.debug.onDidChangeActiveDebugSession(() => {
      this.changed.fire();
    }),
    vscode.debug.onDidTerminateDebugSession((session) => {
      this.set(session, undefined);
    }),
  );

  /** Fires when the current stop changes, or the user may have changed the program at it. */
  readonly onDidChange = this.changed.event;

  /** The stop of the session that the user is looking at. */
  get current(): Stop | undefined {
    return this.bySession.get(vscode.debug.activeDebugSession?.id ?? '');
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private set(session: vscode.DebugSession, stop: Stop | undefined): void {
    if (stop) this.bySession.set(session.id, stop);
    else this.bySession.delete(session.id);
    this.changed.fire();
  }

  private track(session: vscode.DebugSession): vscode.DebugAdapterTracker {
    const edits = new Set<number>(); // unanswered requests that may change the program
    return {
      onWillReceiveMessage: (message: Dap.Request) => {
        if (mayEdit(message)) edits.add(message.seq);
      },
      onDidSendMessage: (message: Dap.Event | Dap.Response) => {
        if ('event' in message) {
          if (message.event === 'stopped') this.set(session, { ...(message.body as StoppedBody), session });
          if (message.event === 'continued' || message.event === 'terminated') this.set(session, undefined);
        } else if (message.success && RESUMING.has(message.command)) {
          this.set(session, undefined);
        } else if (edits.delete(message.request_seq)) {
          this.changed.fire();
        }
      },
    };
  }
}

function mayEdit({ command, arguments: args }: Dap.Request): boolean {
  if (command === 'evaluate') return (args as Dap.EvaluateArguments).context === 'repl';
  return command === 'setVariable' || command === 'setExpression';
}
