package tests

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/testenv"
)

// toolCommands returns the compiles and links that were printed, with the names of
// intermediate files left out, and the choice of a faster linker too.
func toolCommands(t *testing.T, printed string) (commands []string) {
	t.Helper()
	intermediate := regexp.MustCompile(`(\.extbuild|extbuild-make)(/.*?(\.\w+)?)?$`)
	tool := regexp.MustCompile(`^ *(cc|c\+\+) (-shared|.* -MP) `)
	for line := range strings.Lines(strings.ReplaceAll(printed, "\\\n", "")) {
		if !tool.MatchString(line) {
			continue
		}
		words, err := shellquote.Split(line)
		if err != nil {
			t.Fatal(err)
		}
		words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "-fuse-ld=") })
		for i, word := range words {
			words[i] = intermediate.ReplaceAllString(word, "FILE$3")
		}
		commands = append(commands, strings.Join(words, " "))
	}
	slices.Sort(commands)
	return commands
}

func TestMakeRunsTheSameCommandsAsBuild(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "make")
	testenv.Need(t, "pkg-config")
	for _, label := range []string{"3.11d", "3.12", "3.14t"} {
		p, python := testenv.NewProject(t, ""), testenv.Python(t, label).Path
		if err := os.CopyFS(p.Dir, os.DirFS("testdata/project")); err != nil {
			t.Fatal(err)
		}
		p.Write("extbuild.toml", p.Read("extbuild.toml")+"[[module]]\nname = 'bound'\nsources = ['fast.c']\nbind = ['fast.h']\nabi3 = '3.11'\n")
		p.Write("fast.h", "long variant(void);\n")
		p.OwnCache()
		p.Env = append(p.Env, "CPPFLAGS=-DA='b c'", "CFLAGS=-O1 -ffast-math", "CXXFLAGS=-O0", "LDFLAGS=-lpthread", "FAST=yes")
		built := toolCommands(t, p.Run("extbuild", "build", "-v", "--python", python).Stderr)
		p.Run("extbuild", "makefile")
		made := toolCommands(t, p.Run("make", "--dry-run", "PYTHON="+python).Stdout)
		if len(built) < 12 || !slices.Equal(built, made) {
			t.Errorf("Python %s: extbuild ran\n%s\nand make\n%s", label, strings.Join(built, "\n"), strings.Join(made, "\n"))
		}
	}
}
