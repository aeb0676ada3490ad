package testscripts_test

// This file keeps a type from spreading over its package, where a reader would have to look for it everywhere.

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

const maxFilesOfAType = 8

func TestOutsideTheEngineATypeLivesInAFewFiles(t *testing.T) {
	filesOf := map[string]map[string]bool{}
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "node_modules" {
			return cmp.Or(err, fs.SkipDir)
		}
		if filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if !ok || method.Recv == nil {
				continue
			}
			name := filepath.Dir(path) + "." + strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*")
			if filesOf[name] == nil {
				filesOf[name] = map[string]bool{}
			}
			filesOf[name][path] = true
		}
		return nil
	}
	for _, layer := range []string{"hooks", "dap", "tui", "cmd"} {
		if err := filepath.WalkDir(filepath.Join("..", layer), visit); err != nil {
			t.Fatal(err)
		}
	}
	for name, files := range filesOf {
		if len(files) > maxFilesOfAType {
			t.Errorf("%s has methods in %d files", name, len(files))
		}
	}
}
