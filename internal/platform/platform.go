// Package platform works out on which Linux systems binaries will load, and gives a wheel
// the libraries that those systems do not promise to have.
package platform

import (
	"fmt"
	"regexp"
	"strconv"

	"extbuild/internal/diag"
)

// The families of platform tags. Linux promises nothing, and indexes refuse it.
const (
	Manylinux = "manylinux"
	Musllinux = "musllinux"
	Linux     = "linux"
)

// The processors for which the policies are known.
const (
	amd64 = "x86_64"
	arm64 = "aarch64"
)

// Platform is the last part of a wheel's tag.
type Platform struct {
	Family string
	Minor  int // of glibc 2, or of musl 1
	Arch   string
}

const (
	muslMinor   = 2
	targetGlibc = 17 // the oldest that today's Pythons run on
)

func (p Platform) String() string {
	switch p.Family {
	case Manylinux:
		return fmt.Sprintf("manylinux_2_%d_%s", p.Minor, p.Arch)
	case Musllinux:
		return fmt.Sprintf("musllinux_1_%d_%s", p.Minor, p.Arch)
	}
	return "linux_" + p.Arch
}

// ParseTarget reads the value of --target: a platform tag, or just a processor.
func ParseTarget(text string) (Platform, error) {
	m := regexp.MustCompile(`^(?:(manylinux_2_(\d\d)|manylinux2014|musllinux_1_2)_)?(x86_64|aarch64)$`).FindStringSubmatch(text)
	if m == nil || m[2] != "" && m[2] < strconv.Itoa(targetGlibc) {
		return Platform{}, diag.Usagef(diag.Pos{}, "--target: cannot build for %q", text).
			Hintf("write x86_64 or aarch64, which stand for manylinux_2_%d, or a tag such as manylinux_2_28_aarch64 or musllinux_1_2_x86_64", targetGlibc)
	}
	if m[1] == "musllinux_1_2" {
		return Platform{Musllinux, muslMinor, m[3]}, nil
	}
	minor, _ := strconv.Atoi(m[2])
	return Platform{Manylinux, max(minor, targetGlibc), m[3]}, nil
}

// Triple names the platform as zig's -target takes it.
func (p Platform) Triple() string {
	if p.Family == Musllinux {
		return p.Arch + "-linux-musl"
	}
	return fmt.Sprintf("%s-linux-gnu.2.%d", p.Arch, p.Minor)
}

// Multiarch names the platform as the suffix of Python 3.minor's modules does.
func (p Platform) Multiarch(pythonMinor int) string {
	const firstToNameMusl = 11
	if p.Family == Musllinux && pythonMinor >= firstToNameMusl {
		return p.Arch + "-linux-musl"
	}
	return p.Arch + "-linux-gnu"
}

// Within reports whether what loads on p also loads on target.
func (p Platform) Within(target Platform) bool {
	return p.Family == target.Family && p.Arch == target.Arch && p.Minor <= target.Minor
}
