package header

import "extbuild/internal/diag"

// The limits on headers, each far above real use.
const (
	maxPreprocessed = 64 << 20 // bytes, with all that the bound files include
	maxBound        = 8 << 20  // bytes of the bound files' own code, after preprocessing
	maxDeclarations = 50_000
	maxNesting      = 256    // of brackets, which is Clang's limit too
	maxTypeParts    = 10_000 // typedefs can double the size of a type with each line
	maxExpansion    = 10_000 // tokens in the value of a macro, which can double likewise
)

const smallerHint = "bind a smaller header that declares what Python needs"

// checkSize refuses code that is too long or too deep, before it is parsed.
func (p *preprocessed) checkSize() error {
	if len(p.bound) > maxBound {
		return diag.Failf(p.lineAt(maxBound).pos, "the bound files hold more than %d MB of code", maxBound>>20).Hintf(smallerHint)
	}
	depth := 0
	for t := range tokens(p.bound) {
		if depth += t.nesting(); depth > maxNesting {
			return diag.Failf(p.lineAt(t.start).pos, "brackets are nested more than %d deep", maxNesting).Hintf(smallerHint)
		}
	}
	return nil
}
