package platform

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The facts in this file are those of the manylinux and musllinux policies that auditwheel
// applies. A level is the N of manylinux_2_N.

// never is the level of what no policy allows.
const never = math.MaxInt

var (
	levels      = []int{5, 12, 17, 24, 26, 27, 28, 31, 34, 35, 36, 38, 39, 40, 41}
	lowestLevel = map[string]int{amd64: 5, arm64: 17}

	promised = strings.Fields(`libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1 libanl.so.1
		libresolv.so.2 libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6
		libSM.so.6 libGL.so.1 libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0`)

	// lateArrivals are libraries, symbols and unnumbered versions that only later levels have.
	lateArrivals = map[string]int{
		"libexpat.so.1": 12, "libmvec.so.1": 24, "uncompress2": 34, "CXXABI_TM_1": 17, "CXXABI_FLOAT128": 24, "GLIBC_ABI_DT_RELR": 36,
	}
)

// ceilings lists, for a family of symbol versions, the newest one at each level where that rises.
func ceilings(family, arch string) string {
	switch family + " " + arch {
	case "GLIBCXX " + amd64:
		return "5=3.4.8 12=3.4.13 17=3.4.19 24=3.4.22 27=3.4.24 31=3.4.28 34=3.4.29 35=3.4.30 39=3.4.33"
	case "GLIBCXX " + arm64:
		return "17=3.4.19 24=3.4.22 26=3.4.24 31=3.4.28 34=3.4.29 35=3.4.30 39=3.4.33"
	case "CXXABI " + amd64:
		return "5=1.3.1 12=1.3.3 17=1.3.7 24=1.3.10 27=1.3.11 31=1.3.12 34=1.3.13 39=1.3.15"
	case "CXXABI " + arm64:
		return "17=1.3.7 24=1.3.10 26=1.3.11 31=1.3.12 34=1.3.13 39=1.3.15"
	case "GCC " + amd64:
		return "5=4.2.0 12=4.3.0 17=4.8.0 27=7.0.0 35=12.0.0 39=14.0.0"
	case "GCC " + arm64:
		return "17=4.7.0 26=7.0.0 34=11.0 39=14.0.0"
	case "LIBATOMIC " + amd64:
		return "24=1.2"
	case "LIBATOMIC " + arm64:
		return "17=1.0 24=1.2"
	case "ZLIB " + amd64, "ZLIB " + arm64:
		return "12=1.2.2.4 17=1.2.5.2 27=1.2.9 37=1.2.12"
	}
	return ""
}

// levelOf returns the lowest level that has a symbol version such as GLIBCXX_3.4.21.
func levelOf(version, arch string) int {
	family, text, _ := strings.Cut(version, "_")
	wanted, steps := numbers(text), strings.Fields(ceilings(family, arch))
	switch {
	case lateArrivals[version] > 0:
		return lateArrivals[version]
	case family != "GLIBC" && len(steps) == 0:
		return 0
	case len(wanted) < 2:
		return never // such as GLIBC_PRIVATE
	case family == "GLIBC":
		if i, _ := slices.BinarySearch(levels, wanted[1]); i < len(levels) {
			return levels[i]
		}
		return wanted[1]
	}
	for _, step := range steps {
		level, newest, _ := strings.Cut(step, "=")
		if slices.Compare(wanted, numbers(newest)) <= 0 {
			return numbers(level)[0]
		}
	}
	return never
}

func numbers(dotted string) (parts []int) {
	for text := range strings.SplitSeq(dotted, ".") {
		n, err := strconv.Atoi(text)
		if err != nil {
			return nil
		}
		parts = append(parts, n)
	}
	return parts
}

func isMuslLibc(name string) bool { return name == "libc.so" || strings.HasPrefix(name, "libc.musl-") }

// isPromised reports whether every system of the family has this library.
func isPromised(name, family string) bool {
	if family == Musllinux {
		return isMuslLibc(name) || name == "libz.so.1"
	}
	return slices.Contains(promised, name) || lateArrivals[name] > 0 || strings.HasPrefix(name, "ld-linux")
}

// isProcessWide reports whether a second copy of the library in one process would break it.
func isProcessWide(name string) bool {
	return strings.HasPrefix(name, "libstdc++.so") || strings.HasPrefix(name, "libgcc_s.so")
}

// Verdict is the widest platform on which some binaries load, and what keeps it from being wider.
type Verdict struct {
	Platform
	Reason string
}

// judge applies a family's policies to all the binaries of a wheel, of which there is at least one.
// Libraries that are not at hand make a wheel unportable.
func judge(binaries []*Binary, family string, atHand func(library string) bool) Verdict {
	arch := binaries[0].Arch
	v := Verdict{Platform{family, lowestLevel[arch], arch}, "nothing in it needs a newer system"}
	if v.Minor == 0 {
		return Verdict{Platform{Linux, 0, arch}, "extbuild knows no policy for this processor"}
	}
	if family == Musllinux {
		v.Minor = muslMinor
	}
	raise := func(level int, b *Binary, need string) {
		if level > v.Minor && (family == Manylinux || level == never) {
			v.Minor, v.Reason = level, fmt.Sprintf("%s needs %s", b.Name, need)
		}
	}
	for _, b := range binaries {
		if b.Arch != arch {
			raise(never, b, "another processor, "+b.Arch)
		}
		if b.newerProcessor {
			raise(never, b, "instructions that not every "+arch+" has")
		}
		for _, name := range b.Needed {
			raise(lateArrivals[name], b, name)
			if !isPromised(name, family) && !atHand(name) {
				raise(never, b, name)
			}
		}
		for _, need := range b.versioned {
			if isPromised(need.Library, Manylinux) {
				raise(max(levelOf(need.Version, arch), lateArrivals[need.Name]), b, strings.TrimPrefix(need.Name+"@"+need.Version, "@")+" of "+need.Library)
			}
		}
	}
	if v.Minor == never {
		v.Platform = Platform{Linux, 0, arch}
	}
	return v
}
