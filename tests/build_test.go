// Package tests drives the extbuild command as its users do.
package tests

import (
	"testing"

	"extbuild/internal/testenv"
)

func TestBuildTranscripts(t *testing.T) {
	t.Parallel()
	testenv.Scripts(t, "testdata/build")
}
