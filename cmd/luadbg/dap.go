// This file is the verb that editors run.

package main

import (
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/luadbg/luadbg/dap/debuggee"
	"github.com/luadbg/luadbg/dap/launch"
	"github.com/luadbg/luadbg/hooks/standalone"
)

func newDAPCommand() *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "dap",
		Short: "Serve the Debug Adapter Protocol on standard input and output, for an editor",
		Example: `  luadbg dap
  nvim-dap:  require("dap").adapters.luadbg = { type = "executable", command = "luadbg", args = { "dap" } }`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if folder != "" {
				return exitOrFail(debuggee.RunScript(folder))
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), append(standalone.FatalSignals(), os.Interrupt)...)
			defer stop()
			return launch.Adapt(ctx, os.Stdin, os.Stdout, []string{self, "dap", "--for-adapter"})
		},
	}
	command.Flags().StringVar(&folder, "for-adapter", "", "be the program's process for the adapter that waits in this folder")
	_ = command.Flags().MarkHidden("for-adapter") // the flag exists
	return command
}
