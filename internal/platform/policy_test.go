package platform

import (
	"debug/elf"
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

type policy struct {
	Name      string                         `json:"name"`
	Versions  map[string]map[string][]string `json:"symbol_versions"` // by processor, then by family
	Libraries []string                       `json:"lib_whitelist"`
}

// auditwheelPolicies returns those of manylinux, oldest first.
func auditwheelPolicies(t *testing.T) (policies []policy) {
	const script = `from importlib.resources import files; print(files("auditwheel").joinpath("policy/manylinux-policy.json").read_text())`
	text, err := exec.CommandContext(t.Context(), testenv.DevPython(t), "-c", script).Output()
	if err == nil {
		err = json.Unmarshal(text, &policies)
	}
	if err != nil || len(policies) < len(levels) {
		t.Fatalf("read %d policies: %v", len(policies), err)
	}
	return policies[1:]
}

func verdictOn(b *Binary) string {
	return judge([]*Binary{b}, Manylinux, func(string) bool { return false }).String()
}

func TestEachSymbolVersionAndLibraryGetsTheTagThatAuditwheelGives(t *testing.T) {
	policies := auditwheelPolicies(t)
	for _, arch := range []string{amd64, arm64} {
		// auditwheel admits this version early on aarch64, but bans its functions until 2_24.
		seen := map[string]bool{"GLIBC_2.18": arch == arm64}
		expect := func(p policy, need string, b *Binary) {
			if got, want := verdictOn(b), p.Name+"_"+arch; !seen[need] && got != want {
				t.Errorf("%s: got %s, want %s", need, got, want)
			}
			seen[need] = true
		}
		for _, p := range policies {
			if p.Versions[arch] == nil {
				continue
			}
			for _, library := range p.Libraries {
				expect(p, library, &Binary{Arch: arch, Needed: []string{library}})
			}
			for _, family := range slices.Sorted(maps.Keys(p.Versions[arch])) {
				for _, number := range p.Versions[arch][family] {
					version := family + "_" + number
					expect(p, version, &Binary{Arch: arch, versioned: []elf.ImportedSymbol{{Version: version, Library: "libc.so.6"}}})
				}
			}
		}
		for _, library := range promised {
			if !seen[library] {
				t.Errorf("no policy for %s promises %s", arch, library)
			}
		}
	}
}

func TestWhatNoPolicyAllowsIsNotPortable(t *testing.T) {
	needs := func(version string) []elf.ImportedSymbol {
		return []elf.ImportedSymbol{{Name: "f", Version: version, Library: "libc.so.6"}}
	}
	for reason, b := range map[string]*Binary{
		"libssl.so.3":     {Needed: []string{"libssl.so.3"}},
		"GLIBC_PRIVATE":   {versioned: needs("GLIBC_PRIVATE")},
		"GLIBCXX_3.4.999": {versioned: needs("GLIBCXX_3.4.999")},
		"instructions":    {newerProcessor: true},
	} {
		b.Arch = amd64
		if v := judge([]*Binary{b}, Manylinux, func(string) bool { return false }); v.Family != Linux || !strings.Contains(v.Reason, reason) {
			t.Errorf("%s: got %s, because %s", reason, v, v.Reason)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"x86_64": "manylinux_2_17_x86_64", "manylinux2014_aarch64": "manylinux_2_17_aarch64",
		"manylinux_2_28_aarch64": "manylinux_2_28_aarch64", "musllinux_1_2_x86_64": "musllinux_1_2_x86_64",
		"manylinux_2_12_x86_64": "", "win_amd64": "", "": "",
	} {
		if got, err := ParseTarget(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
		}
	}
}
