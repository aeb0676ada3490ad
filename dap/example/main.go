// Example is a Go host in skynet's manner: services in States of their own, which speak by messages.
// Run it in its folder. After a demonstration it takes requests from standard input, such as "bank deposit ann 5".
//
//	go run . -listen unix     and elsewhere: luadbg attach
//	go run . -trace
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/luadbg/luadbg/dap"
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/host"
	"github.com/luadbg/luadbg/hooks/trace"
)

var (
	address = flag.String("listen", "", `let a debugger attach at this address, such as "unix"`)
	wait    = flag.Bool("wait", false, "with -listen, wait for the debugger")
	tracing = flag.Bool("trace", false, "trace all calls to standard error")
	path    = flag.String("path", "service/?.lua", "where the loader looks for services")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	n := &node{searchPath: *path, services: map[string]*service{}}
	if *address != "" {
		debuggee, err := dap.Listen(*address)
		if err != nil {
			return err
		}
		defer debuggee.Close()
		log.Print(debuggee.Invitation())
		if *wait {
			debuggee.Wait()
		}
		n.observers = append(n.observers, debuggee.Add)
	}
	if *tracing {
		tracer, err := trace.New(os.Stderr, trace.Options{NoTime: true})
		if err != nil {
			return err
		}
		defer tracer.Close()
		var states host.States
		tracer.Follow(&states)
		n.observers = append(n.observers, states.Add)
	}
	defer n.shutDown()

	booted := make(chan answer)
	n.spawn([]string{"bootstrap"}, func(a answer) { booted <- a })
	if a := <-booted; a.err != nil {
		return a.err
	}
	fmt.Println("ready")
	return serveInput(n)
}

// An observer is told of each new State. That is all that debugging and tracing need.
type observer func(state *engine.State, name string)

// serveInput does not wait for one answer before the next request, so a stopped service holds up no other.
func serveInput(n *node) error {
	var unanswered sync.WaitGroup
	defer unanswered.Wait()
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		if len(words) < 2 {
			fmt.Println("usage: SERVICE COMMAND [ARGUMENTS]")
			continue
		}
		unanswered.Add(1)
		n.request(words[0], words[1:], func(a answer) {
			fmt.Printf("%s: %s\n", words[0], a)
			unanswered.Done()
		})
	}
	return lines.Err()
}
