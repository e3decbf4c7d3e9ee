package scaffold

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
	"extbuild/internal/version"
)

// requirement returns the build requirement by which pip gets extbuild. It always has a
// URL: extbuild is on no index, so its bare name could only install a stranger's package.
func (o Options) requirement() (string, error) {
	source := o.Requires
	if given, err := metadata.ParseRequirement(source); err == nil && given.Name == "extbuild" && given.URL != "" {
		source = given.URL
	}
	if source == "" {
		if source = installedFrom(); source == "" && checkout() != "" {
			source = fileURL(checkout())
		}
		if source == "" {
			return "", diag.Usagef(diag.Pos{}, "cannot tell where this copy of extbuild came from, and a project must name that to be installed").
				Hintf("pass --requires with the path or URL of extbuild's wheel or repository")
		}
	} else if path := paths.Abs(o.Dir, source); cache.StatOf(path).Exists() {
		source = fileURL(path)
	}
	r, err := metadata.ParseRequirement("extbuild @ " + source)
	if err != nil || !strings.Contains(r.URL, "://") {
		return "", diag.Usagef(diag.Pos{}, "--requires: %q is neither a URL nor an existing path", o.Requires).
			Hintf("name extbuild's wheel or repository, as in git+https://HOST/extbuild.git; no index has it by name")
	}
	return r.String(), nil
}

func fileURL(path string) string {
	// To pip an @ starts a revision, and a semicolon a marker.
	return strings.NewReplacer("@", "%40", ";", "%3B").Replace((&url.URL{Scheme: "file", Path: path}).String())
}

// installedFrom returns what the installer of extbuild's wheel recorded (PEP 610), if that is still there.
func installedFrom() string {
	program, _ := os.Executable()
	prefix := os.DirFS(filepath.Dir(filepath.Dir(program)))
	records, _ := fs.Glob(prefix, "lib/python*/*-packages/extbuild-"+version.Number+".dist-info/direct_url.json")
	if len(records) == 0 {
		return ""
	}
	var record struct {
		URL string `json:"url"`
		VCS struct {
			Name   string `json:"vcs"`
			Commit string `json:"commit_id"`
		} `json:"vcs_info"`
	}
	text, _ := fs.ReadFile(prefix, records[0])
	if json.Unmarshal(text, &record) != nil {
		return ""
	}
	if address, err := url.Parse(record.URL); err != nil || address.Scheme == "file" && !cache.StatOf(address.Path).Exists() {
		return ""
	}
	if record.VCS.Name != "" {
		return record.VCS.Name + "+" + record.URL + "@" + record.VCS.Commit
	}
	return record.URL
}

// checkout returns the source tree from which this program was compiled, if it is still there.
func checkout() string {
	_, file, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(file) || !cache.StatOf(file).Exists() {
		return ""
	}
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// localNote warns of a requirement that only this machine can meet.
func localNote(requirement string) []string {
	if !strings.Contains(requirement, "file://") {
		return nil
	}
	return []string{"the build requirement, " + requirement + ", is a path on this machine: put a URL in its place before others or a CI service build the project"}
}
