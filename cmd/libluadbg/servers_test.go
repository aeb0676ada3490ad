//go:build cgo && linux

package main

// This file runs Debian's own programs. The servers listen on loopback only.

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

// write returns the file's path. In the text, FOLDER stands for the folder.
func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "FOLDER", folder)), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hangLimit); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until", what)
		}
	}
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func awaitPort(t *testing.T, port int) {
	t.Helper()
	eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && conn.Close() == nil
	})
}

// A server is a command in the background, whose output goes to a file.
type server struct {
	*exec.Cmd
	t   *testing.T
	log string
}

func startServer(t *testing.T, line []string, env ...string) server {
	t.Helper()
	s := server{exec.Command(line[0], line[1:]...), t, filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.log)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	s.Env = append(os.Environ(), append(env, "LUADBG_LIBRARY="+testenv.Library(t))...)
	s.Stdout = log
	s.Stderr = log
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.stop()
		if t.Failed() {
			t.Log(s.output())
		}
	})
	return s
}

func (s server) output() string {
	content, _ := os.ReadFile(s.log) // it was created
	return string(content)
}

func (s server) await(text string) {
	s.t.Helper()
	eventually(s.t, "the server says "+text, func() bool { return strings.Contains(s.output(), text) })
}

func (s server) stop() (exitCode int) {
	_ = s.Process.Signal(syscall.SIGTERM) // it may have ended
	defer time.AfterFunc(hangLimit, func() { _ = s.Process.Kill() }).Stop()
	_ = s.Wait() // its state says more
	return s.ProcessState.ExitCode()
}

func prosody(t *testing.T, port int) []string {
	script := testenv.NeedFile(t, "/usr/bin/prosody", "prosody")
	config := write(t, t.TempDir(), "prosody.cfg.lua", fmt.Sprintf(`run_as_root = true
data_path = "FOLDER"
certificates = "FOLDER"
pidfile = "FOLDER/pid"
interfaces = { "127.0.0.1" }
c2s_ports = { %d }
modules_disabled = { "s2s" }
log = { info = "*console" }
VirtualHost "localhost"
`, port))
	return []string{testenv.Binary(t), "run", script, "--config", config}
}

func TestProsodyShutsDownCleanly(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	s := startServer(t, append(prosody(t, port), "-F"))
	awaitPort(t, port)
	client, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	_ = client.SetDeadline(time.Now().Add(hangLimit)) // if it is closed, the read fails too
	fmt.Fprint(client, `<stream:stream to="localhost" xmlns="jabber:client" xmlns:stream="http://etherx.jabber.org/streams" version="1.0">`)
	greeting, _ := bufio.NewReader(client).ReadString('>')
	daptest.WantAll(t, greeting, "<?xml")
	client.Close()
	if code := s.stop(); code != 0 {
		t.Errorf("the exit code is %d", code)
	}
	daptest.WantAll(t, s.output(), "Received SIGTERM", "Shutdown complete")
}

func TestProsodyAsADaemonSaysWhatToSet(t *testing.T) {
	t.Parallel()
	startServer(t, append(prosody(t, freePort(t)), "-D")).await("start prosody with -F")
}

const magnetScript = `local request = lighty.r
local name = request.req_attr["uri.query"] --@name
local greeting = "hello " .. name --@greeting
request.resp_body.set({ greeting }) --@answer
return 200
`

// lighttpd returns its command line, without -D.
func lighttpd(t *testing.T, settings string) (line []string, script string, port int) {
	t.Parallel()
	testenv.NeedFile(t, "/usr/lib/lighttpd/mod_magnet.so", "lighttpd-modules-lua")
	folder := openFolder(t)
	port = freePort(t)
	if os.Getuid() == 0 {
		settings += "\nserver.username = \"nobody\"\nserver.groupname = \"nogroup\""
	}
	config := write(t, folder, "lighttpd.conf", fmt.Sprintf(`server.modules = ("mod_magnet")
server.document-root = "FOLDER"
server.bind = "127.0.0.1"
server.port = %d
magnet.attract-raw-url-to = ("FOLDER/hello.lua")
%s
`, port, settings))
	return []string{"/usr/sbin/lighttpd", "-f", config}, write(t, folder, "hello.lua", magnetScript), port
}

// get returns the answer's body, or else the error.
func get(port int, query string) string {
	client := http.Client{Timeout: hangLimit, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/?%s", port, query))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the caller compares it
	return string(body)
}

func TestDebugARequestInLighttpd(t *testing.T) {
	for mode, options := range map[string][]string{"foreground": {"-D"}, "daemon": nil} {
		t.Run(mode, func(t *testing.T) {
			line, script, port := lighttpd(t, "")
			s := launch(t, testenv.Library(t), "greet.lua", args{"host": append(line, options...)})
			s.Read(script)
			s.Break("answer")
			s.Run()
			awaitPort(t, port)
			answer := make(chan string, 1)
			go func() { answer <- get(port, "ann") }()

			if stop := s.WantStop("breakpoint", "answer"); stop.State != "#1 hello.lua" {
				t.Errorf("stopped in %q", stop.State)
			}
			s.WantValue("greeting", `"hello ann"`)
			s.Step("stepBack", "greeting", "name")
			s.Step("next", "greeting")
			s.WantValue("name", `"ann"`)
			s.SetBreakpoints(script)
			s.Continue()
			daptest.WantAll(t, <-answer, "hello ann")

			s.Do("terminate", nil)
			// On any Lua, lighttpd exits with 1 if it has not yet closed the last connection.
			if code := s.AwaitExit(); code > 1 || strings.Contains(s.Output(), "never used") {
				t.Errorf("the exit code is %d, after:\n%s", code, s.Output())
			}
		})
	}
}

func TestLighttpdsWorkersEndWithTheReason(t *testing.T) {
	line, _, port := lighttpd(t, "server.max-worker = 2")
	s := startServer(t, append([]string{testenv.Binary(t), "trace", "--host", "--"}, line...))
	awaitPort(t, port)
	get(port, "ann")
	s.await("from forking, set server.max-worker = 0")
}

// A daemon moves to the root folder before it creates a State.
func TestADaemonsCoverageIsRelativeToTheUsersFolder(t *testing.T) {
	line, script, port := lighttpd(t, "")
	report := filepath.Join(t.TempDir(), "lcov.info")
	cover := []string{"env", "-C", filepath.Dir(script), testenv.Binary(t), "cover", "-o", report, "--host", "--"}
	s := startServer(t, append(cover, line...))
	awaitPort(t, port)
	daptest.WantAll(t, get(port, "ann"), "hello ann")
	s.stop()

	content, err := os.ReadFile(report)
	if err != nil {
		t.Fatal(err)
	}
	daptest.WantAll(t, string(content), "SF:hello.lua\n")
}

func TestDebugDnsmasqsHelper(t *testing.T) {
	t.Parallel()
	dnsmasq := testenv.NeedFile(t, "/usr/sbin/dnsmasq", "dnsmasq-base-lua")
	folder := openFolder(t)
	script := write(t, folder, "leases.lua", "function lease() end\nfunction init()\n  local leases = 3 --@count\n  print(leases) --@print\nend\n")
	s := launch(t, testenv.Library(t), "greet.lua", args{"host": dnsmasq, "args": []string{
		"--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--bind-interfaces", "--listen-address=127.0.0.1", fmt.Sprint("--port=", freePort(t)),
		"--pid-file=" + folder + "/pid", "--log-facility=" + folder + "/log", "--script-arp", "--dhcp-luascript=" + script,
	}})
	s.Read(script)
	s.Break("print")
	s.Run()
	s.WantStop("breakpoint", "print")
	s.WantValue("leases", "3")
	s.Step("stepBack", "count")
}

// dovecot returns the path of a configuration that has no protocols, and so no ports.
func dovecot(t *testing.T, settings string) string {
	t.Parallel()
	testenv.NeedFile(t, "/usr/lib/dovecot/modules/auth/libauthdb_lua.so", "dovecot-auth-lua")
	if os.Getuid() != 0 {
		testenv.Missing(t, "needs root, as dovecot changes its user")
	}
	folder := openFolder(t)
	if err := os.Chown(folder, 65534, 65534); err != nil {
		t.Fatal(err)
	}
	write(t, folder, "mail.lua", `function mail_user_created(user) print("created " .. user.username) end`)
	write(t, folder, "auth.lua", `function auth_passdb_lookup(request) return dovecot.auth.PASSDB_RESULT_OK, "password=secret" end`)
	return write(t, folder, "dovecot.conf", `base_dir = FOLDER/run
state_dir = FOLDER/state
log_path = /dev/stderr
protocols =
listen = 127.0.0.1
ssl = no
mail_location = maildir:FOLDER/mail
mail_uid = 65534
mail_gid = 65534
mail_plugins = mail_lua
plugin {
  mail_lua_script = FOLDER/mail.lua
}
passdb {
  driver = lua
  args = file=FOLDER/auth.lua blocking=no
}
`+settings)
}

func TestTraceDoveadm(t *testing.T) {
	config := dovecot(t, "")
	folder := filepath.Dir(config)
	for _, options := range [][]string{{"-c", config}, {
		"-O", "-o", "mail_plugins=mail_lua", "-o", "plugin/mail_lua_script=" + folder + "/mail.lua", "-o", "base_dir=" + folder + "/run",
		"-o", "mail_location=maildir:" + folder + "/mail", "-o", "mail_uid=65534", "-o", "mail_gid=65534",
	}} {
		line := append([]string{"trace", "--host", "--", "env", "USER=ann", "HOME=" + folder, "doveadm"}, options...)
		got := luadbg(t, append(line, "mailbox", "list")...)
		if !strings.Contains(got.Stderr, `print("created ann")`) || strings.Contains(got.Stderr, "never used") || got.Code != 0 {
			t.Errorf("%s: %+v", options[0], got)
		}
	}
}

func TestDovecotsAuthService(t *testing.T) {
	const unlimited = "service auth {\n  vsz_limit = 0\n}\n"
	logIn := func(t *testing.T, s server, config string) {
		s.await("starting up")
		daptest.WantAll(t, run(t, exec.Command("doveadm", "-c", config, "auth", "test", "ann", "secret"), "").Stdout, "succeeded")
	}
	for name, c := range map[string]struct{ settings, want string }{
		"limited":   {"", "vsz_limit = 0"},
		"unlimited": {unlimited, "] auth_passdb_lookup("},
	} {
		t.Run(name, func(t *testing.T) {
			config := dovecot(t, c.settings)
			s := startServer(t, []string{testenv.Binary(t), "trace", "--host", "--", "/usr/sbin/dovecot", "-c", config})
			logIn(t, s, config)
			s.await(c.want)
		})
	}
	t.Run("listening", func(t *testing.T) {
		library, _ := os.ReadFile(testenv.Library(t))
		folder := openFolder(t)
		if err := os.Chmod(folder, 0o777|os.ModeSticky); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(folder, "libluadbg.so")
		if err := os.WriteFile(path, library, 0o755); err != nil {
			t.Fatal(err)
		}
		socket := filepath.Join(folder, "auth.sock")
		config := dovecot(t, unlimited+"import_environment = $import_environment TMPDIR="+folder+" LD_PRELOAD="+path+" LUADBG_LISTEN="+socket+"\n")
		s := startServer(t, []string{"/usr/sbin/dovecot", "-F", "-c", config})
		logIn(t, s, config)
		s.await("listening on " + socket)
		session := daptest.New(t)
		session.Attach(socket, "")
		session.Run()
		daptest.WantAll(t, session.Command(":states"), "auth.lua")
	})
}

func TestToolsPrintWhatTheyDoOnTheirOwnLua(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write(t, folder, "mutt.lua", `print("sorted by " .. mutt.get "sort")`)
	logic := write(t, folder, "double.lp", "#script (lua)\nclingo = require 'clingo'\nfunction double(x) return clingo.Number(2 * x.number) end\n#end.\np(@double(21)).\n")
	for want, line := range map[string][]string{
		`\end{tikzpicture}`: {"sh", "-c", `"$0" -e 'set term tikz; plot sin(x)' | grep -v '^%'`, testenv.NeedProgram(t, "gnuplot")},
		"p(42).":            {testenv.NeedProgram(t, "gringo"), "--text", logic},
		"sorted by date":    {testenv.NeedProgram(t, "neomutt"), "-n", "-B", "-F", write(t, folder, "muttrc", "set folder=FOLDER\nlua-source FOLDER/mutt.lua\n")},
	} {
		stock := run(t, inTestdata(line...), "")
		daptest.WantAll(t, stock.Stdout, want)
		got := luadbg(t, append([]string{"trace", "--summary", "--host", "--"}, line...)...)
		if got.Stdout != stock.Stdout || got.Code != 0 || !strings.Contains(got.Stderr, "main chunk") {
			t.Errorf("%v: %+v", line, got)
		}
	}
}
