package daptest

// This file checks each message of the adapter on its way to the client.

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	godap "github.com/google/go-dap"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Tests may change it before they first ask for the schema.
var startingFolder, _ = os.Getwd()

// schemaPath is DAP_SCHEMA, which can name a later version, or else the copy in go-dap's module.
var schemaPath = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("DAP_SCHEMA"); path != "" {
		return path, nil
	}
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/google/go-dap")
	list.Dir = startingFolder
	module, err := list.Output()
	return filepath.Join(strings.TrimSpace(string(module)), "cmd", "gentypes", "debugProtocol.json"), err
})

var (
	compiling sync.Mutex
	compiler  = jsonschema.NewCompiler()
)

// definition returns the first of some names that the schema defines.
func definition(names ...string) (schema *jsonschema.Schema, err error) {
	path, err := schemaPath()
	if err != nil {
		return nil, fmt.Errorf("cannot find the protocol's schema: %w", err)
	}
	compiling.Lock()
	defer compiling.Unlock()
	for _, name := range names {
		schema, err = compiler.Compile(path + "#/definitions/" + name)
		if _, undefined := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); !undefined {
			break
		}
	}
	return schema, err
}

func title(word string) string {
	if word == "" || strings.Contains(word, "/") {
		return "" // the schema has only the general form of an added request
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// Validate returns a message's name, such as "event stopped", and what is wrong with it.
func Validate(content []byte) (name string, err error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
	message, _ := value.(map[string]any)
	kind, _ := message["type"].(string)
	subject, _ := message["command"].(string)
	if kind == "event" {
		subject, _ = message["event"].(string)
	}
	name = kind + " " + subject
	if message["success"] == false {
		subject = "error"
	}
	schema, undefined := definition(title(subject)+title(kind), title(kind))
	switch {
	case err != nil || undefined != nil:
		return name, errors.Join(err, undefined)
	case hasNull(message):
		return name, errors.New("a null breaks editors")
	}
	return name, schema.Validate(message)
}

// hasNull also looks where the schema does not: in what luadbg adds. It allows the two nulls that the protocol has.
func hasNull(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasNull)
	case map[string]any:
		for key, field := range value {
			if key != "dataId" && key != "env" && hasNull(field) {
				return true
			}
		}
	}
	return value == nil
}

// A transcript is the adapter's output, with a record of what has been read.
type transcript struct {
	in     *bufio.Reader
	unread bytes.Buffer

	mu    sync.Mutex
	names []string
	wrong []error
}

func newTranscript(t testing.TB, in io.Reader) *transcript {
	t.Helper()
	if _, err := definition("ProtocolMessage"); err != nil {
		t.Fatal(err)
	}
	return &transcript{in: bufio.NewReader(in)}
}

func (t *transcript) Read(p []byte) (int, error) {
	if t.unread.Len() == 0 {
		content, err := godap.ReadBaseMessage(t.in)
		if err != nil {
			return 0, err
		}
		t.record(content)
		_ = godap.WriteBaseMessage(&t.unread, content) // a buffer takes all
	}
	return t.unread.Read(p)
}

func (t *transcript) record(content []byte) {
	name, err := Validate(content)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.names = append(t.names, name)
	if err != nil {
		t.wrong = append(t.wrong, fmt.Errorf("the adapter sent %.1000s\n%w", content, err))
	}
}

func (t *transcript) faults() []error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.wrong)
}

// Transcript lists the messages that have come, in order, by names such as "response next" and "event stopped".
func (s *Session) Transcript() []string {
	s.transcript.mu.Lock()
	defer s.transcript.mu.Unlock()
	return slices.Clone(s.transcript.names)
}
