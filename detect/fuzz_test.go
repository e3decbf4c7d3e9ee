package detect

import "testing"

// Whatever is accepted can be asked about any Python, and admits no more when it is tightened.
func FuzzVersions(f *testing.F) {
	for _, seed := range []string{"3.14t", ">=3.10, <3.14", "~=3.12.0", "!=3.11.*,>3.9rc1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		versions, err := ParseVersions(text)
		tighter, tighterErr := ParseVersions(">=3.12," + text)
		if err != nil || tighterErr != nil {
			return
		}
		for _, p := range Supported() {
			if p.abiFlags() == "" && tighter.AdmitsRelease(p) && !versions.AdmitsRelease(p) {
				t.Errorf("%q refuses %s, which it admits after >=3.12", text, p.Label())
			}
		}
	})
}
