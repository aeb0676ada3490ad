package protocol

// This file declares the standard messages for which go-dap's types do not suffice, and luadbg's capabilities.

import godap "github.com/google/go-dap"

// InitializeArguments has pointers where the default is true.
type InitializeArguments struct {
	ClientID        string `json:"clientID"`
	LinesStartAt1   *bool  `json:"linesStartAt1"`
	ColumnsStartAt1 *bool  `json:"columnsStartAt1"`
	PathFormat      string `json:"pathFormat"`
	Terminal        bool   `json:"supportsRunInTerminalRequest"`
	Invalidated     bool   `json:"supportsInvalidatedEvent"`
	Progress        bool   `json:"supportsProgressReporting"`
}

// The values of "clientID" that luadbg makes allowances for.
const (
	ClientHelix  = "hx"
	ClientNeovim = "neovim"
	ClientVSCode = "vscode"
)

// A Breakpoint has the field that go-dap lacks, and those that it would leave out when they are 0.
type Breakpoint struct {
	godap.Breakpoint
	Line   *int   `json:"line,omitempty"`
	Column *int   `json:"column,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// BreakpointsBody answers each request that sets breakpoints.
type BreakpointsBody struct {
	Breakpoints []Breakpoint `json:"breakpoints"`
}

// BreakpointEvent is the body of a "breakpoint" event.
type BreakpointEvent struct {
	Reason     string     `json:"reason"`
	Breakpoint Breakpoint `json:"breakpoint"`
}

// RequestedBreakpoints returns what a "setBreakpoints" request asks for. It also takes the protocol's older form, a list of lines.
func RequestedBreakpoints(arguments godap.SetBreakpointsArguments) []godap.SourceBreakpoint {
	requested := arguments.Breakpoints
	if requested == nil {
		for _, line := range arguments.Lines {
			requested = append(requested, godap.SourceBreakpoint{Line: line})
		}
	}
	return requested
}

// Capabilities returns what "luadbg dap" answers to "initialize".
func Capabilities() godap.Capabilities {
	filter := func(name, label, description string) godap.ExceptionBreakpointsFilter {
		return godap.ExceptionBreakpointsFilter{
			Filter: name, Label: label, Description: description, Default: name == FilterUncaught,
			SupportsCondition: true, ConditionDescription: `A Lua expression over err, such as err.code == 404 or tostring(err):find("timeout")`,
		}
	}
	return godap.Capabilities{
		ExceptionBreakpointFilters: []godap.ExceptionBreakpointsFilter{
			filter(FilterUncaught, "Uncaught errors", "Stop at an error that nothing will catch."),
			filter(FilterCaught, "Caught errors", "Stop at an error that pcall or xpcall will catch, unless it stays within skipFiles."),
			filter(FilterCoroutine, "Errors that kill a coroutine", "Stop at an error that coroutine.resume would return."),
		},
		CompletionTriggerCharacters:        []string{".", ":"},
		SupportsBreakpointLocationsRequest: true,
		SupportsCancelRequest:              true,
		SupportsClipboardContext:           true,
		SupportsCompletionsRequest:         true,
		SupportsConditionalBreakpoints:     true,
		SupportsConfigurationDoneRequest:   true,
		SupportsDataBreakpoints:            true,
		SupportsDelayedStackTraceLoading:   true,
		SupportsDisassembleRequest:         true,
		SupportsEvaluateForHovers:          true,
		SupportsExceptionFilterOptions:     true,
		SupportsExceptionInfoRequest:       true,
		SupportsFunctionBreakpoints:        true,
		SupportsHitConditionalBreakpoints:  true,
		SupportsInstructionBreakpoints:     true,
		SupportsLoadedSourcesRequest:       true,
		SupportsLogPoints:                  true,
		SupportsRestartFrame:               true,
		SupportsStepBack:                   true,
		SupportsRestartRequest:             true,
		SupportsSetExpression:              true,
		SupportsSetVariable:                true,
		SupportsStepInTargetsRequest:       true,
		SupportsSteppingGranularity:        true,
		SupportTerminateDebuggee:           true,
		SupportsTerminateRequest:           true,
	}
}

// MaxFrames is the most frames in one response to "stackTrace".
const MaxFrames = 5000
