//go:build unix

package endpoint

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// isolate keeps a test from seeing the user's own programs, and returns a folder with a short path.
func isolate(t *testing.T) string {
	folder, err := os.MkdirTemp("/tmp", "endpoint")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	t.Setenv("XDG_RUNTIME_DIR", folder)
	t.Setenv(TokenVariable, "")
	return folder
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

// greeter tells a secret to each client that is admitted.
func greeter(t *testing.T, address string) *Listener {
	l, err := Listen(address)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	go l.Serve(func(conn net.Conn) {
		_, _ = io.WriteString(conn, "secret")
		conn.Close()
	})
	return l
}

func wantAdmitted(t *testing.T, address, token string) {
	t.Helper()
	conn, err := Dial(t.Context(), address, token)
	must(t, err)
	defer conn.Close()
	if got, _ := io.ReadAll(conn); string(got) != "secret" {
		t.Errorf("read %q", got)
	}
}

func TestAddresses(t *testing.T) {
	t.Chdir("/")
	for address, want := range map[string]string{
		"4711": "tcp 127.0.0.1:4711", ":4711": "tcp 127.0.0.1:4711", "localhost:0": "tcp 127.0.0.1:0", "[::1]:9": "tcp [::1]:9",
		"0.0.0.0:9": "tcp 0.0.0.0:9", "a.sock": "unix /a.sock", "./a": "unix /a", "unix:@a": "unix /@a",
		"70000": " ", "-1": " ", "host": " ", "host:http": " ", "tcp://host:9": " ",
	} {
		if network, place, err := parse(address); network+" "+place != want || (err != nil) != (want == " ") {
			t.Errorf("%q is %s %s, %v; want %s", address, network, place, err, want)
		}
	}
}

func TestOnlyItsOwnerCanOpenASocket(t *testing.T) {
	folder := isolate(t)
	for _, address := range []string{"", filepath.Join(folder, "named")} {
		l := greeter(t, address)
		if info, err := os.Stat(l.Address); err != nil || info.Mode() != os.ModeSocket|0o600 {
			t.Errorf("%s: %v, %v", l.Address, info, err)
		}
		wantAdmitted(t, "", "")
		must(t, l.Close())
		if left, _ := filepath.Glob(filepath.Join(folder, "*", "*")); len(left) > 0 {
			t.Errorf("left %q", left)
		}
	}
}

func TestAFolderThatOthersCanEnterIsRefused(t *testing.T) {
	isolate(t)
	folder, err := privateFolder()
	must(t, errors.Join(err, os.Chmod(folder, 0o755)))
	_, err = Listen("")
	wantError(t, err, "only this user")
	greeter(t, "0")
	if written, _ := os.ReadDir(folder); len(written) > 0 {
		t.Errorf("the token was written to %v", written)
	}
}

func TestOnlyAnAbandonedSocketIsReplaced(t *testing.T) {
	path := filepath.Join(isolate(t), "a.sock")
	first := greeter(t, path)
	_, err := Listen(path)
	wantError(t, err, "in use")
	must(t, first.socket.Close()) // as when its program is killed
	must(t, greeter(t, path).Close())

	must(t, os.WriteFile(path, []byte("kept"), 0o600))
	_, err = Listen(path)
	wantError(t, err, "in use")
	if content, _ := os.ReadFile(path); string(content) != "kept" {
		t.Errorf("the file has %q", content)
	}
}

func TestAPortNeedsTheToken(t *testing.T) {
	isolate(t)
	l := greeter(t, "0")
	if !strings.HasPrefix(l.Address, "127.0.0.1:") || len(l.Token) < 26 {
		t.Fatalf("listening on %s with %q", l.Address, l.Token)
	}
	for _, sent := range []string{"\n", l.Token[1:] + "\n", l.Token + "x", "Content-Length: 2\r\n\r\n{}", "GET / HTTP/1.1\r\n\r\n"} {
		conn, err := net.Dial("tcp", l.Address)
		must(t, err)
		_, _ = io.WriteString(conn, sent)
		if told, _ := io.ReadAll(conn); len(told) > 0 {
			t.Errorf("after %q, a stranger was told %q", sent, told)
		}
		conn.Close()
	}
	_, err := Dial(t.Context(), l.Address, "guess")
	wantError(t, err, "token is wrong")
	wantAdmitted(t, l.Address, l.Token)
	wantAdmitted(t, l.Address, "") // its owner's list has it

	isolate(t)
	_, err = Dial(t.Context(), l.Address, "")
	wantError(t, err, TokenVariable)
	t.Setenv(TokenVariable, l.Token)
	wantAdmitted(t, l.Address, "")
}

func TestSilentClientsBlockNobody(t *testing.T) {
	isolate(t)
	l := greeter(t, "0")
	var silent []net.Conn
	for range 2 * maxUnverified {
		conn, err := net.Dial("tcp", l.Address)
		must(t, err)
		defer conn.Close()
		silent = append(silent, conn)
	}
	wantAdmitted(t, l.Address, l.Token)
	must(t, silent[0].SetReadDeadline(time.Now().Add(tokenTimeout/2)))
	if told, err := io.ReadAll(silent[0]); len(told) > 0 || err != nil {
		t.Errorf("the oldest read %q, %v; want it closed", told, err)
	}
}

func TestProgramsAreThoseThatStillRun(t *testing.T) {
	isolate(t)
	_, err := Dial(t.Context(), "", "")
	wantError(t, err, ErrNoProgram.Error())

	ended := exec.Command("true")
	folder, err := privateFolder()
	stale := filepath.Join(folder, "stale"+entrySuffix)
	must(t, errors.Join(err, ended.Run()))
	must(t, Program{PID: ended.Process.Pid}.save(stale))
	first := greeter(t, "")
	second := greeter(t, "0")
	programs, err := Programs()
	if _, gone := os.Stat(stale); err != nil || gone == nil || len(programs) != 2 || programs[0].Address != first.Address {
		t.Errorf("got %v, %v; the stale entry: %v", programs, err, gone)
	}
	_, err = Dial(t.Context(), "", "")
	wantError(t, err, second.Address)
	if strings.Contains(err.Error(), second.Token) {
		t.Errorf("the list shows a token: %v", err)
	}
}
