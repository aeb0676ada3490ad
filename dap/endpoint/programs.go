package endpoint

// This file lists this user's listening programs. Each has an entry in a folder that nobody else can enter.

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	entrySuffix  = ".json"
	socketSuffix = ".sock"
	// maxFolder leaves room for a socket's name within macOS's limit of 103 bytes, which is the lowest.
	maxFolder = 70
)

// A Program is one that listens.
type Program struct {
	PID     int       `json:"pid"`
	Command []string  `json:"command"`
	Folder  string    `json:"folder"` // its working folder
	Since   time.Time `json:"since"`
	Address string    `json:"address"`
	Token   string    `json:"token,omitempty"` // for TCP
}

// String describes the program on one printable line, without its token.
func (p Program) String() string {
	line := fmt.Sprintf("%s (process %d in %s) at %s", strings.Join(p.Command, " "), p.PID, p.Folder, p.Address)
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, line)
}

func thisProgram() Program {
	folder, _ := os.Getwd()
	return Program{PID: os.Getpid(), Command: os.Args, Folder: folder, Since: time.Now()}
}

func newEntryName() string { return fmt.Sprintf("%d-%.4s", os.Getpid(), strings.ToLower(rand.Text())) }

func privateFolder() (string, error) {
	parent := os.Getenv("XDG_RUNTIME_DIR")
	if info, err := os.Stat(parent); err != nil || !filepath.IsAbs(parent) || !isOwn(info) { // as after su
		parent = os.TempDir()
	}
	if len(parent) > maxFolder && os.PathSeparator == '/' {
		parent = "/tmp"
	}
	folder := filepath.Join(parent, "luadbg-"+strconv.Itoa(max(os.Getuid(), 0))+".d")
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !isOwn(info) || !isPrivate(info) {
		return "", fmt.Errorf("%s must be a folder that only this user can enter", folder)
	}
	return folder, nil
}

func (p Program) save(path string) error {
	content, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

// Programs lists this user's listening programs, oldest first. It removes what those that were killed have left.
func Programs() ([]Program, error) {
	folder, err := privateFolder()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	var programs []Program
	for _, entry := range entries {
		stem, isEntry := strings.CutSuffix(filepath.Join(folder, entry.Name()), entrySuffix)
		if !isEntry {
			continue
		}
		var p Program
		if content, err := os.ReadFile(stem + entrySuffix); err != nil || json.Unmarshal(content, &p) != nil {
			continue // it is being written
		}
		if isRunning(p.PID) {
			programs = append(programs, p)
		} else {
			os.Remove(stem + entrySuffix)
			os.Remove(stem + socketSuffix)
		}
	}
	slices.SortFunc(programs, func(a, b Program) int { return a.Since.Compare(b.Since) })
	return programs, err
}

// ErrNoProgram says that there is nothing to attach to.
var ErrNoProgram = errors.New("none of this user's programs is listening; start one with luadbg run --listen")

// Only returns the one program of this user's that is listening. If there are several, its error lists them.
func Only() (Program, error) {
	programs, err := Programs()
	switch {
	case err != nil:
		return Program{}, err
	case len(programs) == 0:
		return Program{}, ErrNoProgram
	case len(programs) == 1:
		return programs[0], nil
	}
	message := "several programs are listening; give the address of one:"
	for _, p := range programs {
		message += "\n  " + p.String()
	}
	return Program{}, errors.New(message)
}

// knownToken returns "" unless one of this user's programs has the port. A token never leaves the machine this way.
func knownToken(place string) string {
	host, port, _ := net.SplitHostPort(place)
	programs, _ := Programs() // without the list, the user is asked
	for _, p := range programs {
		theirHost, theirPort, _ := net.SplitHostPort(p.Address)
		if p.Address == place || theirPort == port && net.ParseIP(theirHost).IsUnspecified() && net.ParseIP(host).IsLoopback() {
			return p.Token
		}
	}
	return ""
}
